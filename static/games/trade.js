/** The trading screen. */

import "./chart.js";
import "./standings.js";
import { fill, on, one } from "../kit/dom.js";
import { named } from "./market-list.js";
import { match } from "./match.js";
import { showView } from "./views.js";

const heading = one("#quote");

match.select(heading.dataset.symbol ?? "");
match.draw(() => {
  const quote = match.quote();
  fill(heading, quote ? named(quote) : { symbol: match.symbol });
});
match.on("symbol", (symbol) =>
  history.replaceState(null, "", `?${new URLSearchParams({ symbol })}`),
);

on("click", "[data-pick]", (button) => {
  match.select(button.closest("[data-key]")?.getAttribute("data-key") ?? "");
  showView("chart");
});
