// The page's states. `body[data-state]` goes from `idle` through `queued` and `running` to `done` or `failed`.

import { comparison } from "./compare.js";
import { explain, failureView, familyNotice, hiddenNotice } from "./failure.js";
import { historyView } from "./history.js";
import { liveView } from "./live.js";
import { runTest } from "./run.js";
import { shareView } from "./share.js";
import { byId, fill, h } from "./view/dom.js";
import { bytes, delay, speed } from "./view/format.js";
import { resultView } from "./view/result.js";

/** @import {PageData, TestResult} from "../api.js" */
/** @import {Report, Start} from "./engine/protocol.js" */
/** @import {Child} from "./view/dom.js" */

/** What a steady line takes for one direction, and what 100 Mbit/s carries. */
const USUAL_LOAD_S = 5;
const BYTES_A_SECOND = 12e6;

/** @type {PageData} */
const data = JSON.parse(byId("page-data").textContent ?? "");
const root = new URL(data.root, location.href);
const isSharedLink = Boolean(data.result ?? data.failure);
const query = new URLSearchParams(location.search);
/** This origin knows the token from a cookie. The two other names must be told, also after a reload. */
const token = query.get("token") ?? history.state?.token;

const [view, start, stop, cost] = [byId("view"), byId("start"), byId("stop"), byId("cost")];
const welcome = view.firstElementChild;
const form = /** @type {HTMLFormElement} */ (byId("options"));
const earlier = historyView(byId("history"), `speedd:${root.pathname}`, (result) => {
  showResult(result);
  start.focus();
});

/** @param {string} words */
function announce(words) {
  byId("announcer").textContent = words;
}

/** @type {(state: string, ...content: Child[]) => void} */
function show(state, ...content) {
  document.body.dataset.state = state;
  byId("result-json").textContent = "";
  stop.hidden = state !== "running";
  if (state === "running") start.remove();
  fill(view, ...content);
  scrollTo(0, 0);
}

/** @type {(result: TestResult, ...notices: Child[]) => void} */
function showResult(result, ...notices) {
  const share = shareView(result, { root, publicUrl: data.public_url ?? root, announce });
  show(result.trust === "invalid" ? "failed" : "done", h("div", { class: "wrap" }, ...notices, resultView(result, share)));
  byId("result-json").textContent = JSON.stringify(result);
  start.textContent = isSharedLink ? "Test my line" : "Test again";
  stop.before(start);
  const latency = delay(result.idle.latency_ms?.median);
  announce(`Download ${speed(result.download)}, upload ${speed(result.upload)}, latency ${latency}. ${result.summary}`);
}

/** @param {Parameters<typeof explain>[0]} failure */
function showFailure(failure) {
  start.textContent = isSharedLink ? "Test my line" : "Try again";
  show("failed", h("div", { class: "wrap" }, failureView(failure, start)));
  announce(Object.values(explain(failure)).join(". "));
}

function showWelcome() {
  start.textContent = "Start the test";
  cost.before(start);
  show("idle", welcome);
  announce("Stopped.");
}

/** @returns {Omit<Start, "type" | "base"> & {families: boolean}} */
function options() {
  const chosen = new FormData(form);
  const only = chosen.get("only");
  return {
    kind: chosen.has("long") ? /** @type {const} */ ("long") : undefined,
    single: chosen.has("single"),
    only: only === "download" || only === "upload" ? only : undefined,
    families: chosen.has("families") && data.family_hosts !== null,
    reference: query.get("ref") || undefined,
  };
}

function showCost() {
  const { kind, only, families, reference } = options();
  const long = kind === "long";
  const loads = (only ? 1 : 2) * (families ? 2 : 1);
  const longest = loads * data.load_s[long ? 1 : 0];
  const usual = long ? longest : loads * USUAL_LOAD_S;
  /** @param {number} seconds */
  const used = (seconds) => bytes(seconds * BYTES_A_SECOND).replace(" ", "\xa0");
  const more = long ? "" : `, up to ${used(longest)} if it is unsteady`;
  const words = `About ${usual + 2} seconds and ${used(usual)} on a 100\xa0Mbit/s line${more}. Twice the speed uses twice the data.`;
  fill(cost, words, reference && h("small", {}, "Reference ", h("bdi", {}, reference)));
}

/** @type {(base: URL, over: string, signal: AbortSignal) => ReturnType<typeof runTest>} */
async function measure(base, over, signal) {
  const settings = { ...options(), base: base.href, token: base.origin === root.origin ? undefined : token };
  const live = liveView(settings, over, announce);
  show("running", h("div", { class: "wrap" }, live.element));
  stop.focus();
  /** @param {Report} report */
  const onReport = (report) => {
    if (report.type === "queued" || report.type === "phase") document.body.dataset.state = report.type === "queued" ? "queued" : "running";
    live.update(report);
  };
  const outcome = await runTest(settings, onReport, signal);
  live.close();
  if (outcome?.type === "result") earlier.add(outcome.result);
  return outcome;
}

async function test() {
  const stopper = new AbortController();
  stop.onclick = () => stopper.abort();
  const hosts = (options().families && data.family_hosts) || [root.hostname];
  const names = ["IPv4", "IPv6"];
  const outcomes = [];
  for (const [index, hostname] of hosts.entries()) {
    const outcome = await measure(Object.assign(new URL(root), { hostname }), hosts.length > 1 ? ` over ${names[index]}` : "", stopper.signal);
    if (!outcome) return showWelcome();
    outcomes.push(outcome);
  }

  const results = outcomes.flatMap((outcome) => (outcome.type === "result" ? [outcome.result] : []));
  const failure = outcomes.find((outcome) => outcome.type === "failed");
  const [first, second] = results;
  if (!first) return failure && showFailure(failure);
  const shown = names[outcomes[0] === failure ? 1 : 0];
  showResult(
    first,
    outcomes.some((outcome) => outcome.wasHidden) && hiddenNotice(),
    second && comparison("IPv4 beside IPv6", ["IPv4", "IPv6"], first, second),
    failure && familyNotice(names[outcomes.indexOf(failure)] ?? "", failure),
    hosts.length > 1 && h("h2", {}, `Over ${shown}`),
  );
}

/** Options in the address choose themselves: `?long&single&only=upload&families`. */
function readAddress() {
  for (const input of form.querySelectorAll("input")) {
    if (query.has(input.name)) input.checked = input.type === "checkbox" || query.get(input.name) === input.value;
  }
  const run = query.has("run");
  // A reload must not spend more data, nor a copied address give the token away.
  query.delete("run");
  query.delete("token");
  if (run || token) history.replaceState({ token }, "", location.pathname + (query.size ? `?${query}` : ""));
  return run;
}

start.onclick = async () => {
  if (isSharedLink) {
    const chosen = [...new FormData(form)].flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
    return location.assign(`${root}?${new URLSearchParams([["run", ""], ...chosen])}`);
  }
  await test();
  start.focus();
};
start.removeAttribute("disabled");
form.onchange = showCost;
byId("families-option").hidden = !data.family_hosts;

const runAtOnce = readAddress();
showCost();
if (data.result) showResult(data.result);
else if (data.failure) showFailure({ code: data.failure });
else if (runAtOnce && !document.hidden) start.click();
else if (runAtOnce) document.addEventListener("visibilitychange", () => start.click(), { once: true });
