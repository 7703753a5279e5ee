/** Between pixels on the chart, and the times and prices that marks are stored in. */

import { rowOf, secondsOf, trendAt } from "./levels.js";

/** @typedef {import("./marks.js").Mark} Mark */

const DAY_S = 86_400;

/** @param {string} iso */
export const isMoment = (iso) => iso.includes("T");

export class Axes {
  /** @param {import("../kit/candle-chart.js").CandleChart} candles @param {import("./plot.js").Plot} plot */
  constructor(candles, plot) {
    const scale = candles.chart.timeScale();
    const [first, second] = [0, 1].map(
      (row) => scale.logicalToCoordinate(/** @type {any} */ (row)) ?? 0,
    );
    this.series = candles.candles;
    this.plot = plot;
    this.times = plot.columns.time;
    this.inMinutes = plot.interval === "1m";
    this.origin = first;
    this.spacing = second - first;
    this.size = candles.chart.paneSize(0);
  }

  /** @param {string | number} price */
  y(price) {
    return this.series.priceToCoordinate(+price) ?? Number.NaN;
  }

  /** NaN for a time that these bars do not hold. @param {string} iso */
  x(iso) {
    const at = this.inMinutes ? secondsOf(iso) : secondsOf(iso.slice(0, 10));
    if (at < this.times[0]) return Number.NaN;
    if (this.plot.interval !== "1w") return this.#xOfRow(rowOf(this.times, at));
    const week = rowOf(this.times, at + 1) - 1;
    return this.#xOfRow(week + ((at - this.times[week]) / DAY_S - 2) / 7);
  }

  /** To the centavo, or finer below one real. @param {number} y */
  priceAt(y) {
    const price = Math.max(0.0001, this.series.coordinateToPrice(y) ?? 0);
    return price.toFixed(price < 1 ? 4 : 2);
  }

  /** Of the nearest bar. @param {number} x */
  timeAt(x) {
    const row = (x - this.origin) / this.spacing;
    const nearest = Math.max(0, Math.min(this.times.length - 1, Math.round(row)));
    if (this.inMinutes) return new Date(this.times[nearest] * 1000).toISOString();
    const { days, interval } = this.plot;
    const weekday = interval === "1w" ? Math.round((row - nearest) * 7 + 2) : 0;
    const day = rowOf(days, this.times[nearest] + weekday * DAY_S);
    return new Date(days[Math.min(day, days.length - 1)] * 1000).toISOString().slice(0, 10);
  }

  /** Where the next price would meet a line. @param {Mark} line */
  level(line) {
    if (line.kind !== "trend") return +line.price;
    if (!isMoment(line.time)) return trendAt(line, this.plot.days, this.plot.closedDays);
    return this.inMinutes ? trendAt(line, this.times, this.times.length - 1) : Number.NaN;
  }

  /** @param {number} row */
  #xOfRow(row) {
    return this.origin + row * this.spacing;
  }
}
