/** The selected symbol's candles, with the player's own average price and open orders on them. */

import { LineStyle } from "lightweight-charts";
import { ApiError, get } from "../kit/api.js";
import { CandleChart } from "../kit/candle-chart.js";
import { colour } from "../kit/chart-theme.js";
import { one, text } from "../kit/dom.js";
import { match } from "./match.js";

const FIRST_BARS = "1500";

export const chart = new CandleChart(one("[data-candle-chart]"));

/** The day that the chart has reached, once what is loading has arrived. */
let day = -1;
let loads = 0;
/** @type {import("../kit/candle-chart.js").Bar[] | null} Those that frames bring during a load. */
let arrived = null;

async function load() {
  const [symbol, turn] = [match.symbol, ++loads];
  day = match.state.match.day;
  arrived = [];
  const bars = await history(symbol);
  if (turn !== loads) return;
  chart.setBars(symbol, bars);
  chart.addBars(arrived);
  arrived = null;
  markPrices();
}

/** @param {string} symbol */
async function history(symbol) {
  try {
    return (await get(match.url("bars/"), { symbol, limit: FIRST_BARS })).results;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    day = -1; // The next snapshot tries again.
    return [];
  }
}

match.on("symbol", (symbol) => {
  match.live.watch(symbol);
  load();
});
match.on("snapshot", () => day === match.state.match.day || load());
match.on("frame", ({ data, bars }) => {
  if (data.clock.day === day || !match.quote()) return;
  // A frame from before the server knew what we watch has no bars, and a split changes the old ones.
  if (bars?.symbol !== match.symbol || bars.factor !== 1) return load();
  day = data.clock.day;
  if (arrived) arrived.push(...bars.bars);
  else chart.addBars(bars.bars);
});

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

match.on("change", markPrices);
addEventListener("theme", () => {
  drawn = "";
  markPrices();
});
