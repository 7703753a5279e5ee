/** The match's bots that this viewer may see. */

import { match } from "../../games/match.js";
import { get, remove } from "../../kit/api.js";
import { fillRows, on, one, pageData } from "../../kit/dom.js";
import { act } from "../../kit/feedback.js";
import { showLog } from "./log.js";

/** @type {Map<number, any>} By seat. */
const bots = new Map();

/** @param {any[]} changed */
export function showBots(...changed) {
  for (const bot of changed) bots.set(bot.seat, bot);
  if (bots.size) one("#bots").closest("section")?.removeAttribute("hidden");
  fillRows(
    one("#bots"),
    [...bots.values()],
    (bot) => bot.seat,
    (row, bot) => showLog(one("pre", row), bot.log),
  );
}

on("click", "[data-stop-bot]", (button) =>
  act(button, async () => {
    showBots(await remove(match.url(`bots/${button.closest("li")?.dataset.key}/`)));
  }),
);
match.live.on("bot", (/** @type {any} */ message) => showBots(message.data));
match.on("snapshot", async () => showBots(...(await get(match.url("bots/"))).results));
showBots(...pageData("bots-data"));
