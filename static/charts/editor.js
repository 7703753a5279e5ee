/** The dialog that makes or changes one mark, by typing. */

import { ApiError } from "../kit/api.js";
import { fill, one, setText, text } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { number, parseNumber, price } from "../kit/format.js";
import { keyOf } from "./marks.js";

/** @typedef {import("./marks.js").Mark} Mark */

export class Editor {
  /** @type {Mark} With no id while it is new. */
  #mark = /** @type {any} */ (null);
  /** @type {Record<string, unknown>} */
  #asOpened = {};

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.dialog = document.body.appendChild(/** @type {HTMLDialogElement} */ (one("#mark-editor")));
    this.form = /** @type {HTMLFormElement} */ (one("form", this.dialog));
    this.form.addEventListener("change", () => this.#layOut());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#run(() => this.#save());
    });
    this.#onClick("delete", () => this.#run(() => board.marks.delete(this.#mark)));
    this.#onClick("arm", () => this.#run(() => this.#save({ armed: true })));
    this.#onClick("watch", () => {
      const { id, symbol } = this.#mark;
      this.open(board.blank("alert", { kind: "line", line: id, symbol, shared: "private" }));
    });
  }

  /** @param {Mark} mark */
  open(mark) {
    this.#mark = mark;
    const periods = Object.keys(this.board.plot.averages);
    this.#field("average").replaceChildren(...periods.map((each) => new Option(each)));
    const values = {
      target: mark.kind,
      direction: mark.direction,
      price: mark.price && price(mark.price),
      end_price: mark.end_price && price(mark.end_price),
      text: mark.text,
      shared: mark.shared,
      side: mark.order?.side,
      quantity: mark.order && number(mark.order.quantity),
      limit_price: mark.order?.limit_price && price(mark.order.limit_price),
    };
    for (const [name, value] of Object.entries(values)) this.#field(name).value = value ?? "";
    this.#field("pause").checked = Boolean(mark.pause);
    this.#say("");
    this.#layOut();
    this.#asOpened = mark.id ? this.#typed() : {};
    if (!this.dialog.open) this.dialog.showModal();
    if (mark.kind === "comment" && !mark.id) this.#field("text").focus();
  }

  /** @param {string} name */
  #field(name) {
    return /** @type {HTMLInputElement} */ (this.form.elements.namedItem(name));
  }

  /** @param {string} name @param {() => void} job */
  #onClick(name, job) {
    one(`[data-do=${name}]`, this.form).addEventListener("click", job);
  }

  /** @param {string} problem */
  #say(problem) {
    const note = one("[role=alert]", this.form);
    setText(note, problem);
    note.hidden = !problem;
  }

  #layOut() {
    const [mark, { settings }] = [this.#mark, this.board];
    const isAlert = mark.type === "alert";
    const picksTarget = isAlert && !mark.id && !mark.line;
    const kind = picksTarget ? this.#field("target").value : mark.kind;
    const isOwn = !mark.id || settings.own_keys.includes(mark.author_key);
    const orders = isAlert && isOwn && settings.can_order;
    const hasOrder = orders && Boolean(this.#field("side").value);
    fill(this.form, {
      ...mark,
      title: `${text(`${mark.type}_${isAlert ? "price" : kind}`)} · ${mark.symbol}`,
      picks_target: picksTarget,
      picks_average: picksTarget && kind === "average",
      has_price: !isAlert || kind === "price",
      is_trend: kind === "trend",
      is_own: isOwn,
      picks_audience: isOwn && !hasOrder,
      orders,
      has_order: hasOrder,
      pauses: isAlert && settings.can_pause,
      can_watch: mark.id && !isAlert && kind !== "comment",
      can_arm: isAlert && mark.id && !mark.armed,
    });
  }

  /** What the fields in sight say, in the API's terms. */
  #typed() {
    const seen = (/** @type {string} */ name) => !this.#field(name).closest("[hidden]");
    /** @type {Record<string, unknown>} */
    const fields = {};
    for (const name of ["direction", "text", "shared"].filter(seen))
      fields[name] = this.#field(name).value;
    for (const name of ["price", "end_price"].filter(seen)) fields[name] = this.#number(name);
    if (seen("average")) fields.average = +this.#field("average").value;
    if (seen("target") && this.#field("target").value === "cluster") fields.cluster = true;
    if (seen("pause")) fields.pause = this.#field("pause").checked;
    if (seen("side")) fields.order = seen("quantity") ? this.#order() : null;
    if (fields.order) fields.shared = "private";
    return fields;
  }

  #order() {
    const limit_price = this.#field("limit_price").value.trim()
      ? this.#number("limit_price")
      : null;
    return { side: this.#field("side").value, quantity: this.#number("quantity"), limit_price };
  }

  /** @param {string} name */
  #number(name) {
    const parsed = parseNumber(this.#field(name).value);
    if (parsed) return parsed;
    this.#field(name).focus();
    throw new ApiError(400, { code: "invalid", detail: text("not_a_number") });
  }

  /** Only what was changed here is sent, so the rest keeps what others made of it. */
  #save(more = {}) {
    const mark = this.#mark;
    const changed = Object.entries(this.#typed()).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(this.#asOpened[name]),
    );
    const fields = { ...Object.fromEntries(changed), ...more };
    if (mark.id) return this.board.marks.change(mark, fields);
    const { time, end_time, line } = mark;
    return this.board.create(mark, { time, end_time, line, ...fields });
  }

  /** @param {() => Promise<unknown>} job */
  #run(job) {
    const close = async () => {
      await job();
      this.dialog.close();
    };
    act(this.form, close, (error) => {
      this.#say(error.detail);
      // They have been told, so a second try may replace the other person's edit.
      if (error.code === "conflict")
        this.#mark = this.board.marks.byKey.get(keyOf(this.#mark)) ?? this.#mark;
    });
  }
}
