import { call } from "../kit/api.js";
import { one } from "../kit/dom.js";
import { act } from "../kit/feedback.js";

/** @type {HTMLInputElement} */
const box = one("#flows-call-out");
let allowed = box.checked;

box.addEventListener("change", async () => {
  await act(box, async () => {
    const reply = await call("PUT", box.dataset.url ?? "", { outbound_http: box.checked });
    allowed = reply.outbound_http;
  });
  box.checked = allowed;
});
