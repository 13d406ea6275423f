// The page's other states, its options and its buttons, in Chromium on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertAccessible, assertCalm, open, press, shownResult, text, unfold } from "./checks.js";
import { launch, reach, startDaemon } from "./support.js";

const MARKUP = `"'><img src=x onerror=alert(1)></script>&amp;`;

let browser;
before(async () => (browser = await launch("chromium", { hosts: { "speed.test": "127.0.0.1" } })));
after(() => browser.close());

async function daemonFor(t, options) {
  const daemon = await startDaemon(options);
  t.after(daemon.stop);
  return daemon;
}

async function visit(t, url) {
  const page = await open(browser, url);
  t.after(() => page.close());
  return page;
}

async function until(what, probe) {
  for (let tries = 0; tries < 300; tries++) {
    if (await probe()) return;
    await sleep(100);
  }
  assert.fail(`waited in vain for ${what}`);
}

async function assertFailure(page, words) {
  assert.equal(await reach(page, "done", "failed"), "failed");
  assert.match(await text(page), words);
  assert.equal(await page.$eval("#result-json", (element) => element.textContent), "");
  assert.ok(await page.$(".failure #start"), "offers another try");
  await assertCalm(page);
  await assertAccessible(page);
}

test("a queued test shows its place, and Stop frees the place for it", async (t) => {
  const daemon = await daemonFor(t, { toml: "[limits]\nconcurrent_tests = 1" });
  const first = await visit(t, `${daemon.url}?run&long&single`);
  await first.waitForSelector(".live .figure.download");
  const second = await visit(t, `${daemon.url}?run&long&single`);
  await reach(second, "queued");
  await second.waitForFunction(() => document.querySelector(".live .value").textContent === "1You are next");

  const stopped = await first.$eval("#stop", async (stop) => {
    stop.click();
    await new Promise((resolve) => setTimeout(resolve));
    return document.body.dataset.state;
  });
  assert.equal(stopped, "idle");
  await until("the worker to end", () => first.workers().length === 0);
  await second.waitForSelector(".live .figure.latency, .live .figure.download");
  await assertCalm(second);
});

test("a server that dies in mid-test, and is then gone", async (t) => {
  const daemon = await daemonFor(t);
  const page = await visit(t, `${daemon.url}?run`);
  await page.waitForSelector(".live .figure.download");
  await daemon.kill();
  await assertFailure(page, /connection broke off/);
  await page.click("#start");
  await assertFailure(page, /server cannot be reached/);
});

test("a spent budget says when to come back", async (t) => {
  const daemon = await daemonFor(t, { toml: '[limits]\nexempt = []\nclient_daily_bytes = "1 MB"' });
  await fetch(`${daemon.url}2m`).then((reply) => reply.arrayBuffer()).catch(() => "cut by the budget");
  await assertFailure(await visit(t, `${daemon.url}?run`), /used today’s data[^]*Try again in \d+/);
});

test("a link to no result", async (t) => {
  const daemon = await daemonFor(t);
  const page = await visit(t, `${daemon.url}r/none`);
  await assertFailure(page, /result is not here/);
  await Promise.all([page.waitForNavigation(), page.click("#start")]);
  await reach(page, "running");
});

test("without JavaScript there is a curl line whose address works", async (t) => {
  const daemon = await daemonFor(t, { server: 'base_path = "/speed/"' });
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.setJavaScriptEnabled(false);
  await page.goto(`${daemon.url}speed/`);
  const shown = await text(page, "main");
  assert.doesNotMatch(shown, /Start the test/);
  const reply = await fetch(shown.match(/curl .*'(http.*)'/)[1], { method: "HEAD" });
  assert.equal(reply.headers.get("content-length"), "100000000");
});

