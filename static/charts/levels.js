/** The page's side of apps/charts/levels.py and triggers.py: zones must move as a line is dragged. */

/** @typedef {{low: number, high: number, levels: number}} Zone */

/** From the lowest up, a zone takes every level within `percent` of its first. @param {number[]} levels @param {number} percent */
export function clusters(levels, percent) {
  /** @type {Zone[]} */
  const zones = [];
  for (const level of levels.filter((each) => each > 0).sort((a, b) => a - b)) {
    const zone = zones.at(-1);
    if (zone && level <= zone.low * (1 + percent / 100)) {
      zone.high = level;
      zone.levels++;
    } else zones.push({ low: level, high: level, levels: 1 });
  }
  return zones.filter((zone) => zone.levels > 1);
}

/** The first row from that time on. @param {number[]} times @param {number} time */
export function rowOf(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {string} iso */
export const secondsOf = (iso) => Date.parse(iso) / 1000;

/**
 * A trend goes on past its end, straight in bars. NaN if it starts before the bars do.
 * @param {import("./marks.js").Mark} line @param {number[]} times @param {number} row
 */
export function trendAt(line, times, row) {
  const ends = [secondsOf(line.time), secondsOf(line.end_time)];
  const [first, second] = ends.map((time) => rowOf(times, time));
  if (first === second || Math.min(...ends) < times[0]) return Number.NaN;
  return +line.price + ((+line.end_price - +line.price) * (row - first)) / (second - first);
}
