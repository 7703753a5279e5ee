/** The desk's page. */

import { get, patch, post, remove } from "../kit/api.js";
import { CandleChart } from "../kit/candle-chart.js";
import { fillRows, on, one, pageData, setText } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { parseNumber } from "../kit/format.js";
import { Live } from "../kit/live.js";
import { Board } from "./board.js";
import { Watchlist } from "./watchlist.js";

let desk = pageData("desk-state");
/** @type {string[]} */
let present = [];
const api = `/api/v1/desks/${desk.id}/`;

/** @type {Live} */
const live = new Live(`/ws/desks/${desk.id}/`, async () => {
  adopt(await get(api));
  await Promise.all([board.reload(), watchlist.load()]);
});
export const board = new Board(new CandleChart(one("[data-candle-chart]")), live);
const watchlist = new Watchlist(`${api}watchlist/`, live);

/** @param {string} symbol */
function select(symbol) {
  if (symbol === watchlist.selected) return;
  watchlist.selected = symbol;
  history.replaceState(null, "", `?${new URLSearchParams({ symbol })}`);
  watchlist.draw();
  if (symbol) board.show(symbol);
}

/** @param {any} fresh */
function adopt(fresh) {
  if (fresh.feed !== desk.feed) return location.reload();
  desk = fresh;
  board.settings.cluster_percent = desk.cluster_percent;
  watchlist.symbols = desk.watchlist;
  const wanted = watchlist.selected || new URLSearchParams(location.search).get("symbol");
  select(desk.watchlist.includes(wanted) ? wanted : (desk.watchlist[0] ?? ""));
  setText(one("h1"), desk.name);
  watchlist.draw();
  drawMembers();
}

function drawMembers() {
  const { is_host: isOwner, own_keys: own } = board.settings;
  const rows = desk.members.map((/** @type {any} */ each) => ({
    ...each,
    present: present.includes(each.key),
    removable: isOwner && !own.includes(each.key),
  }));
  fillRows(one("#members"), rows, (/** @type {any} */ row) => row.id);
  setText(one("#present"), String(Math.max(1, present.length)));
}

/** @param {HTMLElement} element */
const keyAround = (element) => element.closest("[data-key]")?.getAttribute("data-key") ?? "";

/** @param {string} id @param {(typed: Record<string, any>, form: HTMLFormElement) => Promise<unknown>} job */
function onSubmit(id, job) {
  on("submit", id, (element, event) => {
    event.preventDefault();
    const [form, note] = [/** @type {HTMLFormElement} */ (element), one("[role=alert]", element)];
    note.hidden = true;
    act(
      form,
      () => job(Object.fromEntries(new FormData(form)), form),
      (error) => {
        setText(note, error.fields?.symbols?.[0] ?? error.detail);
        note.hidden = false;
      },
    );
  });
}

live.on("desk", ({ data }) => adopt(data));
live.on("presence", ({ data }) => {
  present = data.present;
  drawMembers();
});
board.on("pick", (symbol) => desk.watchlist.includes(symbol) && select(symbol));
watchlist.on(
  "ready",
  (symbol) => symbol === watchlist.selected && !board.plot.isReady && board.plot.load(),
);

on("click", "[data-pick]", (button) => {
  select(keyAround(button));
  one("#desk").scrollIntoView({ block: "start" });
});
on("click", "[data-unwatch]", (button) =>
  act(button, () => remove(`${api}watchlist/${encodeURIComponent(keyAround(button))}/`)),
);
on("click", "[data-dismiss]", (button) =>
  act(button, () => remove(`${api}members/${keyAround(button)}/`).then(() => location.reload())),
);
on("click", "[data-leave]", (button) =>
  act(button, () => remove(`${api}${button.dataset.leave}`).then(() => location.assign("/"))),
);

onSubmit("#add-symbols", async (typed, form) => {
  const before = desk.watchlist;
  adopt(await post(`${api}watchlist/`, typed));
  select(
    desk.watchlist.find((/** @type {string} */ each) => !before.includes(each)) ??
      watchlist.selected,
  );
  form.reset();
});
onSubmit("#desk-settings form", async (typed, form) => {
  const averages = typed.averages.split(/[\s,;]+/).filter(Boolean);
  adopt(
    await patch(api, {
      ...typed,
      averages,
      cluster_percent: parseNumber(typed.cluster_percent) ?? "",
    }),
  );
  form.closest("dialog")?.close();
});
onSubmit("#new-desk form", async (typed) => {
  location.assign(`/desk/${(await post("/api/v1/desks/", typed)).id}/`);
});
onSubmit("#live-match form", async (typed) => {
  const match = await post(`${api}matches/`, { ...typed, cash: parseNumber(typed.cash) ?? "" });
  location.assign(`/matches/${match.id}/`);
});

adopt(desk);
