import { one } from "../kit/dom.js";

/** @type {HTMLFormElement} */
const form = one("#upload");
/** @type {HTMLInputElement} */
const picker = one("[type=file]", form);
const result = one("#result");

picker.addEventListener("change", () => {
  const files = [...(picker.files ?? [])];
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  const { mostBytes, tooBig = "" } = picker.dataset;
  picker.setCustomValidity(bytes > Number(mostBytes) ? tooBig : "");
});

// What is saved must be what was previewed, so any change asks for a new preview.
form.addEventListener("change", ({ target }) => {
  if (result.contains(/** @type {Node} */ (target))) return;
  result.replaceChildren();
  if (picker.files?.length) form.requestSubmit();
});

new MutationObserver(() => {
  const name = result.querySelector("[data-field]")?.getAttribute("data-field");
  const field = name && one(`[name="${name}"]`, form);
  if (field) {
    field.closest("details")?.setAttribute("open", "");
    field.focus();
  }
  result.firstElementChild?.scrollIntoView({ block: "nearest" });
}).observe(result, { childList: true });
