/** Puts the board on the trading screen's chart. */

import { chart } from "../games/chart.js";
import { match } from "../games/match.js";
import { Board } from "./board.js";

const LATE_MS = 1000;

export const board = new Board(chart, match.live);

const isBehind = () =>
  !board.plot.isLoading &&
  board.plot.interval !== "1m" &&
  board.plot.revision < match.state.match.day;
let check = 0;

board.on("pick", (symbol) => match.quote(symbol) && match.select(symbol));
match.on("symbol", (symbol) => board.show(symbol));
match.on("snapshot", () => {
  board.marks.refresh();
  if (isBehind() || board.settings.is_live) board.plot.load();
});
// The worker may have sent a day before it knew what this page watches.
match.on("frame", () => {
  clearTimeout(check);
  check = setTimeout(() => isBehind() && board.plot.load(), LATE_MS);
});
if (match.symbol) board.show(match.symbol);
