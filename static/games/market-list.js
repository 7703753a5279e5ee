import { all, fillRows, one, pageData } from "../kit/dom.js";
import { match } from "./match.js";
import { showView } from "./views.js";

/** @typedef {import("./state.js").Quote} Quote */

const list = one("#quotes");
const search = /** @type {HTMLInputElement} */ (one("#search"));
const sort = /** @type {HTMLSelectElement} */ (one("#sort"));
const sectors = pageData("sectors");

/** @type {Record<string, (quote: Quote) => number>} */
const ORDERS = {
  symbol: () => 0,
  rises: (quote) => -(quote.change ?? 0),
  falls: (quote) => quote.change ?? 0,
  traded: (quote) => (quote.kind === "index" ? 0 : -quote.volume * Number(quote.close)),
};

/** A blind match has no names, so the sector stands in. @param {Quote} quote */
export const named = (quote) =>
  quote.name || !quote.sector ? quote : { ...quote, name: sectors[quote.sector] };

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Symbols that begin with what was typed come first, so that Enter picks the one meant. */
function found() {
  const typed = plain(search.value).trim();
  const weigh = ORDERS[sort.value];
  const quotes = match.state.quotes.toSorted((a, b) => weigh(a) - weigh(b));
  if (!typed) return quotes;
  const begins = (/** @type {Quote} */ quote) => Number(plain(quote.symbol).startsWith(typed));
  return quotes
    .filter(({ symbol, name, sector }) => {
      const about = plain(`${symbol} ${name} ${sectors[sector] ?? ""}`);
      return typed.split(/\s+/).every((word) => about.includes(word));
    })
    .sort((a, b) => begins(b) - begins(a));
}

function paint() {
  const quotes = found().map(named);
  const held = new Set(match.state.mine?.portfolio.positions.map((position) => position.symbol));
  const tabStop = quotes.find((quote) => quote.symbol === match.symbol) ?? quotes[0];
  fillRows(
    list,
    quotes,
    (quote) => quote.symbol,
    (row, quote) => {
      const button = /** @type {HTMLElement} */ (row.firstElementChild);
      button.ariaCurrent = quote.symbol === match.symbol ? "true" : null;
      button.tabIndex = quote === tabStop ? 0 : -1;
      button.classList.toggle("held", held.has(quote.symbol));
    },
  );
  one("#no-quotes").hidden = quotes.length > 0;
}

/** @param {HTMLElement | undefined} button */
function goTo(button) {
  button?.focus();
  if (button) match.select(button.parentElement?.dataset.key ?? "");
}

match.draw(paint);
search.addEventListener("input", paint);
list.addEventListener("click", () => {
  search.value = "";
  // After the click has reached whoever selects the symbol.
  requestAnimationFrame(() => {
    paint();
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  });
});
search.addEventListener("click", () => showView("market"));
sort.addEventListener("change", paint);
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  const [first] = all("button", list);
  goTo(first);
  if (event.key === "Enter") first?.click();
});
list.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = all("button", list);
  const next = buttons.indexOf(/** @type {HTMLElement} */ (event.target)) + step;
  if (next < 0) search.focus();
  else goTo(buttons[next]);
});
