/** A phone shows one part of the trading screen at a time. A wide screen shows them all. */

import { all, on, one } from "../kit/dom.js";

const floor = one("#floor");

/** @param {string} view */
export function showView(view) {
  floor.dataset.view = view;
  const tab = view === "ticket" ? "chart" : view;
  for (const button of all(".views button"))
    button.ariaCurrent = button.dataset.show === tab ? "true" : null;
}

on("click", "[data-show]", (button) => showView(button.dataset.show ?? "chart"));
