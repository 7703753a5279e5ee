import { ApiError, call } from "../kit/api.js";
import { fill } from "../kit/dom.js";
import { match } from "./match.js";

/** @typedef {import("./state.js").Order} Order */

const AFTER_TYPING_MS = 80;
const WHILE_PRICES_MOVE_MS = 2000;

/** What the orders would do now. It changes nothing, so it is not worth a retry. @param {unknown} orders */
export const preview = (orders) => call("POST", match.url("orders/preview/"), orders, []);

/** @param {string} amount */
const unsigned = (amount) => amount.replace("-", "");

/** @param {{orders: Order[]} & Record<string, any>} cost */
function describe({ orders, ...cost }) {
  const rests = orders.some((order) => order.status === "open");
  return {
    ...cost,
    quantity: orders[0].filled_quantity,
    price: orders.length === 1 ? orders[0].average_price : null,
    value: unsigned(cost.value),
    total: unsigned(cost.cash_change),
    receives: Number(cost.cash_change) > 0,
    reserved: Number(cost.reserved) ? cost.reserved : null,
    tax: Number(cost.tax) ? cost.tax : null,
    rests,
    only_rests: rests && orders.every((order) => !order.filled_quantity),
    cut_short: orders.some((order) => order.cancelled_because === "volume"),
  };
}

/** Keeps games/trade/cost.html filled with the server's own account of what some orders would cost. */
export class Cost {
  #asked = 0;
  #timer = 0;

  /**
   * @param {HTMLElement} element
   * @param {() => unknown} read Gives the orders, or null. It may throw an ApiError.
   */
  constructor(element, read) {
    this.element = element;
    this.read = read;
    const later = () => {
      this.#timer ||= setTimeout(() => this.#ask(), WHILE_PRICES_MOVE_MS);
    };
    match
      .on("snapshot", later)
      .on(
        "frame",
        ({ data, mine }) => (data.ticks || mine?.portfolio || mine?.balances) && later(),
      );
  }

  refresh() {
    this.#forget();
    this.element.ariaBusy = "true";
    this.#timer = setTimeout(() => this.#ask(), AFTER_TYPING_MS);
  }

  /** @param {ApiError} error */
  refuse(error) {
    this.#forget();
    this.#show({ problem: error.detail });
  }

  #forget() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    return ++this.#asked;
  }

  async #ask() {
    const turn = this.#forget();
    try {
      const orders = this.read();
      const shown = orders ? describe(await preview(orders)) : {};
      if (turn === this.#asked) this.#show(shown);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (turn === this.#asked)
        this.#show(error.code === "no_answer" ? {} : { problem: error.detail });
    }
  }

  /** @param {object} shown */
  #show(shown) {
    this.element.ariaBusy = null;
    fill(this.element, shown);
  }
}
