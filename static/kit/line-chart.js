import { LineSeries, LineStyle } from "lightweight-charts";
import { colour, themedChart, withTheme } from "./chart-theme.js";
import { formats } from "./format.js";

/** @typedef {{name: string, dates: string[], values: (string | number | null)[]}} Line */

const COLOURS = 6;
// Lines differ by stroke as well as by colour.
const STROKES = /** @type {const} */ ([
  [LineStyle.Solid, "solid"],
  [LineStyle.Dashed, "dashed"],
  [LineStyle.Dotted, "dotted"],
]);

/**
 * Draws whole lines in a `.chart` element, with a key before it. `draw` replaces them.
 * @param {HTMLElement} element
 * @param {Line[]} lines
 * @param {string} [format] A name in format.js's `formats`.
 */
export function lineChart(element, lines, format = "money") {
  const chart = themedChart(element);
  chart.applyOptions({
    handleScroll: false,
    handleScale: false,
    timeScale: {
      minBarSpacing: 0.001,
      fixLeftEdge: true,
      fixRightEdge: true,
      lockVisibleTimeRangeOnResize: true,
    },
  });
  const key = document.createElement("p");
  key.className = "chart-key";
  element.before(key);
  /** @type {import("lightweight-charts").ISeriesApi<"Line">[]} */
  const series = [];

  /** @param {Line[]} fresh */
  function draw(fresh) {
    lines = fresh;
    for (const old of series.splice(0)) chart.removeSeries(old);
    series.push(...lines.map((line, index) => addLine(chart, line, index, format)));
    key.replaceChildren(...lines.map(keyEntry));
    chart.timeScale().fitContent();
  }

  withTheme(() => draw(lines));
  return { chart, series, draw };
}

/** @param {number} index */
const token = (index) => `series-${(index % COLOURS) + 1}`;

/** @param {import("lightweight-charts").IChartApi} chart @param {Line} line @param {number} index @param {string} format */
function addLine(chart, { dates, values }, index, format) {
  const series = chart.addSeries(LineSeries, {
    color: colour(token(index)),
    lineWidth: 2,
    lineStyle: STROKES[index % STROKES.length][0],
    priceLineVisible: false,
    priceFormat: { type: "custom", formatter: formats[format], minMove: 0.0001 },
  });
  series.setData(
    dates.map((time, at) => (values[at] == null ? { time } : { time, value: Number(values[at]) })),
  );
  return series;
}

/** @param {Line} line @param {number} index */
function keyEntry(line, index) {
  const [entry, sample] = [document.createElement("span"), document.createElement("i")];
  sample.style.color = `var(--${token(index)})`;
  sample.style.borderTopStyle = STROKES[index % STROKES.length][1];
  entry.append(sample, line.name);
  return entry;
}
