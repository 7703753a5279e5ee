import { all, on } from "./dom.js";

/** @param {HTMLElement} tab */
const siblings = (tab) =>
  all('[role="tab"]', tab.parentElement ?? tab).filter((each) => !each.hidden);

/** Shows the panel that the tab controls, and tells the page by a "tab" event. @param {HTMLElement} tab */
export function selectTab(tab) {
  for (const each of siblings(tab)) {
    each.ariaSelected = String(each === tab);
    each.tabIndex = each === tab ? 0 : -1;
    const panel = document.getElementById(each.getAttribute("aria-controls") ?? "");
    if (panel) panel.hidden = each !== tab;
  }
  tab.dispatchEvent(new Event("tab", { bubbles: true }));
}

on("click", '[role="tab"]', selectTab);
on("keydown", '[role="tab"]', (tab, event) => {
  const tabs = siblings(tab);
  const at = tabs.indexOf(tab);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[
    /** @type {KeyboardEvent} */ (event).key
  ];
  const next = to === undefined ? undefined : tabs.at(to);
  if (!next) return;
  event.preventDefault();
  next.focus();
  selectTab(next);
});
