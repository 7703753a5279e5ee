/** The players' limit orders for the asset on the chart. */

import { get } from "../../kit/api.js";
import { fill, fillRows, on, one } from "../../kit/dom.js";
import { match } from "../match.js";
import { whenMoneyMoves } from "./changes.js";
import { latestAnswer } from "./typed.js";

const book = one("#book");
const load = latestAnswer(
  () => get(match.url("book/"), { symbol: match.symbol }),
  ({ bids = [], asks = [] }) => {
    fill(book, { any: bids.length + asks.length > 0 });
    /** @param {{price: string}} level */
    const keyOf = (level) => level.price;
    fillRows(one("#bids"), bids, keyOf);
    fillRows(one("#asks"), asks, keyOf);
  },
);
const loadIfShown = () => book.checkVisibility() && load();

whenMoneyMoves(loadIfShown);
match.on("symbol", loadIfShown);
on("tab", '[role="tab"]', loadIfShown);
on("click", "[data-show]", () => requestAnimationFrame(loadIfShown));
