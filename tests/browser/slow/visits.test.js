// Visits that take several tests, or most of a long one.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertAccessible, assertCalm, DESKTOP, open, PHONE, shownResult, text, unfold } from "../checks.js";
import { launch, reach, startDaemon, startLine } from "../support.js";

test("every state is accessible, at both sizes, light and dark", async (t) => {
  const line = await startLine("10/5,rtt=30,queue=200");
  const daemon = await startDaemon({ line, toml: "[limits]\nconcurrent_tests = 1\n[page]\ncontact = 'noc@example.net'" });
  const browser = await launch("chromium", { line });
  t.after(() => browser.close().then(daemon.stop).then(line.stop));

  async function audit(page) {
    await page.bringToFront();
    for (const viewport of [{ width: 320, height: 568 }, PHONE, DESKTOP]) {
      await page.setViewport(viewport);
      for (const value of ["light", "dark"]) {
        await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }, { name: "prefers-reduced-motion", value: "reduce" }]);
        assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
        await assertAccessible(page);
      }
    }
  }

  const page = await open(browser, `${daemon.url}?long&only=download`);
  await page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
  await unfold(page);
  await audit(page);
  await page.click("#start");
  await page.waitForSelector(".live .chart .download .line");
  await audit(page);
  const waiting = await open(browser, `${daemon.url}?run`);
  await reach(waiting, "queued");
  await audit(waiting);
  await waiting.close();
  await reach(page, "done", "failed");
  await unfold(page);
  await audit(page);
  await audit(await open(browser, `${daemon.url}r/none`));
});

for (const name of ["chromium", "firefox"]) {
  test(`${name}: a tab that was hidden says so`, async (t) => {
    const line = await startLine("20,rtt=20");
    const daemon = await startDaemon({ line });
    const browser = await launch(name, { line });
    t.after(() => browser.close().then(daemon.stop).then(line.stop));

    const page = await open(browser, `${daemon.url}?run&only=download`);
    await page.waitForSelector(".live .figure.download");
    await (await browser.newPage()).bringToFront();
    await reach(page, "done", "failed");
    await page.bringToFront();
    assert.match(await text(page, ".notice"), /tab was hidden/);
    const { trust, findings } = await shownResult(page);
    assert.notEqual(trust, "good");
    assert.ok(findings.some(({ code }) => code === "interrupted"));
    assert.ok(await page.$(".download .doubtful"));
  });
}

test("IPv4 beside IPv6 on a private server, and with no IPv6", async (t) => {
  const token = "a-token-of-some-length";
  const toml = `[page]\nipv4_host = "v4.speed.test"\nipv6_host = "v6.speed.test"\n[access]\ntoken = "${token}"`;
  const browser = await launch("chromium", { hosts: { "speed.test": "127.0.0.1", "v4.speed.test": "127.0.0.1", "v6.speed.test": "[::1]" } });
  t.after(() => browser.close());

  async function visit(hosts) {
    const daemon = await startDaemon({ hosts, toml, server: 'public_url = "http://speed.test/"' });
    t.after(daemon.stop);
    const page = await open(browser, `http://speed.test:${daemon.port}/?token=${token}&families&only=upload`);
    // The token has left the address by now, and must outlast that.
    await page.reload();
    await page.click("#start");
    assert.equal(await reach(page, "done", "failed"), "done", await text(page));
    await assertCalm(page);
    await assertAccessible(page);
    return page;
  }

  const both = await visit(["127.0.0.1", "[::1]"]);
  assert.match(await text(both, ".comparison"), /IPv4\s+IPv6[^]*Upload\s.*bit\/s\s.*bit\/s/);
  assert.equal((await shownResult(both)).client.ip, "127.0.0.1");
  assert.match(await text(await visit(["127.0.0.1"]), ".notice"), /No result over IPv6/);
});

test("when the visitor's own network drops, the server is not blamed", async (t) => {
  const line = await startLine("10,rtt=20");
  const daemon = await startDaemon({ line });
  const browser = await launch("chromium", { line });
  t.after(() => browser.close().then(daemon.stop).then(line.stop));

  const page = await open(browser, `${daemon.url}?run&long`);
  await page.waitForSelector(".live .chart .download .line");
  execFileSync("ip", ["-n", line.clientNs, "address", "flush", "to", line.clientIp]);
  await page.waitForFunction(() => /lost its network/.test(document.querySelector("#view").textContent));
  assert.equal(await reach(page, "done", "failed"), "failed");
  assert.match(await text(page), /This device went offline/);
});
