// Earlier tests. They stay in this browser, without the address.

import { comparison } from "./compare.js";
import { fill, h, table } from "./view/dom.js";
import { delay, NONE, speed, when } from "./view/format.js";

/** @import {TestResult} from "../api.js" */

const KEPT = 20;

/** Throws on anything that is not a result. @param {TestResult} result */
const figures = (result) => [
  speed(result.download),
  speed(result.upload),
  h("span", {}, result.grade ?? NONE, h("small", {}, delay(result.idle.latency_ms?.median))),
];

/**
 * @param {HTMLElement} element
 * @param {string} key Servers under different paths of one origin each have their own.
 * @param {(result: TestResult) => void} show
 */
export function historyView(element, key, show) {
  /** Storage may be switched off, full or damaged; none of that may stop a test. @returns {TestResult[]} */
  function load() {
    try {
      return JSON.parse(localStorage.getItem(key) ?? "[]").filter(figures);
    } catch {
      return [];
    }
  }

  /** @param {TestResult[]} results */
  function save(results) {
    try {
      localStorage.setItem(key, JSON.stringify(results));
    } catch {
      // The result is still shown.
    }
    draw(results);
  }

  /** @param {TestResult[]} results */
  function draw(results) {
    if (!results.length) return fill(element, h("p", {}, "Your tests will be listed here, so that you can compare before and after a change."));
    const hint = h("small", {}, "Tick two tests to compare them.");
    const outcome = h("div", { "aria-live": "polite" }, hint);
    /** @type {HTMLInputElement[]} */
    let ticked = [];
    /** @param {Event} event */
    const tick = ({ target }) => {
      ticked = [...ticked, /** @type {HTMLInputElement} */ (target)].filter((box) => box.checked);
      for (const box of ticked.splice(0, ticked.length - 2)) box.checked = false;
      const [after, before] = results.filter((_, index) => ticked.some((box) => +box.value === index));
      fill(outcome, before && after ? comparison("Before and after", ["Before", "After"], before, after) : hint);
    };
    const rows = results.map((result, index) => [
      h("button", { class: "link", click: () => show(result) }, when(result.time), result.reference && h("small", {}, result.reference)),
      ...figures(result),
      h("input", { type: "checkbox", value: index, "aria-label": `Compare test ${index + 1}, ${when(result.time)}`, change: tick }),
    ]);
    const forget = () => {
      save([]);
      element.closest("details")?.querySelector("summary")?.focus();
    };
    fill(
      element,
      table(["Time", "Download", "Upload", "Grade", ""], rows),
      outcome,
      h("button", { class: "button quiet", click: forget }, "Forget these tests"),
    );
  }

  draw(load());
  return {
    /** @param {TestResult} result */
    add: (result) => save([{ ...result, client: { ...result.client, ip: null } }, ...load()].slice(0, KEPT)),
  };
}
