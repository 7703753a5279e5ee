import { match } from "../games/match.js";
import { get, remove } from "../kit/api.js";
import { fill, fillRows, on, one } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { board } from "./board.js";

const SHOWN = 50;

/** @typedef {{id: number, seat: number | null, announcement: boolean}} Message */

/** @type {Map<number, Message> | undefined} Until they are loaded, the page's own rows stand. */
let messages;
/** @type {Message[]} */
let recent = [];

function paint() {
  fill(one("#chat"), match.state);
  if (!messages) return;
  const seated = new Set([null, ...match.state.seats.map((seat) => seat.id)]);
  const shown = [...messages.values()].filter(
    (each) => seated.has(each.seat) && (each.announcement || board().room.chat),
  );
  shown.sort((a, b) => a.id - b.id);
  fillRows(one("#chat ul"), shown.slice(-SHOWN), (each) => each.id);
}

match.on("change", paint);
match.on("snapshot", async () => {
  recent = [];
  const { results } = await get(match.url("messages/"));
  messages = new Map([...results, ...recent].map((each) => [each.id, each]));
  paint();
});
match.live.on("message", ({ data }) => {
  recent = [...recent, data].slice(-SHOWN);
  messages?.set(data.id, data);
  paint();
});
match.live.on("message_deleted", ({ data }) => {
  messages?.delete(data.id);
  paint();
});

on("click", "[data-unsay]", (button) =>
  act(button, () => remove(match.url(`messages/${button.closest("li")?.dataset.key}/`))),
);
