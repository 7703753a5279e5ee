/** The shelf's comparison, and the dialogs that invest and redeem. */

import { get, post, remove } from "../../kit/api.js";
import { fill, on, one, text } from "../../kit/dom.js";
import { act, toast } from "../../kit/feedback.js";
import { money } from "../../kit/format.js";
import { match } from "../match.js";
import { refresh } from "./refresh.js";
import { latestAnswer, typedNumber } from "./typed.js";

/** A dialog with one amount. It keeps what it shows, so that a refusal only adds to it. */
class AmountDialog {
  /** @type {Record<string, any>} */
  shown = {};

  /** @param {string} id @param {(amount: string | null) => Promise<any>} send @param {string} done */
  constructor(id, send, done) {
    this.dialog = /** @type {HTMLDialogElement} */ (one(`#${id}`));
    this.amount = /** @type {HTMLInputElement} */ (one("input", this.dialog));
    const submit = async () => {
      const receipt = await send(typedNumber(this.amount));
      if (!receipt) return this.amount.focus();
      this.dialog.close();
      const waits = receipt.status === "waiting";
      toast(text(waits ? "waiting" : done, { amount: money(receipt.amount) }), "success");
      refresh();
    };
    this.amount.addEventListener("input", () => this.show({ problem: null }));
    this.dialog.addEventListener("submit", (event) => {
      event.preventDefault();
      act(one(".primary", this.dialog), submit, ({ detail }) => this.show({ problem: detail }));
    });
  }

  /** @param {object} shown @param {string} amount */
  open(shown, amount) {
    this.shown = {};
    this.show(shown);
    this.amount.value = amount;
    this.dialog.showModal();
    this.amount.select();
  }

  /** @param {object} more */
  show(more) {
    fill(this.dialog, Object.assign(this.shown, more));
  }
}

const comparison = () => /** @type {HTMLFormElement} */ (one("#compare"));

/** @type {AmountDialog} */
const invest = new AmountDialog(
  "invest",
  async (amount) => amount && post(match.url("fixed-income/"), { offer: invest.shown.key, amount }),
  "invested",
);
/** @type {AmountDialog} */
const redeem = new AmountDialog(
  "redeem",
  (amount) => post(match.url(`fixed-income/${redeem.shown.id}/redeem/`), { amount }),
  "redeemed",
);

const project = latestAnswer(
  async () => {
    const amount = typedNumber(invest.amount);
    const query = {
      amount: Number(amount) >= 1 ? String(amount) : "1",
      months: comparison().months.value,
    };
    /** @type {{results: Record<string, any>[]}} */
    const { results } = await get(match.url("fixed-income/offers/"), query);
    const offer = results.find(({ key }) => key === invest.shown.key);
    const value = Number(amount) >= 1 ? offer?.projection : null;
    return { ...offer, value, uninsured: Number(value?.uninsured) > 0 };
  },
  (shown) => invest.show(shown),
);

invest.amount.addEventListener("input", project);
on("click", "[data-invest]", ({ dataset }) => {
  invest.open({ key: dataset.invest, name: dataset.name }, comparison().amount.value);
  project();
});
on("click", "[data-redeem]", (button) =>
  act(button, async () => {
    /** @type {{results: {id: number}[]}} */
    const { results } = await get(match.url("fixed-income/"));
    const holding = results.find(({ id }) => id === Number(button.dataset.redeem));
    if (holding) redeem.open(holding, "");
  }),
);
on("click", "[data-cancel-bond]", (button) =>
  act(button, () => remove(match.url(`fixed-income/orders/${button.dataset.cancelBond}/`))),
);
on("input", "#compare", () => {
  const { amount } = comparison();
  const compare = async () => Number(typedNumber(amount)) >= 1 && refresh();
  compare().catch(() => {}); // The field itself shows that it holds no number.
});
on("submit", "#compare", (_, event) => event.preventDefault());
