/** What the banner and the projector both show of `extras.classroom`. */

import { match } from "../games/match.js";
import { setText, text } from "../kit/dom.js";
import { language } from "../kit/format.js";

const TICK_MS = 500;

export const board = () => match.state.extras.classroom;

export function headlines() {
  const inLanguage = (/** @type {Record<string, string>} */ each) => each[language.toLowerCase()];
  return board().headlines.map(inLanguage).join("  ·  ");
}

/** By the server's count of seconds: a phone's own clock may be wrong. @param {Element} element */
export function countDown(element) {
  let endsAt = 0;
  const paint = () => {
    const seconds = Math.max(0, Math.ceil((endsAt - Date.now()) / 1000));
    setText(element, endsAt ? text("time_left", { time: asClock(seconds) }) : "");
  };
  const hear = () => {
    const left = board().turn.seconds_left;
    endsAt = left === null ? 0 : Date.now() + 1000 * left;
    paint();
  };
  match.on("frame", hear).on("snapshot", hear);
  hear();
  setInterval(paint, TICK_MS);
}

/** @param {number} seconds */
function asClock(seconds) {
  const two = (/** @type {number} */ value) => String(Math.floor(value) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)} h ${two(seconds / 60)} min`;
}
