/** The leaders, and this seat even if it is not among them. */

import { fillRows, one } from "../kit/dom.js";
import { match } from "./match.js";

match.draw(({ ranking, mine }) => {
  const own = mine?.standing;
  const isLeader = ranking.some((each) => each.portfolio === own?.portfolio);
  fillRows(
    one("#standings"),
    own && !isLeader ? [...ranking, own] : ranking,
    (standing) => standing.portfolio,
    (row, standing) => row.classList.toggle("mine", standing.portfolio === own?.portfolio),
  );
});
if (match.state.match.status !== "ended") match.stayWhile("lobby", "paused", "running");
