#!/usr/bin/env node
// Spends its time in a worker and in a child. It then prints its arguments, and ends as the first says.

const { execFileSync } = require("node:child_process");
const { writeSync } = require("node:fs");
const { Worker, isMainThread } = require("node:worker_threads");

/** @type {number[][]} */
const kept = (module.exports = []);

/** @param {number} rounds */
function planted(rounds) {
  for (let round = 0; round < rounds; round++) kept[round % 50000] = [round, Math.sin(round), 0, 0];
}

const inWorker = () => planted(3e6);
const inChild = () => planted(2e6);
const words = process.argv.slice(2);

if (!isMainThread) {
  inWorker();
} else if (words[0] === "child") {
  inChild();
} else {
  execFileSync(process.execPath, [__filename, "child"]);
  new Worker(__filename).on("exit", () => {
    writeSync(1, words.map((word) => `[${word}]\n`).join(""));
    while (words[0] === "forever") planted(1000);
    process.exitCode = Number(words[0] ?? 0);
  });
}
