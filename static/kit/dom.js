/** Writes data into a page. Only text and attributes that differ are touched, and never a field. */

import { formats, trend } from "./format.js";

/**
 * The element must exist.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function one(selector, root = document) {
  const found = root.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (found);
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {T[]}
 */
export function all(selector, root = document) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * Also hears elements that are added later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: Event) => unknown} listener
 */
export function on(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) listener(/** @type {HTMLElement} */ (element), event);
  });
}

/**
 * The page's `<template data-text="name">`, with each {field} filled in.
 * @param {string} name
 * @param {Record<string, unknown>} [fields]
 */
export function text(name, fields = {}) {
  const source = /** @type {HTMLTemplateElement} */ (one(`template[data-text="${name}"]`));
  return source.content.textContent
    .trim()
    .replace(/\{(\w+)\}/g, (_, field) => String(fields[field]));
}

/** What Django's `json_script` wrote. @param {string} id */
export function pageData(id) {
  return JSON.parse(one(`#${id}`).textContent);
}

/** @param {Element} element @param {string} value */
export function setText(element, value) {
  if (element.textContent !== value) element.textContent = value;
}

/** @param {any} data @param {string} path */
function lookUp(data, path) {
  return path.split(".").reduce((inner, name) => inner?.[name], data);
}

/** "path", "!path" or "path=one|other". @param {any} data @param {string} condition */
function holds(data, condition) {
  const [path, wanted] = condition.replace("!", "").split("=");
  const value = lookUp(data, path);
  const truth = wanted
    ? wanted.split("|").includes(String(value))
    : Boolean(Array.isArray(value) ? value.length : value);
  return truth !== condition.startsWith("!");
}

/**
 * Updates each `data-bind` and `data-if` under `root`. Those inside a `data-rows` or a
 * `data-scope` belong to other data, and are left alone.
 * @param {Element} root
 * @param {object} data
 */
export function fill(root, data) {
  for (const child of /** @type {Iterable<HTMLElement>} */ (root.children)) {
    const { bind, format, if: condition, rows, scope } = child.dataset;
    if (condition && child.hidden === holds(data, condition)) child.hidden = !child.hidden;
    if (bind) show(child, lookUp(data, bind), format);
    else if (rows === undefined && scope === undefined) fill(child, data);
  }
}

/** @param {HTMLElement} element @param {any} value */
export function show(element, value, format = "text") {
  const written = formats[format](value);
  if (element.textContent === written) return;
  element.textContent = written;
  if (format.startsWith("gain")) element.dataset.trend = trend(written);
}

/**
 * Makes the children of `<tbody data-rows="ID">` match `items`. New ones are copies of
 * `<template id="ID">`, and those that stay keep their element, told by `data-key`.
 * @template {object} T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T) => string | number} keyOf
 * @param {(row: HTMLElement, item: T) => void} [finish]
 */
export function fillRows(list, items, keyOf, finish) {
  const keys = items.map((item) => String(keyOf(item)));
  const rows = keepOnly(list, new Set(keys));
  const focused = document.activeElement;
  let place = list.firstElementChild;
  items.forEach((item, index) => {
    const row = rows.get(keys[index]) ?? newRow(list, keys[index]);
    fill(row, item);
    finish?.(row, item);
    if (row === place) place = place.nextElementSibling;
    else list.insertBefore(row, place);
  });
  // Moving an element takes its focus away.
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

/** @param {HTMLElement} list @param {Set<string>} keys */
function keepOnly(list, keys) {
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const row of all(":scope > *", list)) {
    const key = row.dataset.key ?? "";
    if (keys.has(key)) kept.set(key, row);
    else row.remove();
  }
  return kept;
}

/** @param {HTMLElement} list @param {string} key */
function newRow(list, key) {
  const source = /** @type {HTMLTemplateElement} */ (one(`#${list.dataset.rows}`));
  const row = document.importNode(one("*", source.content), true);
  row.dataset.key = key;
  return row;
}
