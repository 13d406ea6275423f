// What folds away beneath a result.

import { h, table } from "./dom.js";
import { bytes, capital, delay, digits, NONE, percent } from "./format.js";

/** @import {Latency, TestResult, Throughput} from "../../api.js" */

/** Facts about the test as a whole; unknown ones are left out. @param {TestResult} result */
export function facts({ path, client, ...result }) {
  const unseen = path.proxied && "Hidden by a proxy";
  return Object.entries({
    Reliability: capital(result.trust),
    Protocol: path.http && `HTTP/${path.http}${path.tls ? " with TLS" : ""}${path.proxied ? ", through a proxy" : ""}`,
    "Congestion control": path.congestion_control ?? unseen,
    Connections: path.streams?.toString(),
    Duration: result.duration_s != null && `${result.duration_s.toFixed(1)} s`,
    "Data used": result.bytes != null && bytes(result.bytes),
    Provider: client.provider,
    "Measured by": result.source === "speedd" ? `speedd (${result.tool})` : `${result.tool} (${result.source})`,
  }).flatMap(([name, value]) => (value ? [[name, value]] : []));
}

/** @param {TestResult} result */
export function detailsView(result) {
  const loads = [result.download, result.upload];
  const latencies = [result.idle, ...loads].map((phase) => phase?.latency_ms);
  /** @type {(name: string, cell: (load: Throughput) => string) => string[]} */
  const byLoad = (name, cell) => [name, ...loads.map((load) => (load ? cell(load) : NONE))];
  /** @type {(name: string, key: keyof Latency) => string[]} */
  const byLatency = (name, key) => [name, ...latencies.map((latency) => delay(latency?.[key]))];
  /** @param {Throughput} load */
  const interval = ({ low_mbps: low, high_mbps: high, lower_bound }) => {
    if (low == null || high == null) return NONE;
    return lower_bound ? `${digits(low)} or more` : `${digits(low)} to ${digits(high)}`;
  };
  const { ip } = result.client;
  return h(
    "div",
    { class: "facts" },
    h(
      "div",
      {},
      table(
        ["", "Download", "Upload"],
        [
          byLoad("Interval, Mbit/s", interval),
          byLoad("Second by second, Mbit/s", (load) => load.range_mbps?.map(digits).join(" to ") ?? NONE),
          byLoad("Measured from", (load) => load.window_s?.map((seconds) => `${seconds.toFixed(1)} s`).join(" to ") ?? NONE),
          byLoad("Line loss", (load) => percent(load.loss_percent)),
          byLoad("Resent at full rate", (load) => percent(load.retransmit_percent)),
          byLoad("Data", (load) => bytes(load.bytes || null)),
        ],
      ),
      table(
        ["Latency", "Idle", "Download", "Upload"],
        [byLatency("Median", "median"), byLatency("95 % under", "p95"), byLatency("Worst", "max"), byLatency("Jitter", "jitter")],
      ),
    ),
    table(["This test", ""], [...facts(result), ...(ip ? [["Your address", ip]] : [])]),
  );
}
