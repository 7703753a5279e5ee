import { setText } from "../../kit/dom.js";
import { day } from "../../kit/format.js";

/** @param {Element} element @param {{date: string, kind: string, text: string}[]} lines */
export function showLog(element, lines) {
  const marked = lines.map(
    ({ date, kind, text }) => `${day(date)} ${kind === "print" ? " " : "✗"} ${text}`,
  );
  setText(element, marked.join("\n"));
}
