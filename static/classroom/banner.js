/** The strip under the date on every page of a match: turn, announcement, question, headlines. */

import "./forms.js";
import { match } from "../games/match.js";
import { post } from "../kit/api.js";
import { fill, on, one, setText, text } from "../kit/dom.js";
import { act, toast } from "../kit/feedback.js";
import { board, countDown, headlines } from "./board.js";

const banner = one("#banner");
const part = (/** @type {string} */ selector) =>
  /** @type {HTMLElement | null} */ (banner.querySelector(selector));
let answered = Number(banner.dataset.answered);
let answering = 0; // A new question may come while the last is being answered.

function isReady() {
  const { seats, seat } = match.state;
  const own = /** @type {any} */ (seats.find((each) => each.id === seat?.id));
  return board().turn.number > 0 && own?.ready_turn === board().turn.number;
}

match.draw(({ seat, match: { status } }) => {
  const [question, news, ready] = ["#question", "#headlines", "#ready"].map(part);
  fill(banner, board());
  if (question)
    question.hidden = seat ? answered >= board().question_id : !board().question_is_current;
  if (news) {
    news.hidden = status === "lobby";
    setText(one("p", news), headlines());
  }
  if (ready) ready.ariaPressed = String(isReady());
});

const countdown = part("#countdown");
if (countdown) countDown(countdown);

on("click", "#ready", (button) =>
  act(button, () =>
    post(match.url("turn/ready/"), { turn: board().turn.number, ready: !isReady() }),
  ),
);
on("click", "#close-turn", (button) =>
  act(button, () => post(match.url("turn/close/"), { turn: board().turn.number })),
);
on("click", "#hold-turn", (button) =>
  act(button, () => post(match.url("turn/hold/"), { held: !board().turn.held })),
);

on("click", '[data-open="answer-dialog"]', () => {
  answering = board().question_id;
  setText(one("#answer-label"), board().question);
});
on("submit", "#answer-dialog form", (element, event) => {
  const form = /** @type {HTMLFormElement} */ (element);
  event.preventDefault();
  act(form, async () => {
    await post(match.url(`questions/${answering}/answers/`), { text: form.text.value });
    answered = answering;
    one("#question").hidden = answered >= board().question_id;
    form.reset();
    form.closest("dialog")?.close();
    toast(text("answered"), "success");
  });
});

// The seat has another portfolio now, and its socket is about to be closed.
match.live.on("moved", () => location.reload());
