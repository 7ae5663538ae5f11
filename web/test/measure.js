// Prints the benchmark's table for the pages of some profiles: their size, and how soon they answer.
// Its arguments are a title and a path for each.

import { statSync } from "node:fs";
import { TABS, launch, open, pageOf, written } from "./browser.js";

const ROUNDS = 7;
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

const FOUR_FUNCTIONS = Array.from({ length: 30 }, (_, at) => {
  const frames = [`f${at % 3}`, "main"].map((name) => `\t1 ${name} (/opt/app)\n`);
  return `t${at % 2} 1/${1 + (at % 2)} ${(1 + at / 1000).toFixed(6)}: 1 cycles:\n${frames.join("")}\n`;
}).join("");

/** The milliseconds from letting go of the mouse until the answer is drawn. A click has no `to`. */
async function timeOf(page, selector, from = 0.5, to = from) {
  const box = await (await page.$(selector))?.boundingBox();
  if (!box) return NaN;
  await page.evaluate(() => {
    window.timing = new Promise((done) => addEventListener("pointerup", done, { once: true })).then(
      async ({ timeStamp }) => {
        do await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        while (document.body.ariaBusy !== "false");
        return performance.now() - timeStamp;
      },
    );
  });
  await page.mouse.move(box.x + from * box.width, box.y + box.height - 4);
  await page.mouse.down();
  await page.mouse.move(box.x + to * box.width, box.y + box.height - 4);
  await page.mouse.up();
  return page.evaluate(() => window.timing);
}

/** By action and tab. */
async function roundOf(browser, path) {
  const { page } = await open(browser, path);
  const times = { Opening: { "": await page.evaluate(() => performance.now()) } };
  const note = async (action, tab, ...where) => ((times[action] ??= {})[tab] = await timeOf(page, ...where));
  for (const [at, tab] of [...TABS].reverse().entries()) {
    await note("A click on a tab", tab, `#tab-${tab}`);
    await note("A click on a function", tab, `#functions [data-row='${1 + (at % 2)}']`);
    await note("A drag over most of the time", tab, "#tracks [data-row='0'] .plot", 0.05 + at / 100, 0.95);
    if (await page.$("#tracks [data-row='1']"))
      await note("A click on a thread", tab, "#tracks [data-row='1'] .name");
    while (await page.$(".chip")) await timeOf(page, ".chip");
  }
  await note("The first switch to My code", "", "#scope button");
  await page.close();
  return times;
}

/** By action: its median time in the tab where that is longest. */
async function timesOf(browser, path) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await roundOf(browser, path));
  const slowest = (action) =>
    Math.max(...Object.keys(rounds[0][action]).map((tab) => median(rounds.map((it) => it[action][tab]))));
  return Object.fromEntries(Object.keys(rounds[0]).map((action) => [action, slowest(action)]));
}

const [browser, words, columns] = [await launch(), process.argv.slice(2), []];
const peer = await timesOf(browser, pageOf(written("four", FOUR_FUNCTIONS)));
for (let at = 0; at < words.length; at += 2) {
  const path = pageOf(words[at + 1]);
  columns.push({ title: words[at], size: statSync(path).size, times: await timesOf(browser, path) });
}
await browser.close();

const print = (...cells) => console.log(`| ${cells.join(" | ")} |`);
print("", "Four functions", ...columns.map(({ title }) => title));
print("---", "--:", ...columns.map(() => "--:"));
print("Size", "", ...columns.map(({ size }) => `${(size / 1e6).toFixed(1)} MB`));
for (const [action, time] of Object.entries(peer)) {
  print(
    action,
    `${time.toFixed(0)} ms`,
    ...columns.map(({ times }) => (times[action] ? `× ${(times[action] / time).toFixed(1)}` : "")),
  );
}
