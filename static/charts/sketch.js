/** Draws zones, lines, comments and alerts in an SVG layer that follows the chart. */

import { text } from "../kit/dom.js";
import { shortPrice } from "../kit/format.js";
import { Axes, isMoment } from "./axes.js";
import { clusters } from "./levels.js";
import { keyOf } from "./marks.js";

/** @typedef {import("./marks.js").Mark} Mark */
/** A tag, its attributes, and its text. @typedef {[string, Record<string, string | number>, string?]} Shape */

const SVG = "http://www.w3.org/2000/svg";
const LABEL_CHARS = 32;
const SMALLEST_ZONE_PIXELS = 6;

export class Sketch {
  /** @type {Mark | null} Drawn in place of the mark with its key, or as a new one. */
  draft = null;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.svg = board.candles.element.appendChild(document.createElementNS(SVG, "svg"));
    this.svg.setAttribute("class", "sketch");
    this.svg.ariaHidden = "true"; // The list of marks says the same in words.
    // The chart asks its primitives to update whenever a scale moves.
    board.candles.candles.attachPrimitive({ updateAllViews: () => this.draw() });
    board.marks.on("change", () => this.draw());
  }

  axes() {
    return new Axes(this.board.candles, this.board.plot);
  }

  draw() {
    const { plot, marks } = this.board;
    if (!plot.isReady || !plot.columns.time.length) return this.svg.replaceChildren();
    const axes = this.axes();
    const own = new Map(marks.about(plot.symbol).map((mark) => [keyOf(mark), mark]));
    if (this.draft) own.set(keyOf(this.draft), this.draft);
    const all = [...own.values()];
    assign(this.svg, axes.size);
    const groups = new Map([["levels", this.#levels(axes, all)]]);
    for (const [key, mark] of own) groups.set(key, shapesOf(axes, mark, all));
    this.#show(groups);
  }

  /** @param {Axes} axes @param {Mark[]} marks @returns {Shape[]} */
  #levels(axes, marks) {
    const { plot, shown, settings } = this.board;
    const averages = Object.values(plot.averages).map(Number);
    const lines = marks.filter(isDailyLine).map((line) => axes.level(line));
    const zones = shown.has("zones")
      ? clusters([...averages, ...lines], settings.cluster_percent)
      : [];
    const flat = shown.has("averages") && plot.interval !== "1d" ? averages : [];
    return [
      ...zones.flatMap((zone) => zoneShapes(axes, zone)),
      ...flat.flatMap((level, index) =>
        level ? [across(axes, level, `average-${index + 1}`)] : [],
      ),
    ];
  }

  /** Elements stay in place, since a touch ends when the one under it goes. @param {Map<string, Shape[]>} groups */
  #show(groups) {
    const present = new Map(
      [...this.svg.children].map((each) => [each.getAttribute("data-key"), each]),
    );
    for (const [key, group] of present) if (!groups.has(key ?? "")) group.remove();
    for (const [key, shapes] of groups) {
      const group = present.get(key) ?? this.svg.appendChild(document.createElementNS(SVG, "g"));
      const drawable = shapes.filter(
        ([, attributes]) => !Object.values(attributes).some(Number.isNaN),
      );
      assign(group, { "data-key": key });
      while (group.children.length > drawable.length) group.lastChild?.remove();
      for (const [index, shape] of drawable.entries()) paint(group, index, shape);
    }
  }
}

/** @param {Element} group @param {number} index @param {Shape} shape */
function paint(group, index, [tag, attributes, words = ""]) {
  let element = group.children[index];
  if (element?.tagName !== tag) {
    const fresh = document.createElementNS(SVG, tag);
    if (element) element.replaceWith(fresh);
    else group.append(fresh);
    element = fresh;
  }
  assign(element, attributes);
  if (element.textContent !== words) element.textContent = words;
}

/** @param {Element} element @param {object} attributes */
function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes))
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/** @param {Mark} mark */
const isDailyLine = (mark) =>
  mark.type === "drawing" &&
  (mark.kind === "line" || (mark.kind === "trend" && !isMoment(mark.time)));

/** @param {Axes} axes @param {import("./levels.js").Zone} zone @returns {Shape[]} */
function zoneShapes(axes, { low, high, levels }) {
  const height = Math.max(SMALLEST_ZONE_PIXELS, axes.y(low) - axes.y(high));
  const y = (axes.y(low) + axes.y(high) - height) / 2;
  return [
    ["rect", { class: "zone", x: 0, y, width: axes.size.width, height }],
    ["text", { class: "zone-label", x: 12, y: y - 3 }, text("zone", { levels })],
  ];
}

