/** The ticket's advanced fields: an amount, an expiry date, a bracket and a trailing distance. */

import { fill, one } from "../../kit/dom.js";
import { match } from "../match.js";
import { ticket } from "../ticket.js";

const { form } = ticket;
const BRACKET = ["take_profit_price", "stop_loss_price"];
const rests = () => form.type.value !== "market";
const opens = () => !["oco", "trailing_stop"].includes(form.type.value);

ticket.extensions.push((draft) => {
  const amount = draft.quantity === null && ticket.number("amount");
  if (amount) {
    delete draft.quantity;
    draft.amount = amount;
  } else if (draft.quantity !== null) form.amount.value = "";
  if (draft.type === "trailing_stop") draft.trail_percent = ticket.number("trail_percent");
  if (rests() && form.expires_on.value) draft.expires_on = form.expires_on.value;
  for (const name of opens() ? BRACKET : []) {
    if (ticket.number(name)) draft[name] = ticket.number(name);
  }
  return draft;
});

function paint() {
  const bracket = opens() && BRACKET.some((name) => form[name].value);
  fill(one("#advanced"), { rests: rests(), opens: opens(), bracket });
  form.expires_on.min = match.state.match.today;
}

/** @param {string[]} names */
function clear(...names) {
  for (const name of names) form[name].value = "";
  paint();
  ticket.changed();
}

form.amount.addEventListener("input", () => clear("quantity"));
form.addEventListener("input", paint);
match.on("symbol", () => clear(...BRACKET));
ticket.on("placed", () => clear("amount", "expires_on", ...BRACKET));
paint();
