// The page on its own, where it is cross-origin isolated, and in other sites' frames.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { launch, reach, startDaemon } from "./support.js";

/** Another origin, whose page frames the address in its query. */
async function startPortal(t) {
  const server = http.createServer((request, reply) => {
    const src = new URL(request.url, "http://portal").searchParams.get("src");
    reply.writeHead(200, { "content-type": "text/html" }).end(`<iframe src="${src}" width="700" height="500"></iframe>`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

for (const name of ["chromium", "firefox"]) {
  test(`${name}: the page is isolated, and its worker still measures`, async (t) => {
    const daemon = await startDaemon();
    const browser = await launch(name);
    t.after(() => browser.close().then(daemon.stop));
    const page = await browser.newPage();
    await page.goto(`${daemon.url}?run&only=download`);
    assert.equal(await page.evaluate(() => crossOriginIsolated), true);
    await page.waitForSelector(".live .chart .download .line");
  });
}

test("chromium: a test runs in the frame of a listed origin, and no other may frame the page", async (t) => {
  const [listed, other] = [await startPortal(t), await startPortal(t)];
  const daemon = await startDaemon({ toml: `[page]\nframe_origins = ["${listed}"]` });
  const browser = await launch("chromium");
  t.after(() => browser.close().then(daemon.stop));
  const page = await browser.newPage();
  const framedBy = async (portal) => {
    await page.goto(`${portal}/?src=${encodeURIComponent(`${daemon.url}?run&only=download`)}`);
    return page.mainFrame().childFrames()[0];
  };
  assert.equal(await (await framedBy(other)).$("#view"), null);
  assert.equal(await reach(await framedBy(listed), "done", "failed"), "done");
});
