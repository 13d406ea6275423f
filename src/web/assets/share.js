// A result as a link, as text, as an image and as JSON.

import { facts } from "./view/details.js";
import { h } from "./view/dom.js";
import { capital, delay, DIRECTIONS, speed } from "./view/format.js";
import { findingTitle } from "./view/result.js";

/** @import {TestResult} from "../api.js" */

/** @param {TestResult} result @param {string} link */
function asText(result, link) {
  const loads = DIRECTIONS.map((direction) => {
    const latency = result[direction]?.latency_ms;
    return `${capital(direction)}: ${speed(result[direction])}${latency ? `, latency under load ${delay(latency.median)}` : ""}`;
  });
  return [
    [`Speed test at ${location.host}, ${result.time.slice(0, 16).replace("T", " ")} UTC`, result.reference && `Reference: ${result.reference}`, link],
    [result.summary],
    [...loads, `Idle latency: ${delay(result.idle.latency_ms?.median)}`, result.grade && `Bufferbloat grade: ${result.grade}`],
    ...result.findings.map((finding) => [findingTitle(finding), finding.message, finding.advice]),
    facts(result).map((fact) => fact.join(": ")),
  ]
    .map((lines) => lines.filter(Boolean).join("\n"))
    .join("\n\n");
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Pages on plain HTTP have no clipboard API.
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const field = h("textarea", { class: "offstage", readonly: true }, text);
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    focused.focus({ preventScroll: true });
    if (!copied) throw new Error("the browser refused");
  }
}

/** @param {Blob} blob @param {string} name */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {TestResult} result
 * @param {{root: URL, publicUrl: string | URL, announce: (words: string) => void}} page
 */
export function shareView(result, { root, publicUrl, announce }) {
  const link = result.stored ? new URL(`r/${encodeURIComponent(result.id)}`, publicUrl).href : "";
  const name = `speed-test-${result.time.slice(0, 19).replace(/[T:]/g, "-")}`;
  const json = () => new Blob([JSON.stringify(result, null, 2)], { type: "application/json" });
  const image = async () => {
    const reply = await fetch(new URL("card.png", root), { method: "POST", body: json() });
    if (!reply.ok) throw new Error(reply.statusText);
    save(await reply.blob(), `${name}.png`);
  };

  /** @type {(words: string, done: string, act: () => unknown) => HTMLElement} */
  const action = (words, done, act) => {
    const click = async () => {
      try {
        await act();
        button.textContent = done;
      } catch {
        button.textContent = "That failed";
      }
      announce(`${words}: ${button.textContent}`);
      setTimeout(() => (button.textContent = words), 2000);
    };
    const button = h("button", { class: "button quiet", click }, words);
    return button;
  };
  return h(
    "div",
    { class: "share" },
    link && action("Copy link", "Copied", () => copy(link)),
    action("Copy as text", "Copied", () => copy(asText(result, link))),
    action("Save image", "Saved", image),
    action("Save JSON", "Saved", () => save(json(), `${name}.json`)),
  );
}
