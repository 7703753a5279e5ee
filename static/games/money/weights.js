/** Two lists of weights: one to rebalance to now, and one for each month's contribution. */

import { call, post } from "../../kit/api.js";
import { all, fill, fillRows, one, pageData, text } from "../../kit/dom.js";
import { act, toast } from "../../kit/feedback.js";
import { language } from "../../kit/format.js";
import { match } from "../match.js";
import { whenMoneyMoves } from "./changes.js";
import { latestAnswer, typedNumber } from "./typed.js";

const { current, plan } = pageData("weights");

class Editor {
  /** @type {object} */
  shown = {};

  /** @param {HTMLFormElement} form @param {Record<string, string>} weights @param {boolean} takesOffers */
  constructor(form, weights, takesOffers) {
    this.form = form;
    this.takesOffers = takesOffers;
    for (const [name, percent] of Object.entries(weights)) this.add(name, percent);
    form.addEventListener("click", ({ target }) => {
      const button = target instanceof Element ? target.closest("button") : null;
      if (button?.hasAttribute("data-add-weight")) one("select", this.add()).focus();
      else if (button?.hasAttribute("data-drop-weight")) button.closest("li")?.remove();
      else return;
      form.dispatchEvent(new Event("input"));
    });
  }

  /** @param {string} [name] @param {string} [percent] */
  add(name, percent) {
    const source = /** @type {HTMLTemplateElement} */ (one("#blank-weight"));
    const row = document.importNode(one("li", source.content), true);
    if (!this.takesOffers) one("[data-offers]", row).remove();
    const [select, input] = Editor.fields(row);
    const taken = all("li", this.form).map((each) => Editor.fields(each)[0].value);
    const names = [...select.options].map((option) => option.value);
    select.value = name ?? names.find((each) => !taken.includes(each)) ?? names[0];
    input.value = percent ? Number(percent).toLocaleString(language) : "";
    one(".weights", this.form).append(row);
    return row;
  }

  /** @param {Element} row @returns {[HTMLSelectElement, HTMLInputElement]} */
  static fields(row) {
    return [one("select", row), one("input", row)];
  }

  /** Percents, as the API takes them. A name listed twice adds up. */
  read() {
    /** @type {Record<string, Record<string, string>>} */
    const parts = { shares: {}, offers: {} };
    let rest = 100;
    for (const [select, input] of all("li", this.form).map(Editor.fields)) {
      const percent = Number(typedNumber(input));
      if (!select.value || !percent) continue;
      const part = parts[select.selectedOptions[0].closest("[data-offers]") ? "offers" : "shares"];
      part[select.value] = (Number(part[select.value] ?? 0) + percent).toFixed(2);
      rest -= percent;
    }
    return {
      shares: parts.shares,
      offers: parts.offers,
      reason: this.form.reason?.value ?? "",
      rest: rest / 100,
    };
  }

  /** @param {Record<string, any>} shown */
  show(shown) {
    this.shown = shown;
    fill(this.form, shown);
    for (const list of all("[data-rows]", this.form))
      fillRows(list, /** @type {{id: number}[]} */ (shown.orders ?? []), (order) => order.id);
  }

  /** @param {() => Promise<object>} describe @param {() => Promise<string>} send Gives what to say. */
  start(describe, send) {
    const update = latestAnswer(describe, (shown) => this.show(shown));
    this.form.addEventListener("input", update);
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      act(
        one(".primary", this.form),
        async () => toast(await send(), "success"),
        ({ detail }) => this.show({ ...this.shown, problem: detail }),
      );
    });
    update();
    return update;
  }
}

const targets = new Editor(one("#rebalance"), current, false);
const wanted = () => {
  const { shares, reason } = targets.read();
  return { weights: shares, reason };
};
const preview = targets.start(
  async () => ({
    rest: targets.read().rest,
    ...(await call("POST", match.url("rebalance/preview/"), wanted(), [])),
  }),
  async () => {
    const { results } = await post(match.url("rebalance/"), wanted());
    return text("rebalanced", { count: results.length });
  },
);
whenMoneyMoves(preview);

for (const form of /** @type {HTMLFormElement[]} */ (all("#plan"))) {
  const editor = new Editor(form, plan, true);
  editor.start(
    async () => editor.read(),
    async () => {
      const { shares, offers, reason } = editor.read();
      await post(match.url("plan/"), { shares, offers, reason });
      return text("plan_saved");
    },
  );
}
