/** Orders that are gathered, and then sent together. They last as long as the tab. */

import { post } from "../kit/api.js";
import { fill, fillRows, on, one, text } from "../kit/dom.js";
import { act, toast } from "../kit/feedback.js";
import { recall, remember } from "../kit/memory.js";
import { selectTab } from "../kit/tabs.js";
import { Cost } from "./cost.js";
import { match } from "./match.js";
import { count } from "./panels.js";
import { ticket } from "./ticket.js";

const STORED_AS = `basket-${match.state.match.id}-${match.state.seat?.id}`;
const panel = one("#basket");
/** @type {import("./ticket.js").Draft[]} */
let orders = [];
const cost = new Cost(one("#basket-cost"), () => (orders.length ? orders : null));

/** @param {typeof orders} fresh */
function keep(fresh) {
  orders = fresh;
  remember("sessionStorage", STORED_AS, JSON.stringify(orders));
  fill(panel, { orders });
  fillRows(one("[data-rows]", panel), orders, (order) => orders.indexOf(order));
  count("basket", orders.length);
  cost.refresh();
}

keep(JSON.parse(recall("sessionStorage", STORED_AS) ?? "[]"));

on("click", "#to-basket", (button) =>
  ticket.submit(button, async (draft) => {
    keep([...orders, draft]);
    selectTab(one("#tab-basket"));
    toast(text("added_to_basket"));
  }),
);
on("click", "[data-drop]", (button) =>
  keep(orders.toSpliced(Number(button.closest("tr")?.dataset.key), 1)),
);
on("click", "#send-basket", (button) => {
  const sent = orders;
  const send = async () => {
    await post(match.url("orders/"), sent);
    keep(orders.filter((order) => !sent.includes(order)));
    selectTab(one("#tab-orders"));
    toast(text("basket_sent"), "success");
  };
  return act(button, send, (error) => cost.refuse(error));
});
