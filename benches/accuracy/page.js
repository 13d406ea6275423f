// Runs the page's test for the accuracy benchmark: node page.js BROWSER URL [NAMESPACE]
// Prints "ready" once the page is open, starts on a line of input, prints the result, and ends with its input.

import { once } from "node:events";
import { launch, runTest } from "../../tests/browser/support.js";

const [name, url, clientNs] = process.argv.slice(2);
const browser = await launch(name, { line: clientNs ? { clientNs } : undefined, networkEnabled: false });
try {
  const page = await browser.newPage();
  await page.goto(url, { waitUntil: "load" });
  console.log("ready");
  await once(process.stdin, "data");
  const ended = once(process.stdin, "end");
  console.log(JSON.stringify(await runTest(page)));
  await ended;
} finally {
  process.stdin.destroy();
  await browser.close();
}
