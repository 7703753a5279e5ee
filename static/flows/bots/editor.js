/** A textarea with line numbers, indentation, and a mark on the line of a mistake. */

import { one, text } from "../../kit/dom.js";

/** @typedef {{message: string, line: number | null}} Mistake */

const INDENT = "    ";

export const code = /** @type {HTMLTextAreaElement} */ (one("#code"));
const gutter = one("#gutter");
let tabLeaves = false;

/** @param {string} source */
export function setCode(source) {
  code.value = source;
  code.dispatchEvent(new Event("input"));
}

/** @param {Mistake | null} mistake */
export function showMistake(mistake) {
  const note = one("#mistake");
  note.hidden = !mistake;
  note.textContent = mistake?.line ? text("at_line", mistake) : (mistake?.message ?? "");
  gutter.querySelector(".wrong")?.classList.remove("wrong");
  gutter.children[(mistake?.line ?? 0) - 1]?.classList.add("wrong");
}

function numberLines() {
  const lines = code.value.split("\n").length;
  while (gutter.children.length > lines) gutter.lastElementChild?.remove();
  while (gutter.children.length < lines) {
    const number = gutter.appendChild(document.createElement("div"));
    number.textContent = String(gutter.children.length);
  }
}

/** The only way to type that keeps the browser's undo. @param {string} typed */
const type = (typed) => document.execCommand("insertText", false, typed);
const lineStart = () => code.value.slice(0, code.selectionStart).lastIndexOf("\n") + 1;

/** @param {boolean} back */
function indent(back) {
  if (!back && code.selectionStart === code.selectionEnd) return void type(INDENT);
  const start = lineStart();
  code.selectionStart = start;
  const lines = code.value.slice(start, code.selectionEnd);
  const moved = back ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
  if (lines) type(moved);
  if (moved.includes("\n")) code.selectionStart = start;
}

function newLine() {
  const line = code.value.slice(lineStart(), code.selectionStart);
  type(`\n${line.match(/^\s*/)?.[0]}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
}

code.addEventListener("keydown", (event) => {
  const leaves = tabLeaves;
  if (event.key !== "Shift") tabLeaves = event.key === "Escape";
  if (event.key === "Tab" && !leaves) indent(event.shiftKey);
  else if (event.key !== "Enter" || event.isComposing) return;
  else if (event.ctrlKey || event.metaKey) one("#run").click();
  else newLine();
  event.preventDefault();
});
code.addEventListener("input", numberLines);
code.addEventListener("scroll", () => {
  gutter.scrollTop = code.scrollTop;
});
