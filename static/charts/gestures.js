/** Mouse, pen and touch alike: a tool makes a mark, a drag moves one, and a tap opens it. */

import { all } from "../kit/dom.js";
import { act } from "../kit/feedback.js";

/** @typedef {import("./marks.js").Mark} Mark */
/** @typedef {{x: number, y: number}} Point */

const DRAG_PIXELS = 5;
const GRIPS = ["upright", "whole", "first", "second"];

export class Gestures {
  tool = "";
  /** @type {{from: Point, mark?: Mark, grip?: string, moved: boolean} | null} */
  #press = null;
  /** @type {{time: string, price: string} | null} A trend's first point, once it is set. */
  #anchor = null;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.sketch = board.sketch;
    const { svg } = this.sketch;
    svg.addEventListener("pointerdown", (event) => event.button === 0 && this.#down(event));
    svg.addEventListener("pointermove", (event) => this.#move(this.#point(event)));
    svg.addEventListener("pointerup", (event) => this.#up(this.#point(event)));
    svg.addEventListener("pointercancel", () => this.choose(""));
    // Or a dialog that opens as the finger lifts would get the click that follows.
    svg.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.choose(""));
  }

  /** @param {string} tool */
  choose(tool) {
    [this.tool, this.#press, this.#anchor] = [tool, null, null];
    this.sketch.svg.classList.toggle("drawing", Boolean(tool));
    for (const button of all("[data-tool]"))
      button.ariaPressed = String(button.dataset.tool === tool);
    for (const hint of all("[data-hint]")) hint.hidden = hint.dataset.hint !== tool;
    this.#preview(null);
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const box = this.sketch.svg.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  /** @param {Point} point */
  #at(point) {
    const axes = this.sketch.axes();
    return { time: axes.timeAt(point.x), price: axes.priceAt(point.y) };
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const target = /** @type {Element} */ (event.target);
    const key = target.closest("[data-key]")?.getAttribute("data-key") ?? "";
    const mark = this.tool ? undefined : this.board.marks.byKey.get(key);
    if (!this.board.plot.isReady || !(this.tool || mark)) return;
    const grip = GRIPS.find((each) => target.classList.contains(each));
    this.#press = { from: this.#point(event), mark, grip, moved: false };
    if (this.tool === "trend") this.#anchor ??= this.#at(this.#press.from);
    this.sketch.svg.setPointerCapture(event.pointerId);
  }

  /** @param {Point} point */
  #move(point) {
    const press = this.#press;
    if (press)
      press.moved ||= Math.hypot(point.x - press.from.x, point.y - press.from.y) > DRAG_PIXELS;
    if (this.tool && this.board.plot.isReady)
      this.#preview(this.board.blank(this.tool, this.#drawn(point)));
    else if (press?.mark && press.moved && press.grip)
      this.#preview({ ...press.mark, ...this.#dragged(press.mark, press.grip, press.from, point) });
  }

  /** @param {Point} point */
  #up(point) {
    const [press, { board }] = [this.#press, this];
    this.#press = null;
    if (!press) return;
    const { mark, grip, from } = press;
    if (!mark) this.#finishDrawing(point);
    else if (!press.moved) board.editor.open(mark);
    else if (grip)
      this.#send(() => board.marks.change(mark, this.#dragged(mark, grip, from, point)));
  }

  /** @param {Point} point */
  #finishDrawing(point) {
    const [{ board, tool }, fields] = [this, this.#drawn(point)];
    if (tool === "trend" && fields.time === fields.end_time) return; // A second tap ends it.
    const mark = board.blank(tool, fields);
    this.choose("");
    if (tool === "comment") board.editor.open(mark);
    else {
      this.#preview(mark);
      this.#send(() => board.create(mark, fields));
    }
  }

  /** @param {Point} point @returns {Record<string, string>} */
  #drawn(point) {
    const { time, price } = this.#at(point);
    if (this.tool === "trend")
      return { time, price, ...this.#anchor, end_time: time, end_price: price };
    return this.tool === "comment" ? { time, price } : { price };
  }

  /** @param {Mark} mark @param {string} grip @param {Point} from @param {Point} to */
  #dragged(mark, grip, from, to) {
    const axes = this.sketch.axes();
    const shifted = (/** @type {string} */ time, /** @type {string} */ price) =>
      this.#at({ x: axes.x(time) + to.x - from.x, y: axes.y(price) + to.y - from.y });
    if (grip === "upright") {
      const price = axes.priceAt(axes.y(mark.price) + to.y - from.y);
      return mark.type === "alert" ? { price, armed: true } : { price };
    }
    const first = grip === "second" ? {} : shifted(mark.time, mark.price);
    if (grip === "first") return first;
    const { time, price } = shifted(mark.end_time, mark.end_price);
    return { ...first, end_time: time, end_price: price };
  }

  /** The draft stays until the server has answered. @param {() => Promise<unknown>} job */
  async #send(job) {
    const { draft } = this.sketch;
    await act(document.createElement("i"), job);
    if (this.sketch.draft === draft) this.#preview(null);
  }

  /** @param {Mark | null} mark */
  #preview(mark) {
    this.sketch.draft = mark;
    this.sketch.draw();
  }
}
