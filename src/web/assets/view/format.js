// Figures as people read them.

/** @import {TestResult, Throughput} from "../../api.js" */
/** @typedef {number | null | undefined} Figure */

export const NONE = "–";
export const DIRECTIONS = /** @type {const} */ (["download", "upload"]);

/** @param {string} word */
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** Three significant digits. @param {number} value */
export const digits = (value) => value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);

/** @param {number} mbps @returns {[string, string]} */
export const rateParts = (mbps) => (mbps < 999.5 ? [digits(mbps), "Mbit/s"] : [digits(mbps / 1000), "Gbit/s"]);

/** @param {number} ms @returns {[string, string]} */
export const delayParts = (ms) => [ms.toFixed(ms < 9.95 ? 1 : 0), "ms"];

/** @param {Figure} mbps */
export const rate = (mbps) => (mbps == null ? NONE : rateParts(mbps).join(" "));

/** @param {Figure} ms */
export const delay = (ms) => (ms == null ? NONE : delayParts(ms).join(" "));

/** @param {Figure} share */
export const percent = (share) => (share == null ? NONE : `${share.toFixed(share > 0 && share < 1 ? 2 : 1)} %`);

/** @param {Figure} count */
export function bytes(count) {
  if (count == null) return NONE;
  return count < 999.5e6 ? `${digits(count / 1e6)} MB` : `${digits(count / 1e9)} GB`;
}

/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** What must be said wherever this direction's figure stands. @param {Throughput | null} load */
export function caveat(load) {
  if (load?.mbps == null) return "";
  return load.lower_bound ? "at least" : load.doubtful ? "doubtful" : "";
}

/** A direction's figure with its caveat. @param {Throughput | null} load */
export function speed(load) {
  if (!load) return "not tested";
  if (load.mbps == null) return "failed";
  return load.lower_bound ? `at least ${rate(load.mbps)}` : rate(load.mbps) + (load.doubtful ? ", doubtful" : "");
}

/** The range of a line that varies, such as "mostly 21 to 55", in the unit of its figure. @param {Throughput | null} load */
export function range(load) {
  if (!load?.varies || !load.range_mbps || load.mbps == null) return "";
  const scale = load.mbps < 999.5 ? 1 : 1000;
  return `mostly ${load.range_mbps.map((mbps) => digits(mbps / scale)).join(" to ")}`;
}

/** The delay that the grade rests on, in words. Results of method 1 do not hold it. @param {TestResult} result */
export function addedDelay(result) {
  const loads = DIRECTIONS.flatMap((direction) => (result[direction]?.added_ms == null ? [] : result[direction]));
  const [worst] = loads.sort((a, b) => (b.added_ms ?? 0) - (a.added_ms ?? 0));
  // Rounding up could show a delay that belongs to the next grade.
  const ms = worst?.added_ms == null ? null : worst.added_ms < 9.95 ? worst.added_ms : Math.floor(worst.added_ms);
  return ms == null ? "" : `Load adds ${worst.latency_lower_bound ? "at least " : ""}${delay(ms)}`;
}
