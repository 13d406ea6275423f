// Why there is no result, and what to do about it.

import { h, svg } from "./view/dom.js";

/** @type {Record<string, [string, string]>} */
const REASONS = {
  unreachable: ["The server does not answer", "It may be down, or this device may be offline. If other sites load, the fault is at the server."],
  network_lost: ["The connection broke off", "The server stopped answering in the middle of the test, so there is no figure to trust."],
  server_budget: ["This server has used up its data", "Its operator limits how much data tests may use. This says nothing about your line."],
  client_budget: ["You have used today’s data", "This server limits how much data one address may use in a day. This says nothing about your line."],
  server_busy: ["The server is full", "Too many people are waiting for a test. This says nothing about your line."],
  client_busy: ["Another test is running here", "Your address already has as many tests as this server allows. Two at once would share your line."],
  queue_expired: ["Your place in the queue lapsed", "Keep this tab in view while you wait."],
  token_required: ["This server is private", "Open it with the link that its operator gave you."],
  missing: ["This result is not here", "The link may be incomplete, or the result has been deleted or has expired."],
  unreadable: ["This result cannot be read just now", "The server’s database has a problem. The link may work again later."],
};

/** @param {number} seconds */
function wait(seconds) {
  const format = new Intl.RelativeTimeFormat("en");
  if (seconds > 48 * 3600) return format.format(Math.ceil(seconds / 86400), "day");
  if (seconds > 3600) return format.format(Math.ceil(seconds / 3600), "hour");
  return seconds > 60 ? format.format(Math.ceil(seconds / 60), "minute") : format.format(seconds, "second");
}

/** @param {{code: string, message?: string, retryAfter?: number}} failure */
export function explain({ code, message, retryAfter }) {
  const [title, cause] = REASONS[code] ?? ["The test could not run", message ?? ""];
  return { title, text: retryAfter ? `${cause} Try again ${wait(retryAfter)}.` : cause };
}

/** @type {(failure: Parameters<typeof explain>[0], button: HTMLElement) => HTMLElement} */
export function failureView(failure, button) {
  const { title, text } = explain(failure);
  const brokenLine = svg("path", { d: "M1 23h9c13 0 8-17 21-17h4m7-4 8 8m0-8-8 8" });
  return h(
    "section",
    { class: "failure", "data-failure": failure.code },
    svg("svg", { viewBox: "0 0 52 25", "aria-hidden": "true" }, brokenLine),
    h("h2", {}, title),
    h("p", {}, text),
    button,
  );
}

/** @type {(code: string, title: string, text: string) => HTMLElement} */
const notice = (code, title, text) => h("div", { class: "notice card", "data-failure": code }, h("h2", {}, title), h("p", {}, text));

export const hiddenNotice = () =>
  notice("hidden", "This tab was hidden during the test", "Browsers slow down tabs that are out of view, so these figures may be too low. Test again and keep it in front.");

/** One of the two address families gave no result. @type {(family: string, failure: Parameters<typeof explain>[0]) => HTMLElement} */
export function familyNotice(family, failure) {
  const { title, text } = explain(failure);
  const cause = failure.code === "unreachable" ? `The server could not be reached that way. Most likely your line has no ${family}.` : `${title}. ${text}`;
  return notice(failure.code, `No result over ${family}`, cause);
}
