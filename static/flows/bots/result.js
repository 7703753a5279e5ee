/** One backtest, from its progress to its report, and the list of earlier ones. */

import { get, post, remove } from "../../kit/api.js";
import { fill, fillRows, on, one, pageData, text } from "../../kit/dom.js";
import { act, toast } from "../../kit/feedback.js";
import { lineChart } from "../../kit/line-chart.js";
import { code, showMistake } from "./editor.js";
import { reopen } from "./library.js";
import { showLog } from "./log.js";
import { inWords } from "./params.js";

const POLL_MS = 300;

/** @type {{api: string, backtests: any[]}} */
const { api, backtests } = pageData("workshop-data");
const card = one("#result");
/** @type {any} */
export let shown = null;
/** @type {ReturnType<typeof lineChart> | undefined} */
let chart;
let timer = 0;

/** @param {number | string} id */
const urlOf = (id) => `${api}backtests/${id}/`;
/** @param {any} error */
const complain = (error) => toast(error.detail, "error");

/** Shows it, and follows it to its end. @param {any} backtest */
export function watch(backtest) {
  show(backtest);
  history.replaceState(null, "", `#backtest-${backtest.id}`);
  card.scrollIntoView({ behavior: "smooth", block: "start" });
}

/** @param {any} backtest */
function show(backtest) {
  clearTimeout(timer);
  shown = backtest;
  card.hidden = false;
  fill(card, { ...backtest, shown_params: inWords(backtest.params) });
  one("progress", card).setAttribute("value", backtest.progress);
  one("#debrief").setAttribute("href", backtest.debrief_url ?? "#");
  if (backtest.report) showReport(backtest);
  const variants = backtest.variants.map((/** @type {any} */ each, /** @type {number} */ at) => ({
    ...each,
    at,
    shown_params: inWords(each.params),
  }));
  fillRows(one("#variants"), variants, (/** @type {any} */ each) => each.at);
  const known = backtests.findIndex((each) => each.id === backtest.id);
  backtests.splice(Math.max(0, known), known < 0 ? 0 : 1, backtest);
  showHistory();
  if (["queued", "running"].includes(backtest.status)) timer = window.setTimeout(poll, POLL_MS);
}

async function poll() {
  const fresh = await get(urlOf(shown.id)).catch(complain);
  if (fresh && fresh.id === shown?.id) show(fresh);
}

/** @param {any} backtest */
function showReport({ report, name, code: source }) {
  /** @type {any[][]} */
  const points = report.curve;
  const dates = points.map((point) => point[0]);
  const lines = [name, "CDI", text("index_line")]
    .map((name, at) => ({ name, dates, values: points.map((point) => point[at + 1]) }))
    .filter((line) => line.values[0] !== null);
  if (chart) chart.draw(lines);
  else chart = lineChart(one("#curve"), lines, "percent");
  showLog(one("#result-log"), report.log);
  fillRows(one("#result-orders"), report.orders.toReversed(), (/** @type {any} */ each) => each.id);
  if (source === code.value) showMistake(report.error);
}

function showHistory() {
  one("#history").hidden = !backtests.length;
  fillRows(
    one("#history tbody"),
    backtests,
    (each) => each.id,
    (row, each) => one("a", row).setAttribute("href", `#backtest-${each.id}`),
  );
}

function openTheLinked() {
  const id = location.hash.match(/^#backtest-(\d+)$/)?.[1];
  if (id) get(urlOf(id)).then(watch, complain);
}

on("click", "#cancel-backtest", (button) =>
  act(button, async () => show(await post(`${urlOf(shown.id)}cancel/`))),
);
on("click", "#reopen", () => reopen(shown));
on("click", "[data-delete-backtest]", (button) =>
  act(button, async () => {
    const id = Number(button.closest("tr")?.dataset.key);
    await remove(urlOf(id));
    backtests.splice(0, Infinity, ...backtests.filter((each) => each.id !== id));
    showHistory();
    if (shown?.id !== id) return;
    clearTimeout(timer);
    [card.hidden, shown] = [true, null];
    history.replaceState(null, "", location.pathname);
  }),
);
addEventListener("hashchange", openTheLinked);
showHistory();
openTheLinked();
