/** What works on every page by markup alone: see docs/interface.md. */

import "htmx.org";
import "./tabs.js";
import { writeHeaders } from "./api.js";
import { all, on, one, text } from "./dom.js";
import { confirmed, toast } from "./feedback.js";

const NAMES_SHOWN = 4;
const YEAR_S = 365 * 24 * 3600;

on("change", "#theme input", (input) => {
  const theme = /** @type {HTMLInputElement} */ (input).value;
  document.documentElement.dataset.theme = theme;
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore is missing over plain HTTP.
  document.cookie = `theme=${theme}; path=/; max-age=${YEAR_S}; samesite=lax`;
  dispatchEvent(new Event("theme"));
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
  dispatchEvent(new Event("theme")),
);

on("click", "[data-open]", (button) => {
  /** @type {HTMLDialogElement} */ (one(`#${button.dataset.open}`)).showModal();
});
on("click", "[data-close]", (button) => button.closest("dialog")?.close());
on("click", "[data-print]", () => print());

on("change", ".drop", (zone) => {
  /** @type {HTMLInputElement} */
  const picker = one("input", zone);
  const names = [...(picker.files ?? [])].map((file) => file.name);
  const more = names.length > NAMES_SHOWN ? ` +${names.length - NAMES_SHOWN}` : "";
  one("output", zone).textContent = names.slice(0, NAMES_SHOWN).join(", ") + more;
});

on("click", "[data-copy]", (button) => {
  const field = /** @type {HTMLInputElement} */ (one(`#${button.dataset.copy}`));
  field.select();
  // navigator.clipboard is missing over plain HTTP, which is how a school's network reaches us.
  if (document.execCommand("copy")) toast(text("copied"), "success");
});

/** @type {HTMLElement | null} */
let agreed = null;
document.addEventListener(
  "click",
  async (event) => {
    const button = event.target instanceof Element && event.target.closest("[data-confirm]");
    if (!(button instanceof HTMLElement) || button === agreed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!(await confirmed(button.dataset.confirm ?? ""))) return;
    agreed = button;
    button.click();
    agreed = null;
  },
  { capture: true },
);

/** @param {Event} event */
function closeMenus(event) {
  const escaped = event instanceof KeyboardEvent && event.key === "Escape";
  for (const menu of all("details.menu[open]")) {
    const inside = event.composedPath().includes(menu);
    if (escaped || !inside) menu.removeAttribute("open");
    if (escaped && inside) one("summary", menu).focus();
  }
}
document.addEventListener("click", closeMenus);
document.addEventListener("keyup", closeMenus);

document.addEventListener("htmx:config:request", (event) => {
  const { request } = /** @type {CustomEvent} */ (event).detail.ctx;
  if (request.method !== "GET") Object.assign(request.headers, writeHeaders());
});
