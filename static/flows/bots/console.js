/** The host's card in the lobby. */

import { match } from "../../games/match.js";
import { call, post } from "../../kit/api.js";
import { on, one, text } from "../../kit/dom.js";
import { act, toast } from "../../kit/feedback.js";
import { parseNumber } from "../../kit/format.js";
import { showBots } from "./roster.js";

const form = /** @type {HTMLFormElement} */ (one("#bot-options"));

async function saveOptions() {
  const options = { allowed: form.allowed.checked, budget_s: parseNumber(form.budget.value) };
  if (options.budget_s === null) return toast(text("not_a_number"), "error");
  await call("PUT", match.url("bots/options/"), options);
  toast(text("bot_options_saved"), "success");
}

on("click", "[data-rival]", (button) =>
  act(button, async () => {
    showBots(await post(match.url("bots/"), { strategy: button.dataset.rival }));
  }),
);
form.addEventListener("change", () => act(form, saveOptions));
form.addEventListener("submit", (event) => event.preventDefault());
