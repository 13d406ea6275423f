// The page's packets, over a WebRTC data channel on plain HTTP.

import assert from "node:assert/strict";
import test from "node:test";
import { launch, reach, runTest, startDaemon, startLine } from "./support.js";

async function open(t, name, spec) {
  const line = await startLine(spec);
  const daemon = await startDaemon({ line });
  const browser = await launch(name, { line });
  t.after(async () => {
    await browser.close();
    await daemon.stop();
    await line.stop();
  });
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  return { page, url: daemon.url, errors };
}

const shows = (page, selector, pattern) =>
  page.waitForFunction((selector, source) => new RegExp(source).test(document.querySelector(selector)?.textContent), {}, selector, pattern.source);

for (const name of ["chromium", "firefox"]) {
  test(`in ${name}, a stability test shows the loss in its direction, live and in a shared result`, async (t) => {
    const { page, url, errors } = await open(t, name, "20,rtt=20,loss=5/0");
    await page.goto(`${url}?stability=8`);
    const [result] = await Promise.all([runTest(page), shows(page, "[data-state=running] .figure.download small", /[1-9]\d* of \d+/)]);
    const { sent, down_lost, down_sent, down_loss_percent, up_lost } = result.packets.idle;
    assert.ok(sent > 200 && down_loss_percent > 1 && down_loss_percent < 12 && up_lost === 0, JSON.stringify(result.packets.idle));

    await page.goto(`${url}r/${result.id}`);
    await reach(page, "done");
    await shows(page, ".figure.download small", new RegExp(`^${down_lost} of ${down_sent}$`));
    assert.match(await page.$eval(".chart path.download", (path) => path.getAttribute("d")), /^M/);
    assert.equal(await page.$eval(".chart path.upload", (path) => path.getAttribute("d")), "");
    assert.match(await page.title(), /Stability test/);
    assert.deepEqual(errors, []);
  });
}

test("a browser that cannot move a channel to a worker sends packets all the same", async (t) => {
  const { page, url } = await open(t, "chromium", "20,rtt=20");
  await page.goto(`${url}?stability=4`);
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, moved) {
      if (message.channel instanceof RTCDataChannel) throw new DOMException("", "DataCloneError");
      post.call(this, message, moved);
    };
  });
  const { sent, down_lost, up_lost } = (await runTest(page)).packets.idle;
  assert.ok(sent > 50 && down_lost + up_lost === 0, `${sent}, ${down_lost}, ${up_lost}`);
});

test("where UDP is blocked, pings stand in and the page says so", async (t) => {
  const { page, url } = await open(t, "chromium", "20,rtt=20,no_udp");
  await page.goto(`${url}?stability=2`);
  const { packets, packets_reason, trust, idle } = await runTest(page);
  assert.deepEqual([packets, packets_reason, trust], [null, "blocked", "good"]);
  assert.ok(idle.latency_ms.median >= 19);
  await shows(page, ".result .warning", /UDP packets did not get through/);
});
