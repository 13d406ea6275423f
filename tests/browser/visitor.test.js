// What visitors do around a test, in Chromium on an emulated line with a deep queue.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertAccessible, assertCalm, open, press, releasedResult, showEarlier, shownResult, text, unfold } from "./checks.js";
import { launch, reach, startDaemon, startLine } from "./support.js";

let line, daemon, browser;
before(async () => {
  line = await startLine("20/10,rtt=30,queue=200");
  daemon = await startDaemon({ line });
  browser = await launch("chromium", { line });
});
after(() => browser.close().then(daemon.stop).then(line.stop));

/** A tab with its own cookies and history, whose browser sends these headers. */
async function visit(t, address, headers = {}) {
  const context = await browser.createBrowserContext();
  t.after(() => context.close());
  const page = await open(context, "about:blank", { width: 320, height: 640 });
  await page.setExtraHTTPHeaders(headers);
  await page.goto(daemon.url + address);
  return page;
}

async function finished(page) {
  assert.equal(await reach(page, "done", "failed"), "done", await text(page));
  return shownResult(page);
}

const state = (page) => page.$eval("body", (body) => body.dataset.state);

test("a quick test to save data, then a reload, a double tap, Stop, and someone's link", async (t) => {
  const page = await visit(t, "?ref=T-1", { "save-data": "on" });
  await press(page, "Choose the quick test");
  await page.click("#start");
  const quick = await finished(page);
  assert.equal(quick.kind, "quick");
  assert.match(await text(page, ".figure.download"), /Likely [\d.]+ to [\d.]+|at least/);
  assert.match(await text(page, ".stamp"), /Quick test/);
  await assertAccessible(page);

  await page.reload();
  assert.equal((await finished(page)).id, quick.id);
  await assertCalm(page);

  await page.click("#start", { count: 2 });
  await sleep(800);
  assert.equal(await state(page), "running");
  await page.click("#stop");
  assert.match(await text(page), /stopped before it finished/);

  await page.click("#start");
  await page.reload();
  assert.match(await text(page), /stopped before it finished/);
  await Promise.all([page.waitForNavigation(), page.click("h1 a")]);
  assert.equal(page.url(), `${daemon.url}?ref=T-1`);
  assert.doesNotMatch(await text(page), /stopped/);

  await page.goto(`${daemon.url}r/${quick.id}`);
  await showEarlier(page, releasedResult());
  assert.equal(await page.evaluate(() => location.href), daemon.url);
  await page.evaluate(() => history.back());
  await page.waitForSelector("#offer-full");
  await Promise.all([page.waitForNavigation(), press(page, "Run the full test")]);
  await reach(page, "running");
  assert.equal(await page.$eval("#options", (form) => form.elements.kind.value), "full");
});

test("a line that looks wireless is tested again and compared, in the reader's language", async (t) => {
  const page = await visit(t, "?only=download", { "accept-language": "de-CH, en;q=0.5" });
  const wireless = releasedResult();
  wireless.download.varies = true;
  await showEarlier(page, wireless);
  assert.equal(await text(page, ".verdict"), wireless.summary, "a released result keeps its words");
  await page.click("#offer-cable button");
  await reach(page, "running");
  const result = await finished(page);
  assert.match(await text(page, ".conclusion"), /WLAN/);
  assert.match(await text(page, ".figure.download b"), /^\d+,\d+$/);
  assert.match(await text(page, ".findings"), /Die Latenz stieg/);
  assert.match(result.findings.find(({ code }) => code === "bufferbloat").message, /^Latency rose/);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").flatMap(({ name }) => name.match(/words\/.*/) ?? []));
  assert.deepEqual(loaded, ["words/de.js"]);

  await Promise.all([page.waitForNavigation(), page.select("#language", "ar")]);
  assert.equal((await finished(page)).id, result.id);
  assert.match(await text(page, ".verdict"), /\p{Script=Arabic}/u);
  await page.goto(`${daemon.url}r/${result.id}`);
  assert.deepEqual(await page.$eval("html", ({ lang, dir }) => [lang, dir]), ["ar", "rtl"]);
  await unfold(page);
  await assertAccessible(page);

  for (const language of await page.$$eval("#language option", (options) => options.map(({ value }) => value))) {
    await page.goto(`${daemon.url}r/${result.id}?lang=${language}`);
    await unfold(page);
    assert.doesNotMatch(await text(page, "body"), /undefined|NaN|[{}`]/, language);
    assert.equal(await page.$eval("html", (html) => html.scrollWidth - html.clientWidth <= 0), true, `${language} is too wide`);
    assert.deepEqual(await page.evaluate(() => window.seen.faults), []);
  }

  await page.setJavaScriptEnabled(false);
  await page.goto(`${daemon.url}r/${result.id}?lang=ja`);
  assert.match(await text(page, "main"), /遅延/);
});

test("both ways at once are shown live and in the result", async (t) => {
  const page = await visit(t, "?run&both");
  await page.waitForFunction(() => /\d[^]*Upload[^]*\d/.test(document.querySelector(".live .pair")?.innerText), { timeout: 90_000 });
  const { both } = await finished(page);
  const shown = await page.$$eval(".together b", (figures) => figures.map(({ textContent }) => parseFloat(textContent)));
  [both.download.mbps, both.upload.mbps, both.latency_ms.median].forEach((figure, row) => assert.ok(Math.abs(shown[row] - figure) <= 0.5, `${shown}`));
  await assertAccessible(page);
});
