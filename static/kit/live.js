/** The page's socket: it subscribes, then reads a snapshot, then goes by sequence number. */

import { all } from "./dom.js";
import { Emitter } from "./emitter.js";

/** @typedef {{topic?: string, event: string, seq?: number | null, data?: any} & Record<string, any>} Message */

const ACCESS_ENDED = 4403;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const SILENCE_MS = 25_000; // The server pings every ten seconds.

/** Emits each message under its event's name, and "connection" with the new state. */
export class Live extends Emitter {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Message[] | null} What arrives while a snapshot loads. */
  #waiting = null;
  #seq = 0;
  #failures = 0;
  #timer = 0;
  #watched = "";
  #loading = Promise.resolve();

  /**
   * @param {string} path
   * @param {() => Promise<number | undefined | void>} [load] Reads and shows the present state, after
   *   each connection and each gap. If the events are numbered, it returns the state's number.
   */
  constructor(path, load = async () => {}) {
    super();
    this.url = `${location.origin.replace("http", "ws")}${path}`;
    this.load = load;
    // Once every script of the page has run: one that loads slowly would miss the first snapshot.
    document.addEventListener("DOMContentLoaded", () => this.#connect());
    addEventListener("online", () => this.#hurry());
    document.addEventListener("visibilitychange", () => this.#hurry());
  }

  /** Asks for the frames' part about one thing, such as a symbol's bars. @param {string} name */
  watch(name) {
    this.#watched = name;
    this.#send({ watch: name });
  }

  /** Snapshots load one after another, so that an older one never covers a newer one. */
  reload() {
    this.#waiting ??= [];
    const turn = this.#loading.then(async () => {
      try {
        this.#seq = (await this.load()) ?? 0;
        if (turn === this.#loading) this.#catchUp();
      } catch (error) {
        console.warn(error);
        if (this.#socket) this.#lose();
      }
    });
    this.#loading = turn;
    return turn;
  }

  #catchUp() {
    const waiting = this.#waiting ?? [];
    this.#waiting = null;
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#failures = 0;
    this.#show("live");
    for (const message of waiting) this.#deliver(message);
  }

  #connect() {
    this.#socket = new WebSocket(this.url);
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = (event) => this.#lose(event.code);
    this.#after(SILENCE_MS, () => this.#lose());
  }

  /** @param {Message} message */
  #receive(message) {
    this.#after(SILENCE_MS, () => this.#lose());
    if (message.event === "ping") this.#send({ pong: true });
    else if (message.event !== "hello") this.#deliver(message);
    else {
      if (this.#watched) this.watch(this.#watched);
      this.reload();
    }
  }

  /** @param {Message} message */
  #deliver(message) {
    if (this.#waiting) this.#waiting.push(message);
    else if (message.seq == null) this.emit(message.event, message);
    else if (message.seq > this.#seq + 1) this.reload();
    else if (message.seq > this.#seq) {
      this.#seq = message.seq;
      this.emit(message.event, message);
    }
  }

  /** @param {number} [code] */
  #lose(code) {
    if (this.#socket) {
      this.#socket.onclose = this.#socket.onmessage = null;
      this.#socket.close();
    }
    this.#socket = undefined;
    clearTimeout(this.#timer);
    if (code === ACCESS_ENDED) return this.#show("refused");
    this.#show("reconnecting");
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LAST_RETRY_MS);
    // At random, so that a whole class does not come back in the same instant.
    this.#after(wait * (0.5 + Math.random() / 2), () => this.#connect());
  }

  #hurry() {
    if (!this.#socket && !document.hidden && this.#failures) this.#connect();
  }

  /** @param {number} ms @param {() => void} job */
  #after(ms, job) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(job, ms);
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** @param {"live" | "reconnecting" | "refused"} state */
  #show(state) {
    document.body.dataset.connection = state;
    for (const notice of all("#connection [data-when]"))
      notice.hidden = notice.dataset.when !== state;
    this.emit("connection", state);
  }
}
