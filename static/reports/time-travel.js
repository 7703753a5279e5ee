/** The host drags through an ended match, and the chart, ranking and trades follow. */

import { createSeriesMarkers, LineSeries } from "lightweight-charts";
import { match } from "../games/match.js";
import { get } from "../kit/api.js";
import { colour, themedChart, withTheme } from "../kit/chart-theme.js";
import { fillRows, one, setText, text } from "../kit/dom.js";
import { toast } from "../kit/feedback.js";
import { day, decimal } from "../kit/format.js";

/** @typedef {{date: string, side: string, players: number, nickname: string}} Mark */
/** @typedef {{symbol: string, dates: string[], closes: (number | null)[], marks: Mark[]}} Tape */

const PLAY_MS = 30_000;
const STEP_MS = 120;
const NAMED_MARKS = 5;
const MOST_MARKS = 400;

const scrubber = /** @type {HTMLInputElement} */ (one("#scrubber"));
const choice = /** @type {HTMLSelectElement} */ (one("#travel-symbol"));
const playButton = one("#travel-play");
const chart = themedChart(one("#tape-chart"));
chart.applyOptions({
  handleScroll: false,
  handleScale: false,
  layout: { fontSize: 14 },
  timeScale: { minBarSpacing: 0.001, lockVisibleTimeRangeOnResize: true },
});
const line = chart.addSeries(LineSeries, {
  priceLineVisible: false,
  priceFormat: { type: "custom", formatter: decimal },
});
const markers = createSeriesMarkers(line);

/** @type {Tape} */
let tape = { symbol: "", dates: [], closes: [], marks: [] };
let asking = false;
let answered = "";
let playing = 0;

const today = () => tape.dates[scrubber.valueAsNumber];

function drawChart() {
  if (!today()) return;
  const last = scrubber.valueAsNumber;
  line.applyOptions({ color: colour("series-3") });
  line.setData(
    tape.dates.map((time, at) => {
      const value = at <= last ? tape.closes[at] : null;
      return value === null ? { time } : { time, value };
    }),
  );
  markers.setMarkers(markersUpTo(today()));
  const margin = tape.dates.length / 25;
  chart.timeScale().setVisibleLogicalRange({ from: -margin, to: tape.dates.length + margin });
  setText(one("#then"), day(today()));
  scrubber.setAttribute("aria-valuetext", day(today()));
}

/** @param {string} date @returns {import("lightweight-charts").SeriesMarker<string>[]} */
function markersUpTo(date) {
  const marks = tape.marks.filter((mark) => mark.date <= date).slice(-MOST_MARKS);
  const [gain, loss] = [colour("gain"), colour("loss")];
  return marks.map(({ date, side, players, nickname }, index) => {
    const name = players > 1 ? `${nickname} +${players - 1}` : nickname;
    const named = marks.length - index <= NAMED_MARKS;
    const common = { time: date, text: named ? name : "", size: named ? 1.5 : 1 };
    return side === "buy"
      ? { ...common, position: "belowBar", shape: "arrowUp", color: gain }
      : { ...common, position: "aboveBar", shape: "arrowDown", color: loss };
  });
}

/** One request at a time, and always ending on the day that the slider rests at. */
async function followMoment() {
  const query = () => String(new URLSearchParams({ date: today(), symbol: tape.symbol }));
  if (asking || !today()) return;
  asking = true;
  try {
    while (answered !== query()) {
      const asked = query();
      drawMoment(await get(match.url(`time-travel/?${asked}`)));
      answered = asked;
    }
  } finally {
    asking = false;
  }
}

/** @param {{date: string, ranking: any[], trades: any[]}} moment */
function drawMoment({ date, ranking, trades }) {
  const gains = ranking.map((each) => Number(each.return));
  const [least, most] = [Math.min(0, ...gains), Math.max(0, ...gains)];
  fillRows(
    one("#past-ranking"),
    ranking,
    (each) => each.portfolio,
    (row, each) =>
      row.style.setProperty("--share", `${(each.return - least) / (most - least || 1)}`),
  );
  fillRows(one("#past-trades"), trades, (each) => trades.indexOf(each));
  one("#past-ranking").dataset.date = date;
}

function show() {
  drawChart();
  followMoment().catch(complain);
}

async function loadTape() {
  const fresh = await get(
    match.url(`time-travel/chart/?symbol=${encodeURIComponent(choice.value)}`),
  );
  if (fresh.symbol !== choice.value) return;
  tape = fresh;
  setText(one("#tape-name"), tape.symbol || text("whole_market"));
  show();
}

/** @param {Error} error */
function complain(error) {
  pause();
  toast(error.message, "error");
}

function pause() {
  clearInterval(playing);
  playing = 0;
  playButton.setAttribute("aria-pressed", "false");
}

function play() {
  if (scrubber.value === scrubber.max) scrubber.value = "0";
  const days = Math.ceil((tape.dates.length * STEP_MS) / PLAY_MS);
  playButton.setAttribute("aria-pressed", "true");
  playing = setInterval(() => {
    scrubber.valueAsNumber += days;
    show();
    if (scrubber.value === scrubber.max) pause();
  }, STEP_MS);
}

scrubber.addEventListener("input", () => {
  pause();
  show();
});
choice.addEventListener("change", () => loadTape().catch(complain));
playButton.addEventListener("click", () => (playing ? pause() : play()));
withTheme(drawChart);
loadTape().catch(complain);
