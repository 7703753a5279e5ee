/** The ticket's buttons that choose a share of the free cash, or of the free shares. */

import { ApiError } from "../kit/api.js";
import { on } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { number, parseNumber } from "../kit/format.js";
import { preview } from "./cost.js";
import { match } from "./match.js";
import { ticket } from "./ticket.js";

const MOST_TRIES = 12;
const MOST_COSTS = 0.1; // Of an order's value.

function freeShares() {
  const sales = match.state.mine?.orders.filter(
    (each) => each.symbol === match.symbol && each.side === "sell" && each.status === "open",
  );
  const reserved =
    sales?.reduce((sum, order) => sum + order.quantity - order.filled_quantity, 0) ?? 0;
  return (match.position()?.quantity ?? 0) - reserved;
}

function sharesBeforeCosts() {
  const { limit_price, stop_price } = ticket.form;
  const typed = [limit_price, stop_price].find(
    (field) => field.checkVisibility() && parseNumber(field.value),
  );
  const each = Number(typed ? parseNumber(typed.value) : match.quote()?.close);
  return each > 0 ? Number(match.state.mine?.portfolio.free_cash) / each : 0;
}

/** @param {number} quantity */
async function isAffordable(quantity) {
  try {
    return Number((await preview(ticket.read(quantity))).free_cash_after) >= 0;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return error.code !== "insufficient_cash";
  }
}

/** Costs are the server's to work out, so this asks it, halving the doubt each time. @param {number} most */
async function mostAffordable(most) {
  let least = Math.floor(most * (1 - MOST_COSTS));
  for (let tries = 0; least < most && tries < MOST_TRIES; tries++) {
    const middle = Math.ceil((least + most) / 2);
    if (await isAffordable(middle)) least = middle;
    else most = middle - 1;
  }
  return least;
}

on("click", "[data-share]", (button) =>
  act(button, async () => {
    const [share, buying] = [Number(button.dataset.share), ticket.form.side.value === "buy"];
    let quantity = Math.floor(share * (buying ? sharesBeforeCosts() : freeShares()));
    if (buying && share === 1) quantity = await mostAffordable(quantity);
    ticket.form.quantity.value = quantity > 0 ? number(quantity) : "";
    ticket.changed();
  }),
);
