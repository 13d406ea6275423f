// Two results side by side.

import { h, table } from "./view/dom.js";
import { capital, caveat, delay, DIRECTIONS, NONE, speed } from "./view/format.js";

/** @import {Idle, TestResult, Throughput} from "../api.js" */

/** @type {(amount: string, better: boolean) => HTMLElement} */
const change = (amount, better) => h("span", { class: better ? "good" : "poor" }, amount, h("small", {}, better ? "better" : "worse"));

/** A difference is only claimed when both figures are sound and their intervals are apart.
 * @type {(a: Throughput | null, b: Throughput | null) => HTMLElement | string} */
function speedChange(a, b) {
  if (!a?.mbps || !b?.mbps) return NONE;
  if (caveat(a) || caveat(b)) return "Cannot tell";
  const apart = (a.low_mbps ?? a.mbps) > (b.high_mbps ?? b.mbps) || (b.low_mbps ?? b.mbps) > (a.high_mbps ?? a.mbps);
  const share = Math.round(100 * (b.mbps / a.mbps - 1));
  return apart && share ? change(`${share > 0 ? "+" : "−"}${Math.abs(share)} %`, share > 0) : "Same";
}

/** Latency repeats to about 1.5 ms when idle and 15 % under load.
 * @type {(a: number | undefined, b: number | undefined) => HTMLElement | string} */
function delayChange(a, b) {
  if (a == null || b == null) return NONE;
  const gap = Math.abs(b - a);
  return gap > Math.max(1.5, 0.15 * Math.min(a, b)) ? change((b > a ? "+" : "−") + delay(gap), b < a) : "Same";
}

/** @type {(title: string, names: [string, string], a: TestResult, b: TestResult) => HTMLElement} */
export function comparison(title, names, a, b) {
  /** @type {(name: string, phases: (Idle | null)[], doubtful: boolean) => (HTMLElement | string)[]} */
  const latency = (name, phases, doubtful) => {
    const [first, second] = phases.map((phase) => phase?.latency_ms?.median);
    return [name, delay(first), delay(second), doubtful ? "Cannot tell" : delayChange(first, second)];
  };
  const tested = DIRECTIONS.filter((name) => a[name] ?? b[name]);
  const rows = [
    ...tested.map((name) => [capital(name), speed(a[name]), speed(b[name]), speedChange(a[name], b[name])]),
    latency("Idle latency", [a.idle, b.idle], false),
    ...tested.map((name) => latency(`Latency in ${name}`, [a[name], b[name]], Boolean(caveat(a[name]) || caveat(b[name])))),
    ["Grade", a.grade ?? NONE, b.grade ?? NONE, ""],
  ];
  return h("div", { class: "comparison card" }, h("h2", {}, title), table(["", ...names, "Change"], rows));
}
