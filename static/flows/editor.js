/** Line numbers, kept indentation, and jumps from a mistake or a box to its line. */

import { all, on, one } from "../kit/dom.js";

/** @type {HTMLTextAreaElement} */
const source = one("#source");
/** @type {HTMLFormElement} */
const form = one("#document");
const gutter = one("#gutter");
let isSaving = false;

function numberLines() {
  const wrong = new Set(all(".flow-mistake").map((each) => Number(each.dataset.line)));
  const numbers = source.value.split("\n").map((_, index) => {
    const number = document.createElement(wrong.has(index + 1) ? "mark" : "span");
    number.textContent = String(index + 1);
    return number;
  });
  gutter.replaceChildren(...numbers);
  gutter.scrollTop = source.scrollTop;
}

/** @param {number} line */
function select(line) {
  const lines = source.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  source.focus();
  source.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  source.scrollTop = (line - 4) * Number.parseFloat(getComputedStyle(source).lineHeight);
}

function breakLine() {
  const line = source.value.slice(0, source.selectionStart).split("\n").at(-1) ?? "";
  const depth = (line.match(/^ *(- )?/)?.[0].length ?? 0) + (/(:|: \|)$/.test(line) ? 2 : 0);
  // Unlike a change of its value, this can be undone.
  document.execCommand("insertText", false, `\n${" ".repeat(depth)}`);
}

source.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) breakLine();
  else if (event.key === "s" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  else return;
  event.preventDefault();
});
source.addEventListener("input", numberLines);
source.addEventListener("scroll", () => {
  gutter.scrollTop = source.scrollTop;
});
form.addEventListener("submit", () => {
  isSaving = true;
});
addEventListener("beforeunload", (event) => {
  if (!isSaving && source.value !== source.defaultValue) event.preventDefault();
});
on("click", "[data-line]", (element) => select(Number(element.dataset.line)));
new MutationObserver(numberLines).observe(one("#verdict"), { childList: true });
numberLines();
