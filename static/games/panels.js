/** The seat's portfolio, orders and notices. */

import { remove } from "../kit/api.js";
import { fill, fillRows, on, one, setText } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { match } from "./match.js";

let unread = 0;

/** Shows a number on a tab. @param {string} name @param {number} amount */
export function count(name, amount) {
  const badge = one(`#tab-${name} .badge`);
  badge.hidden = !amount;
  setText(badge, amount > 99 ? "99+" : String(amount));
}

/**
 * @template {object} T
 * @param {string} name @param {object} data @param {T[]} rows @param {(row: T) => string | number} keyOf
 */
function paintPanel(name, data, rows, keyOf) {
  fill(one(`#${name}`), data);
  fillRows(one(`#${name} [data-rows]`), rows, keyOf);
}

match.draw(({ mine }) => {
  if (!mine) return;
  const { open = [], closed = [] } = Object.groupBy(mine.orders.toReversed(), (order) =>
    order.status === "open" ? "open" : "closed",
  );
  paintPanel("portfolio", mine.portfolio, mine.portfolio.positions, (position) => position.symbol);
  paintPanel("orders", mine, [...open, ...closed], (order) => order.id);
  paintPanel("notices", mine, mine.notices.toReversed(), (notice) => notice.id);
  count("orders", open.length);
});

match.on("notice", () => one("#notices").checkVisibility() || count("notices", ++unread));
on("tab", "#tab-notices", () => {
  unread = 0;
  count("notices", 0);
});
on("click", "[data-cancel]", (button) =>
  act(button, () => remove(match.url(`orders/${button.closest("tr")?.dataset.key}/`))),
);
