/** Draws each reports/parts/chart.html: its named lines, over a shaded band if it has one. */

import { AreaSeries } from "lightweight-charts";
import { colour, withTheme } from "../kit/chart-theme.js";
import { all } from "../kit/dom.js";
import { formats } from "../kit/format.js";
import { lineChart } from "../kit/line-chart.js";

/** @typedef {{dates: string[], lines: Record<string, number[]>, names: Record<string, string>}} Data */

// In one order, so that the CDI and the index look the same on every page.
const LINES = ["net_worth", "median", "cdi", "index", "held", "inflation", "contributed"];

/** @param {HTMLElement} element */
function draw(element) {
  /** @type {Data} */
  const { dates, lines, names } = JSON.parse(element.previousElementSibling?.textContent ?? "");
  const format = element.dataset.growthChart ?? "";
  const shown = LINES.filter((name) => name in lines);
  const { chart, series } = lineChart(
    element,
    shown.map((name) => ({ name: names[name], dates, values: lines[name] })),
    format,
  );
  withTheme(() => {
    series.forEach((line, index) => {
      line.applyOptions({ lineWidth: index ? 2 : 3, lastValueVisible: !index });
    });
    series[0].setSeriesOrder(LINES.length + 2);
  });
  if (!lines.low) return;
  // The lower edge paints the page's colour over the upper one's shade.
  addEdge(chart, dates, lines.low, format, () => colour("surface"));
  addEdge(chart, dates, lines.high, format, () => colour("edge", 0.16));
  const key = Object.assign(document.createElement("p"), { className: "band-key" });
  key.textContent = names.band;
  element.after(key);
}

/**
 * @param {import("lightweight-charts").IChartApi} chart
 * @param {string[]} dates @param {number[]} values @param {string} format @param {() => string} fill
 */
function addEdge(chart, dates, values, format, fill) {
  const edge = chart.addSeries(AreaSeries, {
    lineVisible: false,
    lastValueVisible: false,
    priceLineVisible: false,
    crosshairMarkerVisible: false,
    priceFormat: { type: "custom", formatter: formats[format], minMove: 0.0001 },
  });
  edge.setData(dates.map((time, at) => ({ time, value: values[at] })));
  edge.setSeriesOrder(0);
  chart.applyOptions({ grid: { horzLines: { visible: false } } });
  withTheme(() => edge.applyOptions({ topColor: fill(), bottomColor: fill() }));
}

for (const element of all("[data-growth-chart]")) draw(element);
