// The page's other states, its options and its buttons, in Chromium on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertAccessible, assertCalm, open, press, releasedResult, showEarlier, shownResult, text, unfold } from "./checks.js";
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

/** A proxy that asks for `rewrite(url)`, or answers 502 if that is null. Returns its port. */
async function proxyTo(t, daemon, rewrite) {
  const proxy = http.createServer((request, response) => {
    const { method, headers } = request;
    const path = rewrite(request.url);
    if (path === null) return response.writeHead(502).end();
    const onward = http.request({ host: "127.0.0.1", port: daemon.port, path, method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return proxy.address().port;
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

test("a poll that fails does not cost the place in the queue", async (t) => {
  const daemon = await daemonFor(t, { toml: "[limits]\nconcurrent_tests = 1" });
  const first = await visit(t, `${daemon.url}?run&long&single&only=upload`);
  await first.waitForSelector(".live .figure.upload");
  let polls = 0;
  const port = await proxyTo(t, daemon, (url) => (url.endsWith("/progress") && ++polls <= 2 ? null : url));
  const second = await visit(t, `http://127.0.0.1:${port}/?run&single`);
  await until("a poll to get through", () => polls > 3);
  assert.equal(await reach(second, "queued", "failed"), "queued");
  await first.$eval("#stop", (stop) => stop.click());
  assert.equal(await reach(second, "running", "failed"), "running");
});

test("a server that dies in mid-test, and is then gone", async (t) => {
  const daemon = await daemonFor(t);
  const page = await visit(t, `${daemon.url}?run`);
  await page.waitForSelector(".live .figure.download");
  await daemon.kill();
  const killed = Date.now();
  await page.waitForFunction(() => /Nothing is arriving/.test(document.querySelector(".verdict").textContent), { polling: 50 });
  // It takes 1.75 s at most, and the rest allows for a busy machine.
  assert.ok(Date.now() - killed < 5000);
  assert.equal(await text(page, ".live .value b"), "–");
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
  const stripping = await proxyTo(t, plain, (url) => (url.startsWith("/speed") ? url.replace(/^\/speed\/?/, "/") : null));

  const page = await visit(t, "about:blank");
  for (const port of [prefixed.port, stripping]) {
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

  assert.match(await text(page, ".result .warning"), /not stored, so the help desk cannot find it/);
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

test("a private server asks for its token on a page, and keeps the ticket's reference", async (t) => {
  const token = "a-token-of-some-length";
  const daemon = await daemonFor(t, { server: 'base_path = "/speed/"', toml: `[access]\ntoken = "${token}"` });
  const context = await browser.createBrowserContext();
  t.after(() => context.close());
  const page = await context.newPage();
  const submit = async (typed) => {
    await page.type("#token", typed);
    await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  };
  assert.equal((await page.goto(`${daemon.url}speed/?${new URLSearchParams({ ref: MARKUP })}`)).status(), 401);
  assert.equal(await page.$eval("body", (body) => getComputedStyle(body).backgroundColor), "rgb(246, 244, 238)");
  await submit("not-the-token");
  assert.match(await text(page, "[role=alert]"), /not this server’s token/);
  await assertAccessible(page);
  await submit(` ${token} `);
  assert.ok((await text(page, "#cost")).includes(MARKUP));
  assert.doesNotMatch(await page.evaluate(() => location.href), /token/);

  await page.goto(`${daemon.url}speed/no/such/page`);
  await Promise.all([page.waitForNavigation(), page.click("main a")]);
  assert.equal(page.url(), `${daemon.url}speed/`);
});

test("a reference that is too long is named at once, and the longest that the server takes is not", async (t) => {
  const daemon = await daemonFor(t);
  const page = await visit(t, `${daemon.url}?run&single&ref=${"😀".repeat(129)}`);
  assert.match(await text(page, "#notes"), /longer than 128 characters/);
  await page.click("#start");
  await page.waitForSelector(".live .chart .latency .line");
  await page.goto(`${daemon.url}?run&single&ref=${"😀".repeat(128)}`);
  await page.waitForSelector(".live .chart .latency .line");
});

test("a wide, dark logo keeps its shape, stays visible, and is on the saved picture", async (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "speedd-logo-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  fs.chmodSync(folder, 0o755);
  fs.writeFileSync(`${folder}/logo.svg`, '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10"><path d="M0 0h30v10H0z" fill="#123"/></svg>');
  const daemon = await daemonFor(t, { toml: `[page]\nlogo = "${folder}/logo.svg"` });
  const page = await visit(t, daemon.url);
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  const shape = await page.$eval("#logo", (logo) => [logo.width, logo.height, getComputedStyle(logo).backgroundColor]);
  assert.deepEqual(shape, [96, 32, "rgb(255, 255, 255)"]);

  await showEarlier(page, releasedResult());
  await page.evaluate(() => (URL.createObjectURL = (blob) => ((window.saved = blob), "#")));
  await press(page, "Save image");
  await page.waitForFunction(() => window.saved);
  const pixel = await page.evaluate(async () => {
    const pen = new OffscreenCanvas(1200, 630).getContext("2d");
    pen.drawImage(await createImageBitmap(window.saved), 0, 0);
    return [...pen.getImageData(1060, 64, 1, 1).data];
  });
  assert.deepEqual(pixel, [0x11, 0x22, 0x33, 255]);
});

test("a second test by cable is told apart from one that shows nothing", async (t) => {
  const page = await visit(t, (await daemonFor(t)).url);
  const wired = releasedResult();
  const slow = { ...wired.download, mbps: 20, low_mbps: 18, high_mbps: 22 };
  const wireless = { ...wired, download: { ...slow, varies: true } };
  for (const [after, conclusion] of [
    [wired, /most likely your Wi-Fi/],
    [wireless, /not your Wi-Fi/],
    [{ ...wired, download: { ...wired.download, varies: true } }, /part of the trouble/],
    [{ ...wired, kind: "quick" }, /different kinds \(Full test; Quick test\)[^]*do not show/],
    [{ ...wired, findings: [{ code: "server_busy" }] }, /do not show/],
  ]) {
    const told = async (...results) => (await import("./assets/compare.js")).cableComparison(...results).textContent;
    assert.match(await page.evaluate(told, wireless, after), conclusion);
  }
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

  const before = releasedResult();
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
