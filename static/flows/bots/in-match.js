/** The editor's page within a match, where a script can also take a seat. */

import { match } from "../../games/match.js";
import { post } from "../../kit/api.js";
import { on, one, text } from "../../kit/dom.js";
import { confirmed } from "../../kit/feedback.js";
import { mistyped } from "./params.js";
import { showBots } from "./roster.js";
import { attempt, chosenScript } from "./workshop.js";

const MAX_NICKNAME = 30;

async function oneScript() {
  const { sweep, ...script } = await chosenScript();
  if (Object.keys(sweep).length) throw mistyped(text("one_value"));
  return { ...script, name: script.name && [...script.name].slice(0, MAX_NICKNAME).join("") };
}

/** @param {string} path @param {object} script */
async function seat(path, script) {
  showBots(await post(match.url(path), script));
  one("#seated").scrollIntoView({ behavior: "smooth", block: "center" });
}

on("click", "#play-my-seat", (button) =>
  attempt(button, async () => {
    const script = await oneScript();
    if (await confirmed(text("hand_over"))) await seat("bots/mine/", script);
  }),
);
on("click", "#add-rival", (button) =>
  attempt(button, async () => seat("bots/", await oneScript())),
);
