/** `data-shortcut="b"` presses its button, or goes to its field, when that key is typed outside a field. */

import { all } from "./dom.js";

const FIELDS = 'input:not([type="radio"], [type="checkbox"]), textarea, select';

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.defaultPrevented || event.repeat) return;
  if (!(target instanceof HTMLElement) || target.closest("dialog")) return;
  if (target.matches(FIELDS)) {
    if (event.key === "Escape") target.blur();
    return;
  }
  const control = all("[data-shortcut]").find(
    (each) => each.dataset.shortcut === event.key.toLowerCase(),
  );
  if (!control || control.closest("[hidden]")) return;
  event.preventDefault();
  control.click();
  if (control instanceof HTMLInputElement) control.select();
});
