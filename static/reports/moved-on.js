/** A report is of one day. When the match leaves that day, this offers the newer one. */

import { match } from "../games/match.js";
import { one } from "../kit/dom.js";

const link = one("#moved-on");
match.draw((state) => {
  link.hidden = state.match.today === link.dataset.until;
});
