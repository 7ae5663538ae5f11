// Debian's browsers, the commands that make their pages, and reading what a page shows.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const TABS = ["flame", "calls", "graph", "tree", "map", "source"];

export const run = (command, ...words) =>
  execFileSync(join(process.env.COMMANDS ?? join(ROOT, "target/debug"), command), ["-q", ...words], {
    cwd: ROOT,
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });

const folder = mkdtempSync(join(tmpdir(), "pages-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function written(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

let pages = 0;
export const pageOf = (...words) => written(`${++pages}.html`, run("callgrind2html", ...words));

// Chromium's sandbox does not start as root, which CI is.
export const launch = () =>
  puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
  });

export const launchFirefox = () =>
  puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" });

/** Waits for a whole frame in which nothing is left to draw. Only a frame finds what was resized. */
export const settled = (page) =>
  page.evaluate(async () => {
    const isBusy = () => document.body.ariaBusy !== "false" || document.querySelector("[aria-busy=true]");
    let wasBusy;
    do {
      wasBusy = isBusy();
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    } while (wasBusy || isBusy());
  });

/** A page, and a list that fills with its errors and its requests for anything but itself. */
export async function open(browser, path, { width = 1366, height = 768, hash = "" } = {}) {
  const [page, faults, address] = [await browser.newPage(), [], pathToFileURL(path).href];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (it) => it.url().split("#")[0] === address || it.url() === "data:," || faults.push(it.url()),
  );
  await page.setViewport({ width, height });
  await page.goto(address + hash);
  await settled(page);
  return { page, faults };
}

export async function withPage(browser, path, use, options) {
  const { page, faults } = await open(browser, path, options);
  try {
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** Goes to the address with these fields, or with them added to the current one. */
export async function visit(page, fields, adds = false) {
  const pairs = Object.entries(fields).flatMap(([name, value]) => [value].flat().map((it) => [name, it]));
  await page.evaluate(
    (pairs, names, adds) => {
      const kept = [...new URLSearchParams(location.hash.slice(1))].filter(
        ([name]) => adds && !names.includes(name),
      );
      history.pushState(null, "", `#${new URLSearchParams([...kept, ...pairs])}`);
      dispatchEvent(new PopStateEvent("popstate"));
    },
    pairs,
    Object.keys(fields),
    adds,
  );
  await settled(page);
}

export const addressOf = (page) =>
  page.evaluate(() => location.hash).then((it) => new URLSearchParams(it.slice(1)));
export const text = (page, selector) => page.$eval(selector, (it) => it.textContent);
export const texts = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));

export async function click(page, selector) {
  await page.click(selector);
  await settled(page);
}

export async function press(page, ...keys) {
  for (const key of keys) {
    const [last, ...held] = key.split("+").reverse();
    for (const modifier of held) await page.keyboard.down(modifier);
    await page.keyboard.press(last);
    for (const modifier of held) await page.keyboard.up(modifier);
    await settled(page);
  }
}

/** Scrolls through a list, and gives the text of each row by column. */
export const rowsOf = (page, selector) =>
  page.$eval(selector, (frame) => {
    const [rows, start] = [[], frame.scrollTop];
    for (let top = 0; top < frame.scrollHeight; top += frame.clientHeight) {
      frame.scrollTop = top;
      frame.dispatchEvent(new Event("scroll"));
      for (const row of frame.querySelectorAll("[data-row]")) {
        rows[row.dataset.row] ??= {
          ...Object.fromEntries([...row.children].map((cell) => [cell.dataset.column, cell.textContent])),
          label: row.querySelector(".shortened")?.textContent,
          status: row.querySelector(".status")?.textContent ?? "",
          title: row.title,
          level: Number(row.ariaLevel),
        };
      }
    }
    frame.scrollTop = start;
    frame.dispatchEvent(new Event("scroll"));
    return rows;
  });
