/** A candle chart with its indicators, drawings and alerts: the same at a desk and in a match. */

import { all, on, one, pageData, setText } from "../kit/dom.js";
import { Emitter } from "../kit/emitter.js";
import { recall, remember } from "../kit/memory.js";
import { Editor } from "./editor.js";
import { Gestures } from "./gestures.js";
import { listMarks } from "./mark-list.js";
import { Marks } from "./marks.js";
import { Plot } from "./plot.js";
import { Sketch } from "./sketch.js";
import { Studies } from "./studies.js";

/** @typedef {import("./marks.js").Mark} Mark */

const TYPED_TREND_PIXELS = 200;

/** On the markup of charts/tools.html. Emits "show", and "pick" to ask for another symbol. */
export class Board extends Emitter {
  settings = pageData("board");
  #memory = this.settings.at_desk ? "desk-studies" : "match-studies";
  #atFirst = this.settings.at_desk ? "averages zones volume" : "volume";
  shown = new Set((recall("localStorage", this.#memory) ?? this.#atFirst).split(" "));
  #interval = "1d";
  #lastLoaded = "";

  /** @param {import("../kit/candle-chart.js").CandleChart} candles @param {import("../kit/live.js").Live} live */
  constructor(candles, live) {
    super();
    this.candles = candles;
    this.live = live;
    this.plot = new Plot(`${this.settings.api}plot/`);
    this.marks = new Marks(this.settings.api, live);
    this.studies = new Studies(candles, this.plot, this.shown);
    this.sketch = new Sketch(this);
    this.gestures = new Gestures(this);
    this.editor = new Editor(this);
    live.on("prices", ({ bars }) => bars && this.plot.apply(bars));
    this.#tellOfLoads(candles.element.appendChild(one("#chart-notes")));
    this.#wireTools();
    listMarks(this);
  }

  /** @param {string} symbol */
  show(symbol) {
    this.gestures.choose("");
    this.live.watch(`${symbol}/${this.#interval}`);
    const loading = this.plot.load(symbol, this.#interval);
    this.emit("show");
    return loading;
  }

  /** After each connection, since news may have been missed. */
  async reload() {
    await Promise.all([this.marks.load(), this.plot.symbol && this.plot.load()]);
  }

  /** A mark that is not stored yet. @param {string} tool @param {object} fields @returns {Mark} */
  blank(tool, fields) {
    const [type, kind] = tool === "alert" ? ["alert", "price"] : ["drawing", tool];
    const shared = /** @type {HTMLSelectElement} */ (one("#share-with")).value;
    const common = { id: 0, symbol: this.plot.symbol, text: "", author: "", direction: "cross" };
    return /** @type {any} */ ({ ...common, type, kind, shared, armed: true, ...fields });
  }

  /** @param {Mark} blank @param {object} fields */
  create({ type, kind, symbol, shared }, fields) {
    return this.marks.create(type, {
      symbol,
      shared,
      ...(type === "drawing" && { kind }),
      ...fields,
    });
  }

  /** For the keyboard: a new mark at the last bar, to be set by typing. @param {string} tool */
  startByTyping(tool) {
    if (!this.plot.isReady || !this.plot.columns.time.length) return;
    const axes = this.sketch.axes();
    const [price, now] = [
      String(this.plot.columns.close.at(-1)),
      axes.timeAt(Number.MAX_SAFE_INTEGER),
    ];
    const earlier = axes.timeAt(axes.x(now) - TYPED_TREND_PIXELS);
    const times = {
      comment: { time: now },
      trend: { time: earlier, end_time: now, end_price: price },
    };
    this.editor.open(this.blank(tool, { price, .../** @type {any} */ (times)[tool] }));
  }

  /** @param {HTMLElement} notes */
  #tellOfLoads(notes) {
    const note = one("[role=status]", notes);
    this.plot.on("problem", (problem) => setText(note, problem));
    this.plot.on("reset", () => {
      setText(note, "");
      // A split may have rescaled the marks since they were read.
      if (this.#lastLoaded && this.marks.about(this.plot.symbol).length) this.marks.refresh();
      this.#lastLoaded = this.plot.symbol;
    });
  }

  #wireTools() {
    on("change", "[name=interval]", (input) => {
      this.#interval = /** @type {HTMLInputElement} */ (input).value;
      // A match keeps no minutes to pin anything to.
      for (const button of all("[data-tool=trend], [data-tool=comment]"))
        button.hidden = this.#interval === "1m" && !this.settings.at_desk;
      if (this.plot.symbol) this.show(this.plot.symbol);
    });
    on("click", "[data-tool]", (button, event) => {
      const tool = button.dataset.tool ?? "";
      if (/** @type {MouseEvent} */ (event).detail === 0) this.startByTyping(tool);
      else this.gestures.choose(tool === this.gestures.tool ? "" : tool);
    });
    for (const box of /** @type {HTMLInputElement[]} */ (all("[data-study]"))) {
      box.checked = this.shown.has(box.value);
      box.addEventListener("change", () => {
        this.shown[box.checked ? "add" : "delete"](box.value);
        remember("localStorage", this.#memory, [...this.shown].join(" "));
        this.studies.rebuild();
        this.sketch.draw();
      });
    }
  }
}
