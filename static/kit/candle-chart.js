import { CandlestickSeries, CrosshairMode, HistogramSeries } from "lightweight-charts";
import { colour, themedChart, withTheme } from "./chart-theme.js";
import { fill, one } from "./dom.js";
import { Emitter } from "./emitter.js";
import { shortPrice } from "./format.js";

/**
 * A bar within a day also has `time`, in seconds, which the axis shows as if it were UTC.
 * @typedef {string | number} Amount
 * @typedef {{date: string, time?: number, open: Amount, high: Amount, low: Amount, close: Amount, volume: Amount}} Bar
 */

const BAR_PIXELS = 7;
const MAX_BARS_ADDED_SINGLY = 50;

/** @param {Bar} bar */
export const timeOf = (bar) =>
  /** @type {import("lightweight-charts").Time} */ (bar.time ?? bar.date);

/** @param {Bar} bar */
const candle = (bar) => ({
  time: timeOf(bar),
  open: +bar.open,
  high: +bar.high,
  low: +bar.low,
  close: +bar.close,
});

/** @param {Bar} bar */
const column = (bar) => ({ time: timeOf(bar), value: +bar.volume });

/**
 * Candles and volume, on the element of kit/candle_chart.html. A rising candle is hollow.
 * Emits "reset" when all the bars were replaced, and "bars" with those that were added.
 */
export class CandleChart extends Emitter {
  symbol = "";
  /** @type {Bar[]} */
  bars = [];
  /** @type {Bar | undefined} */
  #pointed;

  /** @param {HTMLElement} element */
  constructor(element) {
    super();
    this.element = element;
    this.legend = one(".chart-legend", element);
    this.chart = themedChart(element);
    this.chart.applyOptions({
      crosshair: { mode: CrosshairMode.Normal },
      rightPriceScale: { tickMarkDensity: 3 },
      timeScale: { barSpacing: BAR_PIXELS, rightOffset: 3 },
    });
    this.volume = this.chart.addSeries(HistogramSeries, {
      priceScaleId: "volume",
      lastValueVisible: false,
      priceLineVisible: false,
    });
    this.volume.priceScale().applyOptions({ scaleMargins: { top: 0.86, bottom: 0 } });
    this.candles = this.chart.addSeries(CandlestickSeries);
    this.candles.priceScale().applyOptions({ scaleMargins: { top: 0.1, bottom: 0.17 } });
    withTheme(() => this.#paint());
    this.chart.subscribeCrosshairMove(({ logical }) => {
      this.#pointed = logical === undefined ? undefined : this.bars[logical];
      this.#describe();
    });
    element.addEventListener("keydown", (event) => this.#steer(event));
  }

  /** @param {string} symbol @param {Bar[]} bars Oldest first. */
  setBars(symbol, bars) {
    const another = symbol !== this.symbol;
    this.symbol = symbol;
    this.bars = [...bars];
    this.#pointed = undefined;
    const fine = Number(bars.at(-1)?.close) < 1;
    this.candles.applyOptions({
      priceFormat: { type: "custom", formatter: shortPrice, minMove: fine ? 0.0001 : 0.01 },
    });
    this.#draw();
    if (another) {
      this.candles.priceScale().setAutoScale(true);
      this.showLatest();
    }
    this.emit("reset");
  }

  showLatest() {
    const scale = this.chart.timeScale();
    scale.scrollToPosition(scale.options().rightOffset, false);
  }

  /** One at the last bar's time replaces it, and older ones are ignored. @param {Bar[]} bars */
  addBars(bars) {
    const last = this.bars.at(-1);
    const fresh = last ? bars.filter((bar) => timeOf(bar) >= timeOf(last)) : bars;
    if (!fresh.length) return;
    if (last && timeOf(fresh[0]) === timeOf(last)) this.bars.pop();
    this.bars.push(...fresh);
    if (fresh.length > MAX_BARS_ADDED_SINGLY) this.#draw();
    else {
      for (const bar of fresh) {
        this.candles.update(candle(bar));
        this.volume.update(column(bar));
      }
      this.#describe();
    }
    this.emit("bars", fresh);
  }

  #draw() {
    this.candles.setData(this.bars.map(candle));
    this.volume.setData(this.bars.map(column));
    this.#describe();
  }

  #describe() {
    const bar = this.#pointed ?? this.bars.at(-1);
    this.legend.hidden = !bar;
    this.legend.classList.toggle("pointed", Boolean(this.#pointed));
    if (bar) fill(this.legend, bar);
  }

  #paint() {
    const [up, down] = [colour("gain"), colour("loss")];
    this.candles.applyOptions({
      upColor: colour("surface"),
      borderUpColor: up,
      wickUpColor: up,
      downColor: down,
      borderDownColor: down,
      wickDownColor: down,
      priceLineColor: colour("edge"),
    });
    this.volume.applyOptions({ color: colour("edge", 0.3) });
  }

  /** @param {KeyboardEvent} event */
  #steer(event) {
    const scale = this.chart.timeScale();
    const pan = { ArrowLeft: -10, ArrowRight: 10 }[event.key];
    const zoom = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (event.target !== this.element || event.ctrlKey || event.metaKey || event.altKey) return;
    if (pan) scale.scrollToPosition(scale.scrollPosition() + pan, false);
    else if (zoom) scale.applyOptions({ barSpacing: scale.options().barSpacing * zoom });
    else if (event.key === "End") scale.scrollToRealTime();
    else return;
    event.preventDefault();
  }
}
