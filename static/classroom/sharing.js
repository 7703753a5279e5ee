/** Starts cloudflared, and reloads the lobby once its invite has the new address. */

import { get, post } from "../kit/api.js";
import { fill, on, one } from "../kit/dom.js";
import { act } from "../kit/feedback.js";

const PATH = "/api/v1/public-link/";
const ASK_EVERY_MS = 500;

/** @param {{tunnel: string}} state */
function follow(state) {
  fill(one("#public-link"), state);
  if (state.tunnel === "on") location.reload();
  if (state.tunnel === "starting") setTimeout(async () => follow(await get(PATH)), ASK_EVERY_MS);
}

on("click", "#open-tunnel", (button) => act(button, async () => follow(await post(PATH))));
if (one("#public-link").dataset.tunnel === "starting") follow({ tunnel: "starting" });
