import { match } from "../match.js";

const AT_MOST_EVERY_MS = 1000;

/** Runs the job after prices or the portfolio change: at once, then at most once a second. @param {() => unknown} job */
export function whenMoneyMoves(job) {
  let [resting, owed] = [false, false];
  const run = () => {
    owed = resting;
    if (resting) return;
    resting = true;
    job();
    setTimeout(() => {
      resting = false;
      if (owed) run();
    }, AT_MOST_EVERY_MS);
  };
  match
    .on("snapshot", run)
    .on("frame", ({ data, mine }) => (data.ticks || mine?.portfolio || mine?.balances) && run());
}
