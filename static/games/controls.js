/** The host's buttons. */

import { post } from "../kit/api.js";
import { on, one, text } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { language } from "../kit/format.js";
import { match } from "./match.js";

const speed = /** @type {HTMLSelectElement} */ (one("#speed"));
const isRunning = () => match.state.match.status === "running";

/** @param {number | string} days */
const setSpeed = (days) => post(match.url("speed/"), { days_per_second: Number(days) });

on("click", "#start", (button) => act(button, () => post(match.url("start/"))));
on("click", "#stop", (button) => act(button, () => post(match.url("stop/"))));
on("click", "#play", (button) => act(button, () => setSpeed(isRunning() ? 0 : speed.value)));
on("click", "[data-step]", (button) =>
  act(button, () => post(match.url("step/"), { days: Number(button.dataset.step) })),
);
on("change", "#speed", () =>
  act(speed, async () => {
    // A choice that is made while the last one is on its way must not be lost.
    for (let sent = ""; isRunning() && sent !== speed.value; await setSpeed(sent))
      sent = speed.value;
  }),
);

// Another tab or a command may change the speed. A choice made here while paused is left alone.
let knownSpeed = match.state.match.speed;
match.on("change", () => {
  if (match.state.match.speed === knownSpeed || speed.ariaBusy) return;
  knownSpeed = match.state.match.speed;
  if (![...speed.options].some((option) => Number(option.value) === knownSpeed)) {
    speed.add(
      new Option(
        text("days_per_second", { days: knownSpeed.toLocaleString(language) }),
        String(knownSpeed),
      ),
    );
  }
  speed.value = String(knownSpeed);
});
