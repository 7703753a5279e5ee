/** The browser's storage, which it may deny: by its settings, when full, or to a page that is closing. */

/** @typedef {"localStorage" | "sessionStorage"} Shelf */

/** @param {Shelf} shelf @param {string} name */
export function recall(shelf, name) {
  try {
    return window[shelf].getItem(name);
  } catch {
    return null;
  }
}

/** @param {Shelf} shelf @param {string} name @param {string} value */
export function remember(shelf, name, value) {
  try {
    window[shelf].setItem(name, value);
  } catch {
    // It then lasts as long as the page.
  }
}
