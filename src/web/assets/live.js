// A test while it runs. Reports only change the data; a timer draws, so drawing costs the same on any line.

import { chartView, quantile } from "./view/chart.js";
import { fill, h } from "./view/dom.js";
import { capital, delay, delayParts, DIRECTIONS, NONE, rate, rateParts } from "./view/format.js";
import { label } from "./view/result.js";

/** @import {Chart, Direction} from "../api.js" */
/** @import {Report, Start} from "./engine/protocol.js" */

const DRAW_EVERY_MS = 250;

const CAPTIONS = {
  connecting: "Reaching the server.",
  queued: "Others are testing right now. Yours starts by itself as soon as the server is free.",
  idle: "Timing the round trip to the server while your line is quiet.",
  download: "Filling your line to find its download speed. If latency climbs below, calls and games suffer when the line is busy.",
  loss: "Some packets had to be sent again. Checking whether the line loses them at a gentle pace too.",
  upload: "Now the other way. Only what really reaches the server is counted.",
  both: "Now both ways at once, as in a video call during a backup.",
};

/**
 * @param {Omit<Start, "type">} options
 * @param {string} over Names the address family when two are tested.
 * @param {(words: string) => void} announce
 */
export function liveView(options, over, announce) {
  /** @type {Chart} */
  const chart = { download: null, upload: null, latency_ms: [] };
  /** @type {Partial<Record<Direction | "latency", number>>} */
  const latest = {};
  /** @type {Set<Direction>} */
  const ramped = new Set();
  /** @type {keyof CAPTIONS} */
  let phase = "connecting";
  /** @type {Direction | "latency"} */
  let now = "latency";
  let place = 0;

  const names = /** @type {const} */ (["latency", ...(options.only ? [options.only] : DIRECTIONS)]);
  const top = h("div", { class: "figures" });
  const caption = h("p", { class: "verdict" });
  const plot = chartView("Speed above latency over time, as it is measured.");

  function draw() {
    const waiting = phase === "connecting" || phase === "queued";
    const figure = latest[now];
    const measured = figure == null ? [NONE, "\xa0"] : (now === "latency" ? delayParts : rateParts)(figure);
    const [number, unit] = phase === "queued" ? [String(place), place === 1 ? "You are next" : `${place - 1} ahead of you`] : measured;
    const heading = waiting
      ? h("p", { class: "label" }, phase === "queued" ? "Your place in the queue" : "Connecting")
      : label(now, capital(now) + over);
    const steps = names.map((name, index) => {
      const past = index < names.indexOf(now);
      const attributes = { class: past ? `${name} past` : name, "aria-current": !waiting && name === now && "step" };
      return h("li", attributes, capital(name), past && h("b", {}, (name === "latency" ? delay : rate)(latest[name])));
    });
    fill(
      top,
      h("div", { class: waiting ? "figure" : `figure ${now}` }, heading, h("p", { class: "value" }, h("b", {}, number), unit)),
      h("ol", { class: "steps" }, ...steps),
    );
    if (caption.textContent !== CAPTIONS[phase]) caption.textContent = CAPTIONS[phase];
    plot.draw(chart, latest.latency, (options.kind === "long" ? 30 : 5) * (names.length - 1) + 1);
  }

  /** @param {Report} report */
  function update(report) {
    if (report.type === "queued") {
      if (report.position !== place) announce(`Waiting. Your place in the queue is ${report.position}.`);
      [phase, place] = ["queued", report.position];
    } else if (report.type === "phase") {
      ({ phase } = report);
      announce(`Measuring ${phase === "idle" ? "latency" : phase}${over}.`);
      if (phase === "download" || phase === "upload") {
        now = phase;
        chart[phase] = { start_s: report.t, ramp_end_s: report.t, end_s: report.t, mbps: [], gaps_s: [] };
      }
    } else if (report.type === "ping") {
      chart.latency_ms.push([report.t, report.ms]);
      if (phase === "idle") latest.latency = quantile(chart.latency_ms, 0.5);
    } else if (report.type === "rate" || report.type === "ramp") {
      const trace = chart[report.direction];
      if (!trace) return;
      if (report.type === "ramp" || !ramped.has(report.direction)) trace.ramp_end_s = report.t;
      if (report.type === "ramp") return void ramped.add(report.direction);
      trace.mbps.push([report.t, report.mbps]);
      trace.end_s = report.t;
      latest[report.direction] = report.estimate;
    }
  }

  draw();
  const timer = setInterval(draw, DRAW_EVERY_MS);
  const element = h("section", { class: "result live" }, h("h2", { class: "unseen" }, "Test in progress"), top, caption, plot.element);
  return { element, update, close: () => clearInterval(timer) };
}
