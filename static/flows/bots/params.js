/** A field for each parameter that the script declares, kept in step with the code. */

import { ApiError, post } from "../../kit/api.js";
import { all, fillRows, one, pageData, text } from "../../kit/dom.js";
import { language, parseNumber } from "../../kit/format.js";
import { code, showMistake } from "./editor.js";

/** @typedef {string | number | boolean} Value */

const QUIET_MS = 700;
const plain = new Intl.NumberFormat(language, { maximumFractionDigits: 10, useGrouping: false });
const { api } = pageData("workshop-data");

/** @type {Record<string, Value>} */
let defaults = {};
let checked = "";
let timer = 0;

/** @param {Value} value */
const written = (value) => (typeof value === "number" ? plain.format(value) : String(value));
const fields = () => /** @type {HTMLInputElement[]} */ (all("#params input"));

/** @param {Record<string, Value>} params */
export const inWords = (params) =>
  Object.entries(params)
    .map(([name, value]) => `${name} = ${written(value)}`)
    .join(" · ");

/** @param {string} detail */
export const mistyped = (detail) => new ApiError(400, { code: "invalid", detail });

/** @param {string} typed @param {string} label */
export function numberIn(typed, label) {
  const number = parseNumber(typed);
  if (number === null) throw mistyped(`${label}: ${text("not_a_number")}`);
  return number;
}

/** Asks the server what the code declares, unless it already has. */
export async function check() {
  clearTimeout(timer);
  const source = code.value;
  if (source === checked || !source.trim()) return;
  const { params, error } = await post(`${api}strategies/check/`, { code: source });
  if (source !== code.value) return;
  checked = source;
  showMistake(error);
  if (!error) showFields(params);
}

/** @param {Record<string, Value>} declared */
function showFields(declared) {
  const rows = Object.keys(declared).map((name) => ({ name }));
  const finish = (/** @type {HTMLElement} */ row, { name = "" }) => {
    const field = /** @type {HTMLInputElement} */ (one("input", row));
    field.dataset.param = name;
    if (defaults[name] !== declared[name]) field.value = written(declared[name]);
  };
  fillRows(one("#params"), rows, (row) => row.name, finish);
  defaults = declared;
  one("#parameters").hidden = !rows.length;
  offerHeldOut();
}

/** @param {string} name @param {string} typed @returns {Value} */
function read(name, typed) {
  if (typeof defaults[name] === "number") return Number(numberIn(typed, name));
  if (typeof defaults[name] === "string") return typed;
  if (!/^(true|false)$/i.test(typed)) throw mistyped(`${name}: true / false`);
  return typed.toLowerCase() === "true";
}

/** A field with several values is swept, and an empty one keeps its default. */
export function chosenValues() {
  /** @type {{params: Record<string, Value>, sweep: Record<string, Value[]>}} */
  const { params, sweep } = { params: {}, sweep: {} };
  for (const field of fields()) {
    const name = field.dataset.param ?? "";
    const typed = field.value.split(";").map((each) => each.trim());
    const values = typed.filter(Boolean).map((each) => read(name, each));
    if (values.length > 1) sweep[name] = values;
    else if (values.length) params[name] = values[0];
  }
  return { params, sweep };
}

function offerHeldOut() {
  one("#held-out").hidden = !fields().some((field) => field.value.includes(";"));
}

one("#params").addEventListener("input", offerHeldOut);
code.addEventListener("input", () => {
  clearTimeout(timer);
  // A check that fails here is made again, and shown, before the script runs.
  timer = window.setTimeout(() => check().catch(() => {}), checked ? QUIET_MS : 0);
});
