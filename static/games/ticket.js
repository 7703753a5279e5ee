import { ApiError, post } from "../kit/api.js";
import { fill, on, one, setText, show, text } from "../kit/dom.js";
import { Emitter } from "../kit/emitter.js";
import { act } from "../kit/feedback.js";
import { parseNumber, shortPrice } from "../kit/format.js";
import { Cost } from "./cost.js";
import { match } from "./match.js";
import { tellOutcome } from "./outcomes.js";
import { showView } from "./views.js";

/** @typedef {Record<string, any>} Draft The body of a new order. */

const PRICES = {
  limit_price: ["limit", "stop_limit", "oco"],
  stop_price: ["stop", "stop_limit", "oco"],
};

/** @param {string} detail */
export const mistake = (detail) => new ApiError(400, { code: "invalid", detail });

/** The order form. Emits "placed" with the API's reply. */
class Ticket extends Emitter {
  form = /** @type {HTMLFormElement} */ (one("#ticket"));
  cost = new Cost(one("#cost"), () => this.read());
  /** @type {((draft: Draft) => Draft)[]} Each may change the draft, and may throw a `mistake`. */
  extensions = [];

  /** The order as typed, or null while something is still to be typed. Throws on a mistake. */
  read(quantity = this.#quantity()) {
    const { side, type, reason } = this.form;
    /** @type {Draft} */
    let draft = {
      symbol: match.symbol,
      side: side.value,
      type: type.value,
      quantity,
      reason: reason.value,
    };
    for (const [name, types] of Object.entries(PRICES)) {
      if (types.includes(draft.type)) draft[name] = this.number(name);
    }
    for (const extend of this.extensions) draft = extend(draft);
    return Object.values(draft).includes(null) ? null : draft;
  }

  /** A field's decimal string, or null if it is empty. @param {string} name */
  number(name) {
    const field = this.form[name];
    const parsed = parseNumber(field.value);
    field.ariaInvalid = field.value.trim() && parsed === null ? "true" : null;
    if (field.ariaInvalid) throw mistake(text("not_a_number"));
    return parsed;
  }

  #quantity() {
    const field = this.form.quantity;
    const quantity = field.value.trim() ? Number(parseNumber(field.value)) : null;
    field.ariaInvalid =
      quantity === null || (Number.isInteger(quantity) && quantity > 0) ? null : "true";
    if (field.ariaInvalid) throw mistake(text("whole_quantity"));
    return quantity;
  }

  /**
   * Hands the order to a button's job and clears the form, or goes to what is missing.
   * @param {Element} button
   * @param {(draft: Draft) => Promise<unknown>} job
   */
  submit(button, job) {
    const run = async () => {
      const draft = this.read();
      if (!draft) return this.#firstEmptyField()?.focus();
      const typed = this.form.quantity.value;
      await job(draft);
      // They may have begun the next order while this one was on its way.
      if (this.form.quantity.value === typed)
        this.form.quantity.value = this.form.reason.value = "";
      this.cost.refresh();
    };
    return act(button, run, (error) => this.cost.refuse(error));
  }

  #firstEmptyField() {
    return [...this.form.querySelectorAll("input")].find(
      (field) => !field.value && field.checkVisibility(),
    );
  }

  paint() {
    const [send, side] = [one("#send"), this.form.side.value];
    fill(this.form, { type: this.form.type.value });
    setText(send, text(`send_${side}`, { symbol: match.symbol }));
    send.classList.toggle("buy", side === "buy");
    send.classList.toggle("sell", side === "sell");
    show(one("#held"), match.position()?.quantity ?? 0, "number");
    const now = text("price_now", { price: shortPrice(match.quote()?.close) });
    for (const name in PRICES) this.form[name].placeholder = now;
  }

  changed() {
    this.paint();
    this.cost.refresh();
  }
}

export const ticket = new Ticket();

match.draw(() => ticket.paint());
match.on("symbol", () => {
  for (const name in PRICES) ticket.form[name].value = "";
  ticket.changed();
});
ticket.changed(); // They may have typed before this script arrived.
ticket.form.addEventListener("input", () => ticket.changed());
ticket.form.addEventListener("submit", (event) => {
  event.preventDefault();
  ticket.submit(one("#send"), async (draft) => {
    const placed = await post(match.url("orders/"), draft);
    for (const order of placed.results ?? [placed]) tellOutcome(order);
    ticket.emit("placed", placed);
    showView("chart");
  });
});

on("click", "[data-trade]", (button) => {
  ticket.form.side.value = button.dataset.trade;
  showView("ticket");
  ticket.changed();
  // On a phone the keyboard would cover the buttons that choose a size.
  if (matchMedia("(pointer: fine)").matches) ticket.form.quantity.select();
});
