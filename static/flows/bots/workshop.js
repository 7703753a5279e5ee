/** The editor's page: from the form to a backtest. */

import { post } from "../../kit/api.js";
import { all, on, one, pageData } from "../../kit/dom.js";
import { act } from "../../kit/feedback.js";
import { code } from "./editor.js";
import { name, openTheFirst } from "./library.js";
import { check, chosenValues, numberIn } from "./params.js";
import { shown, watch } from "./result.js";

const { api } = pageData("workshop-data");
const form = /** @type {HTMLFormElement} */ (one("#backtest"));
const market = /** @type {HTMLSelectElement | null} */ (document.querySelector("#market"));

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (one(`[name="${id}"]`, form));

/** Runs a button's job, and shows a refusal beside it. @param {Element} button @param {() => Promise<unknown>} job */
export function attempt(button, job) {
  const note = one("#refused");
  note.hidden = true;
  return act(button, job, (error) => {
    [note.hidden, note.textContent] = [false, error.fields?.code?.[0] ?? error.detail];
  });
}

export async function chosenScript() {
  await check();
  return { code: code.value, name: name.value.trim() || undefined, ...chosenValues() };
}

function ground() {
  if (!market) return {};
  const money = (id = "") =>
    numberIn(field(id).value || "0", field(id).labels?.[0].textContent ?? "");
  return {
    market: market.value,
    cash: money("cash"),
    monthly_contribution: money("contribution"),
    rules: { costs: field("costs").checked, taxes: field("taxes").checked },
  };
}

/** @param {object} body */
const begin = async (body) => watch(await post(`${api}backtests/`, { ...ground(), ...body }));

function suggestThePeriod() {
  const { start = "", end = "" } = market?.selectedOptions[0].dataset ?? {};
  [field("start").value, field("end").value] = [start, end];
  for (const note of all("[data-market]")) note.hidden = note.dataset.market !== market?.value;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const days = ["start", "end", "held_out_from"].map((id) => [id, field(id).value || undefined]);
  attempt(one("#run"), async () =>
    begin({ ...(await chosenScript()), ...Object.fromEntries(days) }),
  );
});
on("click", "[data-try]", (button) => {
  const { code, name, start, end, params, variants } = shown;
  const tried = variants[Number(button.closest("tr")?.dataset.key)].params;
  act(button, () => begin({ code, name, start, end, params: { ...params, ...tried } }));
});
market?.addEventListener("change", suggestThePeriod);
openTheFirst();
