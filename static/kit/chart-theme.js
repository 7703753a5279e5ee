import { createChart } from "lightweight-charts";
import { day, language } from "./format.js";

/** A token of tokens.css as the present theme has it, for a canvas. @param {string} token */
export function colour(token, opacity = 1) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${token})`;
  const [red, green, blue] = getComputedStyle(probe).color.match(/\d+/g) ?? [];
  probe.remove();
  return `rgba(${red}, ${green}, ${blue}, ${opacity})`;
}

/** Runs now, and again whenever the theme changes. @param {() => void} paint */
export function withTheme(paint) {
  paint();
  addEventListener("theme", paint);
}

/** @param {import("lightweight-charts").Time} time */
function writeTime(time) {
  if (typeof time !== "number") return day(String(time));
  return new Date(time * 1000).toLocaleString(language, {
    dateStyle: "short",
    timeStyle: "short",
    timeZone: "UTC",
  });
}

/** An empty chart that fills its element and follows the theme. @param {HTMLElement} element */
export function themedChart(element) {
  const chart = createChart(element, {
    autoSize: true,
    // The logo needs an inline style, so kit/chart_credit.html gives the notice instead.
    layout: {
      attributionLogo: false,
      fontSize: 11,
      fontFamily: getComputedStyle(element).fontFamily,
    },
    localization: { locale: language, timeFormatter: writeTime },
    grid: { vertLines: { visible: false } },
    rightPriceScale: { borderVisible: false },
    handleScroll: { vertTouchDrag: false },
  });
  chart.chartElement().querySelector("table")?.setAttribute("role", "presentation");
  withTheme(() => {
    const hair = { color: colour("edge"), labelBackgroundColor: colour("night") };
    chart.applyOptions({
      layout: {
        background: { color: colour("surface") },
        textColor: colour("muted"),
        panes: { separatorColor: colour("line") },
      },
      grid: { horzLines: { color: colour("line", 0.6) } },
      timeScale: { borderColor: colour("line") },
      crosshair: { vertLine: hair, horzLine: hair },
    });
  });
  return chart;
}
