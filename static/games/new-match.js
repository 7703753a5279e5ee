/** Offers only the dates that the chosen market can be played on. */

import { on, one } from "../kit/dom.js";
import { language } from "../kit/format.js";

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

/** A date field follows the browser's language, which may not be the page's. */
function spellDates() {
  const [start, end] = [form.start.valueAsDate, form.end.valueAsDate];
  const format = new Intl.DateTimeFormat(language, { dateStyle: "long", timeZone: "UTC" });
  one("#period").textContent =
    start && end ? `${format.format(start)} – ${format.format(end)}` : "";
}

limitDates(false);
spellDates();
on("change", '[name="market"]', () => limitDates(true));
form.addEventListener("input", spellDates);
document.addEventListener("change", spellDates);
