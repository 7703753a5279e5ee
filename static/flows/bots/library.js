/** Choosing, saving and deleting strategies. */

import { call, post, remove } from "../../kit/api.js";
import { one, pageData, text } from "../../kit/dom.js";
import { act, confirmed, toast } from "../../kit/feedback.js";
import { code, setCode } from "./editor.js";

/** @typedef {{id: number | string, name: string, code: string, about: string}} Strategy */

const FIRST = "ma_cross";

/** @type {{api: string, library: Strategy[]}} */
const { api, library } = pageData("workshop-data");
const chooser = /** @type {HTMLSelectElement} */ (one("#library"));
export const name = /** @type {HTMLInputElement} */ (one("#strategy-name"));
let current = library[0];

/** @param {Strategy} strategy */
const isOwn = (strategy) => typeof strategy.id === "number";
const isEdited = () => code.value !== current.code;
const mayDiscard = async () => !isEdited() || (await confirmed(text("discard_edits")));

/** @param {Strategy} strategy */
function select(strategy) {
  current = strategy;
  const options = (own = true) =>
    library
      .filter((each) => isOwn(each) === own)
      .map((each) => new Option(each.name, `${each.id}`));
  one("#own").replaceChildren(...options());
  one("#own").hidden = !library.some(isOwn);
  one("#built-in").replaceChildren(...options(false));
  chooser.value = String(strategy.id);
  name.value = strategy.name;
  one("#about").textContent = strategy.about;
  one("#about").hidden = !strategy.about;
  one("#forget").hidden = !isOwn(strategy);
  if (isEdited()) setCode(strategy.code);
}

export function openTheFirst() {
  select(library.find((each) => isOwn(each) || each.id === FIRST) ?? current);
}

/** Puts other code in the editor, unless that would lose edits. @param {{name: string, code: string}} other */
export async function reopen(other) {
  if (other.code !== code.value && !(await mayDiscard())) return;
  const known = library.find((each) => each.code === other.code);
  if (known) select(known);
  name.value = other.name;
  setCode(other.code);
  code.focus();
}

/** A new name, or a built-in strategy, makes a copy. */
async function save() {
  const body = { name: name.value.trim(), code: code.value };
  const replaces = isOwn(current) && body.name === current.name;
  const saved = replaces
    ? await call("PUT", `${api}strategies/${current.id}/`, body)
    : await post(`${api}strategies/`, body);
  library.splice(replaces ? library.indexOf(current) : 0, replaces ? 1 : 0, saved);
  const typed = code.value;
  select(saved);
  if (typed !== code.value) setCode(typed);
  toast(text("strategy_saved"), "success");
}

async function forget() {
  if (!(await confirmed(text("delete_strategy")))) return;
  await remove(`${api}strategies/${current.id}/`);
  library.splice(library.indexOf(current), 1);
  openTheFirst();
}

chooser.addEventListener("change", async () => {
  const wanted = library.find((each) => String(each.id) === chooser.value);
  if (wanted && (await mayDiscard())) select(wanted);
  else chooser.value = String(current.id);
});
one("#save").addEventListener("click", () => act(one("#save"), save));
one("#forget").addEventListener("click", () => act(one("#forget"), forget));
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
