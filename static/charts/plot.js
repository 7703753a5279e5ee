/** One symbol's columns: loaded whole, and then changed only at their end by frames. */

import { ApiError, call } from "../kit/api.js";
import { Emitter } from "../kit/emitter.js";

const MAX_WAITING = 100;

/** Emits "reset" with all the rows, "rows" with the first that changed, and "problem". */
export class Plot extends Emitter {
  symbol = "";
  interval = "1d";
  revision = -1;
  /** @type {Record<string, number[]>} */
  columns = {};
  /** @type {number[]} */
  days = [];
  /** @type {Record<string, number | null>} */
  averages = {};
  closedDays = 0;
  isReady = false;
  #epoch = "";
  #loads = 0;
  /** @type {any[] | null} What frames bring during a load. */
  #waiting = null;

  /** @param {string} url */
  constructor(url) {
    super();
    this.url = url;
  }

  get isLoading() {
    return this.#waiting !== null;
  }

  async load(symbol = this.symbol, interval = this.interval) {
    const turn = ++this.#loads;
    this.isReady &&= symbol === this.symbol && interval === this.interval;
    [this.symbol, this.interval, this.#waiting] = [symbol, interval, []];
    const query = new URLSearchParams({ symbol, interval });
    const whole = await call("GET", `${this.url}?${query}`, undefined, []).catch((error) => error);
    if (turn !== this.#loads) return;
    const waiting = this.#waiting;
    this.#waiting = null;
    if (whole instanceof Error) {
      if (!(whole instanceof ApiError)) throw whole;
      if (!this.isReady) this.emit("problem", whole.detail);
      return;
    }
    [this.#epoch, this.columns, this.days, this.isReady] = [whole.epoch, whole.columns, [], true];
    this.#note(whole);
    this.emit("reset");
    for (const part of waiting) if (part.epoch === this.#epoch) this.apply(part);
  }

  /** @param {any} part */
  apply(part) {
    if (part.symbol !== this.symbol || part.interval !== this.interval) return;
    if (this.#waiting) this.#waiting = [...this.#waiting.slice(-MAX_WAITING), part];
    else if (!this.isReady || part.epoch !== this.#epoch || this.#misses(part)) this.load();
    else if (part.revision >= this.revision) {
      const last = this.columns.time.length - 1;
      for (const [name, values] of Object.entries(part.columns))
        replaceFrom(this.columns[name], part.start, values);
      this.#note(part);
      this.emit("rows", Math.max(0, last));
    }
  }

  /** @param {any} part */
  #misses(part) {
    // Our last row may not have been final, so a part must begin with it or before.
    return (
      part.start >= Math.max(1, this.columns.time.length) || part.days?.start > this.days.length
    );
  }

  /** @param {any} part */
  #note(part) {
    [this.revision, this.averages, this.closedDays] = [
      part.revision,
      part.averages,
      part.closed_days,
    ];
    if (part.days) replaceFrom(this.days, part.days.start, part.days.time);
    else this.days = this.columns.time;
  }
}

/** @param {number[]} list @param {number} start @param {number[]} values */
function replaceFrom(list, start, values) {
  list.length = start;
  for (const value of values) list.push(value);
}
