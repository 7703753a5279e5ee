/** One listener's error reaches the console, and does not keep the others from hearing. */
export class Emitter {
  #target = new EventTarget();

  /** @param {string} name @param {(detail: any) => unknown} listener */
  on(name, listener) {
    this.#target.addEventListener(name, (event) =>
      listener(/** @type {CustomEvent} */ (event).detail),
    );
    return this;
  }

  /** @param {string} name @param {unknown} [detail] */
  emit(name, detail) {
    this.#target.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