/** @param {Axes} axes @param {number} level @param {string} look @returns {Shape} */
function across(axes, level, look) {
  return [
    "line",
    { class: look, x1: 0, x2: axes.size.width, y1: axes.y(level), y2: axes.y(level) },
  ];
}

/** @param {string} words */
const shortened = (words) =>
  [...words].length > LABEL_CHARS ? `${[...words].slice(0, LABEL_CHARS).join("")}…` : words;

/** @param {Axes} axes @param {Mark} mark @param {Mark[]} all @returns {Shape[]} */
function shapesOf(axes, mark, all) {
  const look = mark.shared === "private" ? "private" : "shared";
  if (mark.type === "alert") {
    const state = mark.armed ? "armed" : "fired";
    return mark.kind === "price" ? flatShapes(axes, mark, `alert ${state}`, true, true) : [];
  }
  const bell = all.some((each) => each.line === mark.id && each.armed);
  if (mark.kind === "comment") return commentShapes(axes, mark, look);
  if (mark.kind === "line") return flatShapes(axes, mark, look, bell, true);
  if (isMoment(mark.time) === axes.inMinutes) return trendShapes(axes, mark, look, bell);
  return flatShapes(axes, mark, look, bell, false);
}

/** @param {Axes} axes @param {Mark} mark @param {string} look @param {boolean} bell @param {boolean} movable @returns {Shape[]} */
function flatShapes(axes, mark, look, bell, movable) {
  const level = axes.level(mark);
  const place = { x: axes.size.width - 34, y: axes.y(level) - 5 };
  const words = [shortened(mark.text), shortPrice(level)].filter(Boolean).join(" · ");
  return [
    across(axes, level, `stroke ${look}`),
    ["text", { class: `label ${look}`, ...place }, words],
    ...(bell ? [bellShape(place.x + 3, place.y - 11, look)] : []),
    across(axes, level, movable ? "grip upright" : "grip"),
  ];
}

/** @param {number} x @param {number} y @param {string} look @returns {Shape} */
function bellShape(x, y, look) {
  const href = document.querySelector("[data-tool=alert] use")?.getAttribute("href") ?? "";
  return ["use", { class: `bell ${look}`, href, x, y, width: 14, height: 14 }];
}

/** @param {Axes} axes @param {Mark} mark @param {string} look @param {boolean} bell @returns {Shape[]} */
function trendShapes(axes, mark, look, bell) {
  const [x1, y1, x2, y2] = [
    axes.x(mark.time),
    axes.y(mark.price),
    axes.x(mark.end_time),
    axes.y(mark.end_price),
  ];
  const [x, y] = x2 > x1 ? [x2, y2] : [x1, y1];
  const edge = Math.max(x, axes.size.width);
  const onward = {
    x1: x,
    y1: y,
    x2: edge,
    y2: x1 === x2 ? y : y + ((edge - x) * (y2 - y1)) / (x2 - x1),
  };
  return [
    ["line", { class: `stroke ${look}`, x1, y1, x2, y2 }],
    ["line", { class: `stroke onward ${look}`, ...onward }],
    ["text", { class: `label ${look}`, x: x - 8, y: y - 8 }, shortened(mark.text)],
    ["circle", { class: `dot ${look}`, cx: x1, cy: y1, r: 4 }],
    ["circle", { class: `dot ${look}`, cx: x2, cy: y2, r: 4 }],
    ["line", { class: "grip whole", x1, y1, x2, y2 }],
    ["circle", { class: "grip first", cx: x1, cy: y1, r: 4 }],
    ["circle", { class: "grip second", cx: x2, cy: y2, r: 4 }],
    ...(bell ? [bellShape(x + 4, y - 20, look)] : []),
  ];
}

/** @param {Axes} axes @param {Mark} mark @param {string} look @returns {Shape[]} */
function commentShapes(axes, mark, look) {
  const [cx, cy] = [axes.x(mark.time), axes.y(mark.price)];
  const words = shortened(mark.shared === "private" ? mark.text : `${mark.author}: ${mark.text}`);
  const [side, dx] = cx > axes.size.width / 2 ? ["", -10] : [" rightward", 10];
  return [
    ["circle", { class: `dot filled ${look}`, cx, cy, r: 5 }],
    ["text", { class: `label ${look}${side}`, x: cx + dx, y: cy + 4 }, words],
    ["circle", { class: "grip first", cx, cy, r: 5 }],
  ];
}
