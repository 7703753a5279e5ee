/** The selected symbol's candles, with the player's own average price and open orders on them. */

import { LineStyle } from "lightweight-charts";
import { CandleChart } from "../kit/candle-chart.js";
import { colour } from "../kit/chart-theme.js";
import { one, text } from "../kit/dom.js";
import { match } from "./match.js";

/** static/charts/in-match.js gives it its bars. */
export const chart = new CandleChart(one("[data-candle-chart]"));
// Room for the lines' names, which would cover the latest candles.
chart.chart.timeScale().applyOptions({ rightOffset: 8 });

/** @type {import("lightweight-charts").IPriceLine[]} */
let lines = [];
let drawn = "";

function ownPrices() {
  const orders =
    match.state.mine?.orders.filter(
      (each) => each.symbol === chart.symbol && each.status === "open",
    ) ?? [];
  return [
    { price: match.position(chart.symbol)?.average_price, name: "average_price", token: "link" },
    ...orders.map((order) => ({
      price: order.stop_price ?? order.limit_price,
      name: order.side,
      token: order.side === "buy" ? "gain" : "loss",
    })),
  ].filter((mark) => mark.price);
}

function markPrices() {
  const marks = ownPrices();
  if (JSON.stringify(marks) === drawn) return;
  drawn = JSON.stringify(marks);
  for (const line of lines) chart.candles.removePriceLine(line);
  lines = marks.map(({ price, name, token }) =>
    chart.candles.createPriceLine({
      price: Number(price),
      title: text(name),
      color: colour(token),
      lineStyle: LineStyle.Dashed,
    }),
  );
}

chart.on("reset", markPrices);
match.on("change", markPrices);
addEventListener("theme", () => {
  drawn = "";
  markPrices();
});
