/** Alerts and drawings in words, the news that one fired, and where that news is sent. */

import { call, get } from "../kit/api.js";
import { fill, fillRows, on, one, setText, text } from "../kit/dom.js";
import { act, toast } from "../kit/feedback.js";
import { day, language, number, shortPrice } from "../kit/format.js";
import { keyOf } from "./marks.js";

/** @typedef {import("./marks.js").Mark} Mark */

const MOST_ROWS = 300;

/** @param {import("./board.js").Board} board */
export function listMarks(board) {
  const { marks, plot, live } = board;
  const panel = one("#marks");
  const markOf = (/** @type {HTMLElement} */ button) =>
    marks.byKey.get(button.closest("[data-key]")?.getAttribute("data-key") ?? "");

  function draw() {
    const rank = (/** @type {Mark} */ mark) =>
      +(mark.symbol !== plot.symbol) * 2 + +(mark.type !== "alert");
    const listed = [...marks.byKey.values()]
      .filter((mark) => mark.type === "alert" || mark.symbol === plot.symbol)
      .sort((a, b) => rank(a) - rank(b) || b.id - a.id);
    const rows = listed.slice(0, MOST_ROWS).map((mark) => rowOf(mark, board.settings.own_keys));
    fill(panel, { rows, more: listed.length - rows.length });
    fillRows(one("[data-rows]", panel), rows, keyOf);
  }

  marks.on("change", draw);
  board.on("show", draw);
  live.on("alert_fired", ({ data }) => toast(news(data), "warning"));
  on("click", "#marks [data-edit]", (button) => {
    const mark = markOf(button);
    if (!mark) return;
    board.emit("pick", mark.symbol);
    board.editor.open(mark);
  });
  on("click", "#marks [data-arm]", (button) => {
    const mark = markOf(button);
    if (mark) act(button, () => marks.change(mark, { armed: true }));
  });
  on("click", "#new-alert", () => board.startByTyping("alert"));
  askWhereToSend(`${board.settings.api}notifications/`);
}

/** @param {Mark} mark @param {string[]} ownKeys */
function rowOf(mark, ownKeys) {
  const facts = { price: shortPrice(mark.price), period: mark.average };
  const { type, kind, direction, order } = mark;
  const target = type === "alert" ? text(`target_${kind}`, facts) : "";
  const details = [
    mark.text,
    order && text(`then_${order.side}`, { quantity: number(order.quantity) }),
    mark.pause && text("then_pause"),
    mark.refusal?.[language.toLowerCase()],
    mark.shared !== "private" &&
      (ownKeys.includes(mark.author_key) ? text(`shared_${mark.shared}`) : mark.author),
  ];
  return {
    ...mark,
    what: target ? text(direction, { target }) : `${text(`drawing_${kind}`)} ${facts.price}`,
    details: details.filter(Boolean).join(" · "),
    fired:
      mark.fired_on &&
      text("fired", { when: mark.fired_at ? moment(mark.fired_at) : day(mark.fired_on) }),
  };
}

/** @param {string | number} at */
export const moment = (at) =>
  new Date(at).toLocaleString(language, { dateStyle: "short", timeStyle: "short" });

/** @param {Mark} alert */
function news(alert) {
  const facts = { symbol: alert.symbol, level: shortPrice(alert.fired_level) };
  const headline = text(alert.fired_rising ? "rose_to" : "fell_to", facts);
  return [headline, alert.text, alert.refusal?.[language.toLowerCase()]].filter(Boolean).join(" ");
}

/** @param {string} url */
function askWhereToSend(url) {
  const dialog = document.body.appendChild(/** @type {HTMLDialogElement} */ (one("#phone-alerts")));
  const [form, note] = [one("form", dialog), one("[role=alert]", dialog)];
  const address = /** @type {HTMLInputElement} */ (one("input", dialog));
  const say = (/** @type {string} */ problem) => {
    setText(note, problem);
    note.hidden = !problem;
  };
  on("click", "#to-phone", (button) =>
    act(button, async () => {
      const stored = await get(url);
      address.value = stored.address;
      say(stored.problem);
      dialog.showModal();
    }),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const save = async () => {
      const stored = await call("PUT", url, { address: address.value });
      dialog.close();
      if (stored.address) toast(text("test_sent"), "success");
    };
    act(form, save, (error) => say(error.fields?.address?.[0] ?? error.detail));
  });
}
