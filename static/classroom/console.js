import { match } from "../games/match.js";
import { patch, post } from "../kit/api.js";
import { all, on, one, setText } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { board } from "./board.js";

const REFRESH_MS = 1500;

const input = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (one(selector));
let refreshIsDue = false;
let managed = "";

/** Frames do not carry what only hosts may see, so this one page reads it again, now and then. */
function refreshSoon() {
  if (refreshIsDue) return;
  refreshIsDue = true;
  setTimeout(() => {
    refreshIsDue = false;
    one("#activity").dispatchEvent(new Event("refresh"));
  }, REFRESH_MS);
}

match.on("change", refreshSoon);
match.live.on("presence", refreshSoon).on("answer", refreshSoon);

match.on("change", () => {
  for (const box of /** @type {HTMLInputElement[]} */ (all('#room [type="checkbox"]')))
    if (!box.ariaBusy) box.checked = board().room[box.name];
});
on("change", "#room input", (element) => {
  const field = /** @type {HTMLInputElement} */ (element);
  const value = field.type === "checkbox" ? field.checked : Number(field.value);
  act(field, async () => {
    board().room = await patch(match.url("room/"), { [field.name]: value });
  });
});

on("click", "[data-manage]", (button) => {
  const seat = /** @type {any} */ (
    match.state.seats.find((each) => String(each.id) === button.dataset.manage)
  );
  if (!seat) return;
  managed = `seats/${seat.id}/`;
  one("#rename").dataset.api = `PATCH ${managed}`;
  one("#move").dataset.api = `POST ${managed}team/`;
  one("#remove").dataset.api = `DELETE ${managed}`;
  setText(one("#manage-title"), seat.nickname);
  input("#nickname").value = seat.nickname;
  input("#team").value = seat.team;
  one("#reissued").hidden = true;
  /** @type {HTMLDialogElement} */ (one("#manage")).showModal();
});
on("click", "#reissue", (button) =>
  act(button, async () => {
    input("#seat-link").value = (await post(match.url(`${managed}link/`))).url;
    one("#reissued").hidden = false;
  }),
);

on("submit", "#add-cohost", (form, event) => {
  event.preventDefault();
  act(form, async () => {
    const added = await post(match.url("cohosts/"), { username: input("#cohost").value });
    if (!added.sign_in_url) return location.reload();
    input("#cohost-link").value = added.sign_in_url;
    one("#cohost-invite").hidden = false;
  });
});