test("under a path: with or without the last slash, prefix stripped or not", async (t) => {
  const [prefixed, plain] = [await daemonFor(t, { server: 'base_path = "/speed/"' }), await daemonFor(t)];
  const stripping = http.createServer((request, response) => {
    if (!request.url.startsWith("/speed")) return response.writeHead(404).end();
    const { method, headers } = request;
    const onward = http.request(plain.url + request.url.replace(/^\/speed\/?/, ""), { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await once(stripping.listen(0, "127.0.0.1"), "listening");
  t.after(() => stripping.close().closeAllConnections());

  const page = await visit(t, "about:blank");
  for (const port of [prefixed.port, stripping.address().port]) {
    for (const path of ["speed", "speed/"]) {
      await page.goto(`http://127.0.0.1:${port}/${path}?run&ref=a`);
      await page.waitForSelector(".live .chart .latency .line");
      assert.equal(await page.evaluate(() => location.href), `http://127.0.0.1:${port}/speed/?ref=a`);
      await page.click("#stop");
    }
  }
});

test("a private, branded server that stores nothing: options, markup, saving and copying", async (t) => {
  const token = "a-token-of-some-length";
  const words = JSON.stringify(MARKUP);
  const daemon = await daemonFor(t, {
    toml: `[page]\ntitle = ${words}\ncontact = ${words}\nprivacy = ${words}\naccent = "#ffee00"
      [access]\ntoken = "${token}"\n[results]\nstore = false`,
  });
  // Not a secure context, like a server on a LAN: there is no clipboard API.
  const page = await visit(t, `http://speed.test:${daemon.port}/?${new URLSearchParams({ token, ref: MARKUP })}`);
  assert.doesNotMatch(await page.evaluate(() => location.href), /token/);
  await unfold(page);
  await page.click("#single");
  await page.click("[value=download]");
  await page.click("#start");
  assert.equal(await reach(page, "done", "failed"), "done", await text(page));
  const result = await shownResult(page);
  assert.deepEqual([result.upload, result.path.streams, result.reference], [null, 1, MARKUP]);
  assert.match(await text(page, ".figure.upload"), /Not tested/);

  assert.equal(await page.$("img"), null);
  for (const place of ["h1", "footer", ".prose", ".stamp", "#history"]) assert.ok((await text(page, place)).includes(MARKUP), place);
  const [red, green, blue] = await page.$eval("#start", (start) => getComputedStyle(start).backgroundColor.match(/\d+/g).map(Number));
  assert.ok(red > green && green > blue, "the accent keeps its hue");
  await assertAccessible(page);

  assert.doesNotMatch(await text(page, ".share"), /link/);
  await page.evaluate(() => addEventListener("copy", (event) => (window.copied = event.target.value)));
  await press(page, "Copy as text");
  const copied = await (await page.waitForFunction(() => window.copied)).jsonValue();
  for (const part of [MARKUP, result.summary, "Upload: Not tested"]) assert.ok(copied.includes(part), copied);

  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "speedd-saved-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  await (await page.createCDPSession()).send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
  const saved = async (button, ending) => {
    await press(page, button);
    const find = () => fs.readdirSync(folder).find((name) => name.endsWith(ending));
    await until(ending, find);
    return fs.readFileSync(path.join(folder, find()));
  };
  assert.deepEqual(JSON.parse(await saved("Save JSON", ".json")), { ...result, client: { ...result.client, ip: null } });
  assert.equal((await saved("Save image", ".png")).toString("latin1", 1, 4), "PNG");
  assert.deepEqual(await page.evaluate(() => window.seen.faults), []);
});

test("earlier tests are compared, and doubt is never shown as a change", async (t) => {
  const daemon = await daemonFor(t);
  const page = await visit(t, daemon.url);
  const remember = async (json) => {
    await page.evaluate((value) => localStorage.setItem("speedd:/", value), json);
    await page.reload();
    await unfold(page);
  };
  for (const damaged of ["{", "7", "[null, {}]", '[{"idle": {}, "upload": {"mbps": "12"}}]']) {
    await remember(damaged);
    assert.match(await text(page, "#history"), /will be listed here/);
  }

  const before = JSON.parse(fs.readFileSync(new URL("result.json", import.meta.url)));
  const afterwards = structuredClone(before);
  afterwards.download.latency_ms.median = before.download.latency_ms.median - 30;
  for (const key of ["mbps", "low_mbps", "high_mbps"]) afterwards.download[key] *= 0.9;
  Object.assign(afterwards.upload, { mbps: 5, lower_bound: true });
  afterwards.client = { ip: null, provider: MARKUP + "W".repeat(60) };
  await remember(JSON.stringify([afterwards, before]));
  for (const box of await page.$$("#history input")) await box.click();
  await page.waitForSelector(".comparison");
  const changes = await page.$$eval(".comparison tbody tr", (rows) => rows.map((row) => row.lastChild.textContent));
  assert.deepEqual(changes.slice(0, 5), ["−10 %worse", "Cannot tell", "Same", "−30 msbetter", "Cannot tell"]);

  await page.click("#history .link");
  await reach(page, "done");
  assert.match(await text(page, ".figure.upload"), /at least/);
  assert.deepEqual(await page.$$eval(".doubtful b", (all) => all.map((figure) => figure.textContent)), ["5.00"]);
  await unfold(page);
  assert.ok((await text(page, ".facts")).includes(MARKUP));
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await sleep(300);
  await assertAccessible(page);

  const stored = () => page.evaluate(() => JSON.parse(localStorage.getItem("speedd:/")));
  await press(page, "Forget these tests");
  assert.deepEqual(await stored(), []);
  assert.match(await text(page, "#history"), /copies on the server stay/);
  await press(page, "Undo");
  assert.deepEqual(await stored(), [afterwards, before]);
});
