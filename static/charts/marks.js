/** The drawings and alerts that this person can see, kept in step with everyone else's page. */

import { ApiError, get, patch, post, remove } from "../kit/api.js";
import { Emitter } from "../kit/emitter.js";

/**
 * As apps/charts/shapes.py gives it, with `type` added.
 * @typedef {{type: "drawing" | "alert", id: number, version: number, symbol: string, kind: string, price: string, time: string, end_price: string, end_time: string} & Record<string, any>} Mark
 */

const TYPES = /** @type {const} */ (["drawing", "alert"]);

/** @param {{type: string, id: number}} mark */
export const keyOf = (mark) => `${mark.type}-${mark.id}`;

/** Emits "change". Of two versions of a mark the higher wins, in whatever order they arrive. */
export class Marks extends Emitter {
  /** @type {Map<string, Mark>} */
  byKey = new Map();
  /** @type {Map<string, number>} The last version of what is gone. */
  #gone = new Map();
  /** @type {Set<string>} */
  #heardDuringLoad = new Set();

  /** @param {string} api @param {import("../kit/live.js").Live} live */
  constructor(api, live) {
    super();
    this.api = api;
    for (const type of TYPES) {
      live.on(type, ({ data }) => this.#put({ ...data, type }));
      live.on(`${type}_gone`, ({ data }) => this.#drop({ ...data, type }));
    }
    live.on("alert_fired", ({ data }) => this.#put({ ...data, type: "alert" }));
  }

  /** @param {string} symbol */
  about(symbol) {
    return [...this.byKey.values()].filter((mark) => mark.symbol === symbol);
  }

  async load() {
    this.#heardDuringLoad.clear();
    const pages = await Promise.all(TYPES.map((type) => get(`${this.api}${type}s/`)));
    for (const key of this.byKey.keys())
      if (!this.#heardDuringLoad.has(key)) this.byKey.delete(key);
    TYPES.forEach((type, index) => {
      for (const mark of pages[index].results) this.#keep({ ...mark, type });
    });
    this.emit("change");
  }

  /** A load that nobody waits for. If it fails, the next connection brings another. */
  refresh() {
    return this.load().catch((error) => {
      if (!(error instanceof ApiError)) throw error;
    });
  }

  /** @param {Mark["type"]} type @param {object} fields */
  async create(type, fields) {
    return this.#put({ ...(await post(`${this.api}${type}s/`, fields)), type });
  }

  /** @param {Mark} mark As it was when the edit began. @param {object} fields */
  async change(mark, fields) {
    const changed = patch(this.#url(mark), { ...fields, version: mark.version });
    return this.#put({ ...(await this.#orReload(changed)), type: mark.type });
  }

  /** @param {Mark} mark */
  async delete(mark) {
    await this.#orReload(remove(`${this.#url(mark)}?version=${mark.version}`));
    this.#drop(mark);
  }

  /** @param {Promise<any>} request */
  async #orReload(request) {
    try {
      return await request;
    } catch (error) {
      if (error instanceof ApiError && [404, 409].includes(error.status)) await this.load();
      throw error;
    }
  }

  /** @param {Mark} mark */
  #url(mark) {
    return `${this.api}${mark.type}s/${mark.id}/`;
  }

  /** @param {Mark} mark */
  #put(mark) {
    this.#heardDuringLoad.add(keyOf(mark));
    this.#keep(mark);
    this.emit("change");
    return mark;
  }

  /** @param {Mark} mark */
  #keep(mark) {
    const key = keyOf(mark);
    const isOld = mark.version < (this.byKey.get(key)?.version ?? 0);
    if (!isOld && mark.version > (this.#gone.get(key) ?? 0)) this.byKey.set(key, mark);
  }

  /** @param {Mark} mark */
  #drop(mark) {
    const key = keyOf(mark);
    this.#gone.set(key, mark.version);
    if ((this.byKey.get(key)?.version ?? 0) <= mark.version) this.byKey.delete(key);
    this.emit("change");
  }
}
