// Debian's Chromium, and the commands that make its pages.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const TABS = ["flame", "calls", "graph", "tree", "map", "source"];

export const run = (command, ...words) =>
  execFileSync(join(process.env.COMMANDS ?? join(ROOT, "target/debug"), command), ["-q", ...words], {
    cwd: ROOT,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });

// Chromium's sandbox does not start as root, which CI is.
export const launch = () =>
  puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
  });

/** A page, and a list that fills with its errors and its requests for anything but itself. */
export async function open(browser, path, hash = "", width = 1300) {
  const [page, faults, address] = [await browser.newPage(), [], pathToFileURL(path).href];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (it) => it.url().split("#")[0] === address || it.url() === "data:," || faults.push(it.url()),
  );
  await page.setViewport({ width, height: 800 });
  await page.goto(address + hash);
  return { page, faults };
}
