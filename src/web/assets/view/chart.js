// Throughput above latency on one time axis. Positions are percentages, so it needs no resizing.

import { fill, h, svg, table } from "./dom.js";
import { capital, delay, DIRECTIONS, NONE, rate } from "./format.js";

/** @import {Chart} from "../../api.js" */
/** @typedef {[number, number][]} Points */

const RATE = { top: 7, floor: 48 };
const DELAY = { top: 65, floor: 92 };

/** The first round number that is at least `value`. @param {number} value */
function roundUp(value, steps = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8]) {
  const power = 10 ** Math.floor(Math.log10(value));
  return +((steps.find((step) => step * power >= value) ?? 10) * power).toPrecision(2);
}

/** @param {Points} points @param {number} share */
export const quantile = (points, share) =>
  points.map((point) => point[1]).sort((a, b) => a - b)[Math.floor((points.length - 1) * share)] ?? 0;

/** The top of a scale. A lone spike may run off it, or it would flatten all the rest. @param {Points} points */
const ceiling = (points) => Math.min(quantile(points, 1), 2.5 * quantile(points, 0.9));

/** No line is drawn through a time without samples. @param {Points} points @param {Points} gaps */
const split = (points, gaps) =>
  [[0, -Infinity], ...gaps].map(([, from], index) => points.filter(([t]) => t > from && t <= (gaps[index]?.[0] ?? Infinity)));

/**
 * @param {Chart} chart
 * @param {number | undefined} idle
 * @param {number} shortest The time axis covers at least this many seconds.
 */
function marks(chart, idle, shortest) {
  const traces = DIRECTIONS.flatMap((name) => (chart[name] ? [{ name, ...chart[name] }] : []));
  const pings = chart.latency_ms;
  // Results in the history of an earlier release have none.
  const gaps = traces.flatMap((trace) => trace.gaps_s ?? []);
  const span = Math.max(shortest, pings.at(-1)?.[0] ?? 0, ...traces.map((trace) => trace.end_s));
  const topRate = roundUp(Math.max(1, ...traces.map((trace) => ceiling(trace.mbps))));
  const topDelay = roundUp(Math.max(10, ceiling(pings)));
  const peak = quantile(pings, 1);

  /** @param {number} seconds */
  const x = (seconds) => (100 * seconds) / span;
  /** @type {(value: number, top: number, panel: typeof RATE) => number} */
  const y = (value, top, panel) => panel.floor - (panel.floor - panel.top) * Math.min(1, value / top);
  /** @type {(at: number, name?: string) => SVGElement} */
  const rule = (at, name) => svg("line", { x2: "100%", y1: `${at}%`, y2: `${at}%`, class: name });
  /** @type {(left: number, base: number, words: string, more?: Record<string, string | number>) => SVGElement} */
  const text = (left, base, words, more) => svg("text", { x: `${left}%`, y: `${base}%`, dy: -5, ...more }, words);
  /** @type {(name: string, points: Points, top: number, panel: typeof RATE, base: number) => SVGElement | false} */
  const curve = (name, points, top, panel, base) => {
    const [first, last] = [points[0], points.at(-1)];
    if (!first || !last) return false;
    const d = `M${points.map(([t, value]) => `${x(t).toFixed(2)} ${y(value, top, panel).toFixed(2)}`).join("L")}`;
    const area = `${d}V${y(base, top, panel)}H${x(first[0])}z`;
    return svg("g", { class: name }, svg("path", { class: "area", d: area }), svg("path", { class: "line", d }));
  };

  const step = roundUp(span / 7, [1, 2, 5]);
  const ticks = Array.from({ length: Math.ceil((0.95 * span) / step) }, (_, index) => +(index * step).toFixed(1));
  const right = { "text-anchor": "end" };
  return [
    ...traces.flatMap((trace) =>
      [RATE, DELAY].map((panel) =>
        svg("rect", {
          class: "ramp",
          x: `${x(trace.start_s)}%`,
          width: `${x(Math.max(0, trace.ramp_end_s - trace.start_s))}%`,
          y: `${panel.top}%`,
          height: `${panel.floor - panel.top}%`,
        }),
      ),
    ),
    ...[RATE.top, (RATE.top + RATE.floor) / 2, RATE.floor, DELAY.top, DELAY.floor].map((at) => rule(at)),
    idle != null && rule(y(idle, topDelay, DELAY), "idle"),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", overflow: "visible" },
      ...traces.flatMap(({ name, start_s, mbps }) => split([[start_s, 0], ...mbps], gaps).map((run) => curve(name, run, topRate, RATE, 0))),
      ...split(pings, gaps).map((run) => curve("latency", run, topDelay, DELAY, idle ?? pings[0]?.[1] ?? 0)),
    ),
    ...traces.map((trace) => text(Math.min(x(trace.start_s), 84), RATE.floor, capital(trace.name), { class: trace.name, dy: 15 })),
    text(0, RATE.top, "Speed", { class: "" }),
    text(0, DELAY.top, "Latency", { class: "latency" }),
    traces.length > 0 && text(100, RATE.top, topRate < 1000 ? `${topRate} Mbit/s` : `${topRate / 1000} Gbit/s`, right),
    pings.length > 0 && text(100, DELAY.top, `${topDelay} ms${peak > topDelay ? `, peaks to ${delay(peak)}` : ""}`, right),
    ...ticks.map((tick) => text(x(tick), 100, `${tick} s`, { dy: 0, "text-anchor": tick ? "middle" : "start" })),
  ];
}

/** @param {string} description */
export function chartView(description) {
  const plot = svg("svg", { role: "img", "aria-label": description });
  const key = h("figcaption", {}, h("span", {}, "Ramp, not counted"), h("span", {}, "Idle latency"));
  return {
    element: h("figure", { class: "chart card" }, plot, key),
    /** @type {(chart: Chart, idle?: number, shortest?: number) => void} */
    draw: (chart, idle, shortest = 1) => fill(plot, ...marks(chart, idle, shortest)),
  };
}

/** The chart in words: one row for each second of each phase. @param {Chart} chart */
export function chartTable(chart) {
  /** @type {string[][]} */
  const rows = [];
  /** @type {(phase: string, start: number, end: number, rates: Points) => void} */
  const add = (phase, start, end, rates) => {
    const step = Math.max(1, Math.ceil((end - start) / 30));
    for (let from = start; from < end; from += step) {
      const to = Math.min(end, from + step);
      /** @type {(points: Points, format: typeof rate) => string} */
      const middle = (points, format) => {
        const inside = points.filter(([t]) => t > from && t <= to);
        return inside.length ? format(quantile(inside, 0.5)) : NONE;
      };
      const figures = [middle(rates, rate), middle(chart.latency_ms, delay)];
      if (figures.some((figure) => figure !== NONE)) rows.push([`${from.toFixed(1)} s`, phase, ...figures]);
    }
  };
  add("Idle", 0, (chart.download ?? chart.upload)?.start_s ?? 0, []);
  for (const name of DIRECTIONS) {
    const trace = chart[name];
    if (!trace) continue;
    add(`${capital(name)} ramp`, trace.start_s, trace.ramp_end_s, trace.mbps);
    add(capital(name), trace.ramp_end_s, trace.end_s, trace.mbps);
  }
  return table(["From", "Phase", "Speed", "Latency"], rows);
}
