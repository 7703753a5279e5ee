/** A desk's symbols with their last quotes, and how fresh those are. */

import { ApiError, call } from "../kit/api.js";
import { fill, fillRows, one, text } from "../kit/dom.js";
import { Emitter } from "../kit/emitter.js";
import { moment } from "./mark-list.js";

const OWNER_SILENT_MS = 15_000;
const DELAYED_S = 90;
const OLD_S = 300;
const WARN_AHEAD_S = 24 * 3600;

/** Emits "ready" with a symbol whose history has arrived or failed. */
export class Watchlist extends Emitter {
  /** @type {string[]} */
  symbols = [];
  selected = "";
  /** @type {Map<string, any>} */
  #quotes = new Map();
  #status = { state: "connecting", problem: "", expires_at: 0 };
  #silence = 0;

  /** @param {string} url @param {import("../kit/live.js").Live} live */
  constructor(url, live) {
    super();
    this.url = url;
    live.on("prices", ({ data }) => this.#hear(data));
    live.on("status", ({ data }) => this.#hearStatus(data));
  }

  async load() {
    try {
      const { results, status } = await call("GET", this.url, undefined, []);
      this.#hear(results);
      this.#hearStatus(status);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const warming = error.code === "warming";
      this.#hearStatus({
        state: warming ? "connecting" : "stale",
        problem: warming ? "" : error.code,
      });
    }
  }

  draw() {
    const rows = this.symbols.map((symbol) => this.#row(symbol));
    fillRows(
      one("#watchlist"),
      rows,
      (row) => row.symbol,
      (element, row) => {
        element.ariaCurrent = row.symbol === this.selected ? "true" : null;
      },
    );
    const { state, problem, expires_at: ends } = this.#status;
    const expiring = ends && ends - Date.now() / 1000 < WARN_AHEAD_S;
    fill(one("#desk"), {
      rows,
      quote: this.#row(this.selected),
      state,
      problem: problem && explain(problem),
      expiry: expiring && !problem ? text("expiry", { when: moment(ends * 1000) }) : "",
    });
  }

  /** @param {string} symbol */
  #row(symbol) {
    const quote = this.#quotes.get(symbol) ?? { symbol };
    const problem = quote.problem ? explain(quote.problem) : "";
    return { ...quote, problem, about: problem || quote.name || "", age: ageOf(quote) };
  }

  /** @param {any[]} rows */
  #hear(rows) {
    for (const row of rows) {
      const before = this.#quotes.get(row.symbol);
      this.#quotes.set(row.symbol, row);
      if (!before?.price && (row.price || row.problem !== before?.problem))
        this.emit("ready", row.symbol);
    }
    this.draw();
  }

  /** @param {any} status */
  #hearStatus(status) {
    this.#status = status;
    clearTimeout(this.#silence);
    const orphan = { state: "stale", problem: "no_owner" };
    this.#silence = setTimeout(() => this.#hearStatus(orphan), OWNER_SILENT_MS);
    this.draw();
  }
}

/** @param {string} code */
function explain(code) {
  return text(
    document.querySelector(`[data-text="feed_${code}"]`) ? `feed_${code}` : "feed_unreachable",
  );
}

/** @param {any} quote */
function ageOf({ at, delay_s }) {
  if (!at) return "";
  const late = Date.now() / 1000 - at;
  if (late > OLD_S + Math.min(delay_s, 1800))
    return text("last_trade", { when: moment(at * 1000) });
  return delay_s > DELAYED_S ? text("delayed", { minutes: Math.round(delay_s / 60) }) : "";
}
