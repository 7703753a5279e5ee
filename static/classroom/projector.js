import { match } from "../games/match.js";
import { fill, fillRows, one, setText } from "../kit/dom.js";
import { board, countDown, headlines } from "./board.js";

const RACERS = 10;
const ARRIVALS = 60;
const LEAST_SPAN = 0.02; // So that the first day's costs do not fill the screen.

const screen = one("main");
const opened = { status: match.state.match.status, locked: board().room.locked };
const turn = document.querySelector("#turn");

/** @param {any} standing */
const lengthOf = (standing) => Number(standing.score ?? standing.return);

/** Rows keep their place in the page and slide by style, or moving them would cut the animation. */
function race() {
  const racers = match.state.ranking.slice(0, RACERS);
  const lengths = racers.map(lengthOf);
  const least = Math.min(0, ...lengths);
  const span = Math.max(LEAST_SPAN, Math.max(0, ...lengths) - least);
  fillRows(
    one("#race"),
    racers.toSorted((a, b) => a.portfolio - b.portfolio),
    (racer) => racer.portfolio,
    (row, racer) => {
      const length = lengthOf(racer);
      row.style.setProperty("--place", String(racers.indexOf(racer)));
      row.style.setProperty("--from", String((Math.min(0, length) - least) / span));
      row.style.setProperty("--length", String(Math.abs(length) / span));
      row.style.setProperty("--colour", `var(--series-${(racer.portfolio % 5) + 1})`);
    },
  );
}

match.draw((state) => {
  const { status, days, day, rules } = state.match;
  if (status === "ended" && opened.status !== "ended" && rules.blind)
    return location.assign("../reveal/");
  if (opened.locked && !board().room.locked) return location.reload(); // It has no invite.
  screen.className = `projector ${status}`;
  fill(screen, state);
  if (turn) fill(turn, board());
  Object.assign(one("progress"), { max: days, value: day });
  setText(one("#seated"), String(state.seats.length));
  setText(one("#headlines"), headlines());
  one("#question").hidden = !board().question_is_current;
  fillRows(one("#arrivals"), state.seats.slice(-ARRIVALS), (seat) => seat.id);
  race();
});
if (turn) countDown(one("#countdown"));
