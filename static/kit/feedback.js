import { ApiError } from "./api.js";
import { one } from "./dom.js";

const MAX_TOASTS = 3;
const TOAST_MS = { info: 4000, success: 4000, warning: 8000, error: 8000 };

/** @param {string} message @param {keyof typeof TOAST_MS} [tone] */
export function toast(message, tone = "info") {
  const shelf = one("#toasts");
  const element = document.createElement("p");
  element.className = `toast ${tone}`;
  element.textContent = message;
  shelf.append(element);
  if (shelf.children.length > MAX_TOASTS) shelf.firstElementChild?.remove();
  setTimeout(() => element.remove(), TOAST_MS[tone]);
}

/** @param {string} question @returns {Promise<boolean>} */
export function confirmed(question) {
  const dialog = /** @type {HTMLDialogElement} */ (one("#confirm"));
  one("#confirm-question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/**
 * Runs a control's job, ignoring further presses until it is done, and shows the API's refusal.
 * The control is not disabled, which would take the keyboard's focus away.
 * @param {Element} control
 * @param {() => Promise<unknown>} job
 * @param {(error: ApiError) => void} [refused]
 */
export async function act(control, job, refused = (error) => toast(error.detail, "error")) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await job();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    refused(error);
  } finally {
    control.ariaBusy = null;
  }
}
