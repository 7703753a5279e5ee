import "../kit/shortcuts.js";
import { fill, one } from "../kit/dom.js";
import { match } from "./match.js";

const tape = one("#tape");

match.draw((state) => {
  fill(tape, state);
  Object.assign(one("progress", tape), { max: state.match.days, value: state.match.day });
});
