/**
 * A form or a button with `data-api="METHOD path"` calls the API. A path without a leading slash
 * lies in the page's match. `data-then` is reload, close or keep; otherwise a form is emptied.
 */

import { call } from "../kit/api.js";
import { on } from "../kit/dom.js";
import { act, toast } from "../kit/feedback.js";

const MATCH = `/api/v1${location.pathname.match(/^\/matches\/\d+\//)?.[0]}`;

/** @param {HTMLElement} control @param {unknown} body */
function send(control, body) {
  const { api = "", then, done } = control.dataset;
  const [method, path] = api.split(" ");
  return act(control, async () => {
    await call(method, path.startsWith("/") ? path : MATCH + path, body);
    if (done) toast(done, "success");
    if (then === "reload") location.reload();
    else if (then === "close") control.closest("dialog")?.close();
    else if (!then && control instanceof HTMLFormElement) control.reset();
  });
}

on("submit", "form[data-api]", (form, event) => {
  event.preventDefault();
  send(form, Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (form))));
});
on("click", "button[data-api]", (button) => send(button, JSON.parse(button.dataset.body ?? "{}")));
