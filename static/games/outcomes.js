/** Says once what became of each order, whether the reply or a frame brings the news first. */

import { text } from "../kit/dom.js";
import { toast } from "../kit/feedback.js";
import { number, shortPrice } from "../kit/format.js";
import { match } from "./match.js";

/** @typedef {import("./state.js").Order} Order */

/** @type {Map<number, Order>} */
const told = new Map(match.state.mine?.orders.map((order) => [order.id, order]));

/** @param {Order} order */
export function tellOutcome(order) {
  const before = told.get(order.id);
  const isNews =
    !before ||
    (before.status === "open" &&
      (order.status !== "open" || order.filled_quantity > before.filled_quantity));
  if (!isNews) return;
  told.set(order.id, order);
  const facts = {
    symbol: order.symbol,
    quantity: number(order.filled_quantity),
    price: shortPrice(order.average_price),
  };
  if (!order.filled_quantity) toast(text(`order_${order.status}`, facts));
  else if (order.status !== "cancelled") toast(text(`filled_${order.side}`, facts), "success");
  else toast(`${text(`filled_${order.side}`, facts)} ${text("rest_cancelled")}`, "warning");
}

match.on("frame", ({ mine }) => mine?.orders?.forEach(tellOutcome));
match.on("snapshot", () => {
  for (const order of match.state.mine?.orders ?? [])
    told.has(order.id) ? tellOutcome(order) : told.set(order.id, order);
});
