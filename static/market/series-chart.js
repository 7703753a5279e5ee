import { one } from "../kit/dom.js";
import { lineChart } from "../kit/line-chart.js";

/** The element of market/_chart.html, so that a chart also comes alive in a swapped-in preview. */
class SeriesChart extends HTMLElement {
  /** @type {ReturnType<typeof lineChart> | undefined} */
  #drawn;

  connectedCallback() {
    const lines = JSON.parse(one("script", this).textContent);
    const choice = this.querySelector("select");
    this.#drawn = lineChart(one(".chart", this), [lines[0]], "price");
    choice?.addEventListener("change", () => this.#drawn?.draw([lines[choice.selectedIndex]]));
  }
}

customElements.define("series-chart", SeriesChart);
