import { get } from "../kit/api.js";
import { pageData } from "../kit/dom.js";
import { Emitter } from "../kit/emitter.js";
import { Live } from "../kit/live.js";
import { applyFrame } from "./state.js";

/**
 * The match that this page belongs to. Emits "snapshot", "frame" (the socket's whole message),
 * "change" (once for each paint after either), "notice" (each new one) and "symbol".
 */
class Match extends Emitter {
  /** @type {import("./state.js").State} */
  state = pageData("match-state");
  /** The one that the trading screen shows. */
  symbol = "";
  #paintIsDue = false;
  #lastNotice = this.state.mine?.notices.at(-1)?.id ?? -1;

  constructor() {
    super();
    // A page asks for more of its portfolio in each frame by <meta name="frame-part" content="NAME">.
    const parts = [...document.querySelectorAll('meta[name="frame-part"]')];
    const query = new URLSearchParams(
      parts.map((part) => ["with", part.getAttribute("content") ?? ""]),
    );
    this.live = new Live(`/ws/matches/${this.state.match.id}/?${query}`, () => this.#load());
    this.live.on("frame", (message) => {
      this.state.seq = Number(message.seq);
      applyFrame(this.state, message);
      this.#announce("frame", message);
      // The worker had not yet heard of this socket, and left its part out.
      if (this.state.seat && !message.mine) this.live.reload();
    });
    this.live.on("mine", (message) => {
      if (message.data.after < this.state.seq) return;
      const { match: clock, ranking, players } = this.state;
      const frame = { ...message, data: { clock, ranking, players } };
      applyFrame(this.state, frame);
      this.#announce("frame", frame);
    });
  }

  /** An address in this match's API. @param {string} path */
  url(path) {
    return `/api/v1/matches/${this.state.match.id}/${path}`;
  }

  quote(symbol = this.symbol) {
    return this.state.quotes.find((quote) => quote.symbol === symbol);
  }

  position(symbol = this.symbol) {
    return this.state.mine?.portfolio.positions.find((position) => position.symbol === symbol);
  }

  /** @param {string} symbol */
  select(symbol) {
    if (symbol === this.symbol) return;
    this.symbol = symbol;
    this.#announce("symbol", symbol);
  }

  /** Runs now, and after each change. @param {(state: import("./state.js").State) => void} paint */
  draw(paint) {
    paint(this.state);
    this.on("change", paint);
  }

  /** Goes to the page for the match's new moment, when its status is none of these. @param {string[]} statuses */
  stayWhile(...statuses) {
    let leaving = false;
    const check = () => {
      if (leaving || statuses.includes(this.state.match.status)) return;
      leaving = true;
      location.assign(`/matches/${this.state.match.id}/`);
    };
    this.on("frame", check).on("snapshot", check);
  }

  async #load() {
    this.state = await get(this.url("snapshot/"));
    this.#announce("snapshot", this.state);
    return this.state.seq;
  }

  /** @param {string} name @param {unknown} detail */
  #announce(name, detail) {
    this.emit(name, detail);
    for (const notice of this.state.mine?.notices ?? []) {
      if (notice.id > this.#lastNotice) this.emit("notice", notice);
      this.#lastNotice = Math.max(this.#lastNotice, notice.id);
    }
    if (this.#paintIsDue) return;
    this.#paintIsDue = true;
    requestAnimationFrame(() => {
      this.#paintIsDue = false;
      this.emit("change", this.state);
    });
  }
}

export const match = new Match();
