/** Offers only the dates that the chosen market can be played on. */

import { on, one } from "../kit/dom.js";

const form = /** @type {HTMLFormElement} */ (one("#new-match"));

/** @param {boolean} suggest */
function limitDates(suggest) {
  const chosen = form.querySelector('[name="market"]:checked');
  if (!(chosen instanceof HTMLElement)) return;
  const { first = "", last = "", start, end } = chosen.dataset;
  for (const field of [form.start, form.end]) Object.assign(field, { min: first, max: last });
  if (suggest && !(form.start.validity.valid && form.end.validity.valid)) {
    form.start.value = start;
    form.end.value = end;
  }
}

limitDates(false);
on("change", '[name="market"]', () => limitDates(true));
