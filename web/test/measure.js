// Prints the benchmark's table for the page of a profile: its size, and how soon it answers.

import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TABS, launch, open, run } from "./browser.js";

const ROUNDS = 7;
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

/** The milliseconds from a click, or from the start without one, until the next picture is drawn. */
const untilDrawn = (page, selector) =>
  page.evaluate(async (selector) => {
    const start = selector ? performance.now() : 0;
    if (selector) document.querySelector(selector).dispatchEvent(new MouseEvent("click", { bubbles: true }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
  }, selector);

/** By action, its time in each round. */
async function timesOf(browser, path) {
  const times = {
    "Opening it": [],
    "A click on a function, in the slowest tab": [],
    "A click on the slowest tab": [],
    "The first switch to My code": [],
  };
  const [opening, onFunction, onTab, onScope] = Object.values(times);
  for (let round = 1; round <= ROUNDS; round++) {
    const { page } = await open(browser, path);
    opening.push(await untilDrawn(page));
    const [functions, tabs] = [[], []];
    for (const [place, tab] of [...TABS].reverse().entries()) {
      tabs.push(await untilDrawn(page, `#tab-${tab}`));
      functions.push(await untilDrawn(page, `#table tbody tr:nth-child(${1 + (place % 2)})`));
    }
    onFunction.push(Math.max(...functions));
    onTab.push(Math.max(...tabs));
    onScope.push(await untilDrawn(page, "#scope-mine"));
    await page.close();
  }
  return times;
}

const [folder, browser] = [mkdtempSync(join(tmpdir(), "pages-")), await launch()];
const [large, small] = [process.argv[2], "samples/reported/hide-library.callgrind"].map((profile, place) => {
  const path = join(folder, `${place}.html`);
  writeFileSync(path, run("callgrind2html", profile));
  return path;
});
const [ours, peers] = [await timesOf(browser, large), await timesOf(browser, small)];
console.log(
  `| The page, ${(statSync(large).size / 1e6).toFixed(1)} MB | Median time | Against a page of four functions |`,
);
console.log("| --- | --: | --: |");
for (const [action, times] of Object.entries(ours)) {
  console.log(
    `| ${action} | ${median(times).toFixed(0)} ms | × ${(median(times) / median(peers[action])).toFixed(1)} |`,
  );
}
await browser.close();
rmSync(folder, { recursive: true });
