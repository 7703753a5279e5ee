/** Draws a plot on the candle chart: its bars, and the indicators that are switched on. */

import { HistogramSeries, LineSeries, LineStyle } from "lightweight-charts";
import { timeOf } from "../kit/candle-chart.js";
import { colour, withTheme } from "../kit/chart-theme.js";
import { setText, text } from "../kit/dom.js";
import { decimal, shortPrice } from "../kit/format.js";

const MAX_ROWS_ADDED_SINGLY = 50;
const LOCAL_OFFSET_S = -60 * new Date().getTimezoneOffset();
const PHONE = matchMedia("(width < 48rem)");
const QUIET = { lastValueVisible: false, priceLineVisible: false };
const NUMBERS = { priceFormat: { type: /** @type {const} */ ("custom"), formatter: decimal } };

export class Studies {
  /** @type {Map<string, import("lightweight-charts").ISeriesApi<any>>} By column. */
  #series = new Map();
  #view = "";

  /**
   * @param {import("../kit/candle-chart.js").CandleChart} candles
   * @param {import("./plot.js").Plot} plot
   * @param {Set<string>} shown
   */
  constructor(candles, plot, shown) {
    this.candles = candles;
    this.plot = plot;
    this.shown = shown;
    this.legend = candles.legend.appendChild(document.createElement("span"));
    this.legend.className = "averages";
    candles.candles.priceScale().applyOptions({ scaleMargins: { top: 0.15, bottom: 0.17 } });
    plot.on("reset", () => this.#reset());
    plot.on("rows", (start) => this.#extend(start));
    plot.on("problem", () => {
      candles.setBars(plot.symbol, []);
      this.rebuild();
    });
    withTheme(() => this.rebuild());
  }

  rebuild() {
    const { chart } = this.candles;
    for (const series of this.#series.values()) chart.removeSeries(series);
    this.#series.clear();
    if (!this.plot.isReady) return;
    this.#overlay();
    if (this.shown.has("rsi")) this.#rsi(chart.panes().length);
    if (this.shown.has("macd")) this.#macd(chart.panes().length);
    for (const [index, pane] of chart.panes().entries()) pane.setStretchFactor(index ? 1 : 4);
    this.candles.volume.applyOptions({ visible: this.shown.has("volume") });
    this.#draw();
  }

  #reset() {
    const { plot, candles } = this;
    const scale = candles.chart.timeScale();
    // A series that still had the old times would leave holes between the new bars.
    for (const series of this.#series.values()) series.setData([]);
    candles.setBars(plot.symbol, this.#bars(0));
    this.rebuild();
    if (this.#view === plot.interval) return;
    this.#view = plot.interval;
    scale.applyOptions({ timeVisible: plot.interval === "1m" });
    candles.candles.priceScale().setAutoScale(true);
    candles.showLatest();
  }

  /** @param {number} start */
  #extend(start) {
    const count = this.plot.columns.time.length;
    this.candles.addBars(this.#bars(start));
    if (count - start > MAX_ROWS_ADDED_SINGLY) return this.#draw();
    for (const [name, series] of this.#series)
      for (let row = start; row < count; row++) series.update(this.#point(name, row));
    this.#describe();
  }

  #draw() {
    for (const [name, series] of this.#series)
      series.setData(this.candles.bars.map((_, row) => this.#point(name, row)));
    this.#describe();
  }

  /** @param {number} start @returns {import("../kit/candle-chart.js").Bar[]} */
  #bars(start) {
    const { time, open, high, low, close, volume } = this.plot.columns;
    const inMinutes = this.plot.interval === "1m";
    return time.slice(start).map((at, index) => {
      const [row, shown] = [start + index, inMinutes ? at + LOCAL_OFFSET_S : at];
      return {
        date: new Date(shown * 1000).toISOString().slice(0, 10),
        time: inMinutes ? shown : undefined,
        open: open[row],
        high: high[row],
        low: low[row],
        close: close[row],
        volume: volume[row],
      };
    });
  }

  /** @param {string} name @param {number} row */
  #point(name, row) {
    const [time, value] = [timeOf(this.candles.bars[row]), this.plot.columns[name][row]];
    return value === null ? { time } : { time, value };
  }

  #overlay() {
    const aside = { autoscaleInfoProvider: () => null };
    if (this.shown.has("averages") && this.plot.interval === "1d")
      for (const [index, period] of Object.keys(this.plot.averages).entries())
        this.#line(`sma${period}`, `series-${index + 1}`, 0, aside);
    if (this.shown.has("ema"))
      this.#line("ema", "ink", 0, { ...aside, lineStyle: LineStyle.Dashed });
    if (this.shown.has("bollinger")) {
      for (const band of ["lower", "upper"]) this.#line(band, "link", 0);
      this.#line("middle", "link", 0, { lineStyle: LineStyle.Dotted });
    }
  }

  /** @param {number} pane */
  #rsi(pane) {
    const autoscaleInfoProvider = () => ({ priceRange: { minValue: 10, maxValue: 90 } });
    const named = { ...NUMBERS, title: text("rsi"), lastValueVisible: true };
    const series = this.#line("rsi", "series-4", pane, { ...named, autoscaleInfoProvider });
    const look = { color: colour("edge"), lineStyle: LineStyle.Dotted, axisLabelVisible: false };
    for (const price of [30, 70]) series.createPriceLine({ price, ...look });
  }

  /** @param {number} pane */
  #macd(pane) {
    const options = { ...QUIET, ...NUMBERS, color: colour("edge", 0.5) };
    this.#series.set("histogram", this.candles.chart.addSeries(HistogramSeries, options, pane));
    this.#line("macd", "series-3", pane, { ...NUMBERS, title: "MACD", lastValueVisible: true });
    this.#line("signal", "series-5", pane, NUMBERS);
  }

  /** @param {string} name @param {string} token @param {number} pane */
  #line(name, token, pane, more = {}) {
    const look = { color: colour(token), crosshairMarkerVisible: false, ...QUIET, ...more };
    const series = this.candles.chart.addSeries(LineSeries, { lineWidth: 1, ...look }, pane);
    this.#series.set(name, series);
    return series;
  }

  #describe() {
    const averages = this.shown.has("averages") ? Object.entries(this.plot.averages) : [];
    const { children } = this.legend;
    while (children.length > averages.length) children[0].remove();
    while (children.length < averages.length) this.legend.append(document.createElement("b"));
    averages.forEach(([period, value], index) => {
      const name = text("average_short", { period });
      setText(children[index], PHONE.matches ? name : `${name} ${shortPrice(value)}`);
    });
  }
}
