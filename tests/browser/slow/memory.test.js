// Gigabytes pass through the tab, and none of them stay.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { DESKTOP, open } from "../checks.js";
import { launch, runTest, startDaemon } from "../support.js";

const TOTAL_BYTES = 10e9;
/** Garbage collection alone moves a browser's memory by tens of MB, and Firefox copies uploads. */
const ALLOWED_GROWTH_MB = { chromium: 60, firefox: 150 };

/** The private and shared memory of a process and all below it: a leak may sit in any of a browser's. */
function memoryMb(pid) {
  try {
    const status = fs.readFileSync(`/proc/${pid}/status`, "utf8");
    const own = [...status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm)].reduce((sum, [, kb]) => sum + kb / 1000, 0);
    const children = fs.readdirSync("/proc").filter((other) => parentOf(other) === String(pid));
    return children.reduce((sum, child) => sum + memoryMb(child), own);
  } catch {
    return 0;
  }
}

function parentOf(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/stat`, "utf8").match(/\) \S (\d+)/)[1];
  } catch {
    return null;
  }
}

for (const name of ["chromium", "firefox"]) {
  test(`${name}: memory stays flat over 10 GB`, async (t) => {
    const daemon = await startDaemon();
    // A driver that watches the network keeps copies of what passes.
    const browser = await launch(name, { networkEnabled: false });
    t.after(() => browser.close().then(daemon.stop));
    const page = await open(browser, daemon.url, DESKTOP);

    let peak = 0;
    const sampler = setInterval(() => (peak = Math.max(peak, memoryMb(browser.process().pid))), 1000);
    t.after(() => clearInterval(sampler));
    const first = await runTest(page);
    const firstPeak = peak;
    assert.ok(firstPeak > 50, "the browser's processes were found");

    await page.$eval("#long", (long) => long.click());
    let moved = 0;
    for (let runs = 0; moved < TOTAL_BYTES && runs < 12; runs++) moved += (await runTest(page)).bytes;
    const report = `peak ${firstPeak.toFixed()} MB in the first ${(first.bytes / 1e9).toFixed(1)} GB, ${peak.toFixed()} MB in ${(moved / 1e9).toFixed(1)} GB more`;
    t.diagnostic(report);
    assert.ok(moved >= TOTAL_BYTES && peak - firstPeak < ALLOWED_GROWTH_MB[name], report);
  });
}
