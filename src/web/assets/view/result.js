// One result in full. The page, a shared link and the admin pages all show it with this.

import { chartTable, chartView } from "./chart.js";
import { detailsView } from "./details.js";
import { fold, h, svg } from "./dom.js";
import { addedDelay, capital, caveat, delay, delayParts, DIRECTIONS, NONE, range, rateParts, when } from "./format.js";

/** @import {Direction, Finding, FindingCode, Grade, TestResult} from "../../api.js" */
/** @import {Child} from "./dom.js" */

const ICONS = {
  download: "M7 1v12M2 8l5 5 5-5",
  upload: "M7 13V1M2 6l5-5 5 5",
  latency: "M1 8h2l2-6 4 10 2-4h2",
};

/** @type {Record<FindingCode, string>} */
const TITLES = {
  transfer_failed: "A transfer failed",
  interrupted: "The test was interrupted",
  server_busy: "The server was shared",
  server_limited: "The server was the limit",
  client_limited: "This device was the limit",
  unstable: "The speed varied",
  loss: "Packets get lost",
  policer: "A speed limit drops packets",
  starved: "One direction starves the other",
  bufferbloat: "Latency rises under load",
  proxy_buffering: "A proxy buffers the test",
  proxy_body_limit: "A proxy limits uploads",
  proxy_compression: "A proxy compresses the test",
  proxy_cache: "A proxy caches the test",
  multiplexed_http: "The test shared one connection",
  proxy: "A proxy is in the path",
  not_bbr: "The download was not sent with BBR",
  undetermined: "The line was not filled",
  unknown: "Another finding",
};

const RATINGS = /** @type {const} */ (["poor", "fair", "good", "great"]);

/** @type {Record<Grade, typeof RATINGS[number]>} */
const GRADES = { "A+": "great", A: "great", B: "fair", C: "fair", D: "poor", F: "poor" };

/** @type {(icon: keyof ICONS, ...words: Child[]) => HTMLElement} */
export const label = (icon, ...words) =>
  h("p", { class: "label" }, svg("svg", { viewBox: "0 0 14 14", "aria-hidden": "true" }, svg("path", { d: ICONS[icon] })), ...words);

/** @type {(parts: string[], doubtful?: boolean) => HTMLElement} */
const value = ([number, unit = ""], doubtful) =>
  h("p", { class: `value ${number === NONE ? "absent" : doubtful ? "doubtful" : ""}` }, h("b", {}, number), ` ${unit}`);

/** @type {(name: string, heading: Child, body: Child, ...notes: string[]) => HTMLElement} */
const figure = (name, heading, body, ...notes) => {
  const lines = notes.filter(Boolean).flatMap((note) => [h("br", {}), capital(note)]).slice(1);
  return h("div", { class: `figure ${name}` }, heading, body, h("small", {}, ...(lines.length ? lines : ["\xa0"])));
};

/** @param {TestResult} result @param {Direction} direction */
function speedFigure(result, direction) {
  const load = result[direction];
  const warning = caveat(load);
  const heading = label(direction, capital(direction), warning && h("span", { class: "tag" }, warning));
  if (load?.mbps == null) return figure(direction, heading, value([NONE]), load ? "Failed, so no figure" : "Not tested");
  const loaded = load.latency_ms && `${load.latency_lower_bound ? "at least " : ""}${delay(load.latency_ms.median)} under load`;
  return figure(direction, heading, value(rateParts(load.mbps), Boolean(warning)), range(load), loaded ?? "");
}

/** @param {TestResult} result */
function figures(result) {
  const { grade } = result;
  const idle = result.idle.latency_ms;
  return h(
    "div",
    { class: "figures" },
    ...DIRECTIONS.map((direction) => speedFigure(result, direction)),
    figure(
      "latency",
      label("latency", "Idle latency"),
      value(idle ? delayParts(idle.median) : [NONE]),
      idle?.jitter == null ? "" : `${delay(idle.jitter)} jitter`,
    ),
    figure(
      `grade ${grade ? GRADES[grade] : ""}`,
      h("p", { class: "label" }, "Bufferbloat grade"),
      value([grade ?? NONE]),
      grade ? addedDelay(result) : "Not graded",
    ),
  );
}

/** @param {TestResult["fitness"]} fitness */
function fitnessView(fitness) {
  const uses = Object.entries(fitness).map(([use, rating]) => {
    const level = rating ? RATINGS.indexOf(rating) : -1;
    const meter = h("span", { class: "meter" }, ...RATINGS.map((_, index) => h("i", { class: index <= level && "on" })));
    return h("div", { class: rating }, h("dt", {}, capital(use)), h("dd", {}, capital(rating ?? "unknown"), meter));
  });
  return Object.values(fitness).some(Boolean) && h("dl", { class: "fitness card" }, ...uses);
}

/** @param {Finding} finding */
export const findingTitle = ({ code, direction }) => (TITLES[code] ?? code) + (direction ? ` (${direction})` : "");

/** A fault seen in both directions is told once. @param {Finding[]} findings */
function findingsView(findings) {
  const views = [...new Set(findings.map(({ code }) => code))].map((code) => {
    const alike = findings.filter((finding) => finding.code === code);
    const title = alike.length > 1 ? TITLES[code] : findingTitle(alike[0]);
    /** @param {"message" | "advice"} part */
    const told = (part) => [...new Set(alike.map((finding) => finding[part]))].map((text) => h("p", {}, text));
    return h("div", { class: "finding" }, h("div", {}, h("h3", {}, title), ...told("message")), h("div", {}, h("b", {}, "What to do"), ...told("advice")));
  });
  return views.length > 0 && h("div", { class: "findings card" }, ...views);
}

/**
 * @param {TestResult} result
 * @param {Child[]} extras These go between the findings and the details.
 */
export function resultView(result, ...extras) {
  const { chart, findings, reference, trust } = result;
  const plot = chartView("Speed above latency over time. The same figures follow under “The chart as a table”.");
  if (chart) plot.draw(chart, result.idle.latency_ms?.median);
  const tone = trust === "invalid" ? "poor" : trust === "good" && !findings.length ? "good" : "fair";
  return h(
    "section",
    { class: "result" },
    h("h2", { class: "unseen" }, "Result"),
    figures(result),
    h("p", { class: `verdict ${tone}` }, result.summary),
    chart && plot.element,
    fitnessView(result.fitness),
    findingsView(findings),
    h("p", { class: "stamp" }, `Tested ${when(result.time)}`, reference && " · Reference ", reference && h("bdi", {}, reference)),
    ...extras,
    h("div", {}, fold("Details", detailsView(result)), chart && fold("The chart as a table", chartTable(chart))),
  );
}
