// The sums of `web/data`, on profiles that are small enough to work out by hand.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { activityOf } from "../data/activity.js";
import { Store } from "../data/blocks.js";
import { Chronicle } from "../data/chronicle.js";
import { COST_IS_ESTIMATE } from "../data/figures.js";
import { INLINED, sheetsOf } from "../data/lines.js";
import { functionsOf, inGroups, sorted } from "../data/listing.js";
import { EVERYTHING } from "../data/options.js";
import { LUMP, Path } from "../data/paths.js";
import { Profile } from "../data/profile.js";
import { costWithin } from "../data/samples.js";
import { costliestStack } from "../data/weighed.js";
import { pageOf, written } from "./browser.js";

function opened(text, base) {
  const page = readFileSync(
    pageOf(written("in", text), ...(base ? ["--base", written("base", base)] : [])),
    "utf8",
  );
  const elements = [...page.matchAll(/<script [^>]*id="([^"]+)">([^<]*)/g)];
  const byId = new Map(elements.map(([, id, textContent]) => [id, { textContent }]));
  return Profile.open(new Store((id) => byId.get(id)));
}

const figuresOf = (profile, selection = {}, scope = "all", run = 0) =>
  profile.runs[run].figures(scope, 0, { ...EVERYTHING, ...selection });

/** By function: its self cost and its total. */
const costs = ({ catalog }, now) =>
  Object.fromEntries(
    functionsOf({ now }).map((id) => [catalog.labels[id], [now.own[id], now.inclusive[id]]]),
  );

const children = ({ catalog }, branches) =>
  branches.map(({ id, total }) => [id === LUMP ? "…" : catalog.labels[id], total]);

const RECURSIVE = "main;a;b;a;b 8\nmain;a;b;a 4\nmain;b 2\nmain 1\n";

/** `perf script` from rows of a thread, a time in milliseconds, a cost and a stack. */
const script = (rows) =>
  rows
    .map(([thread, time, cost, stack]) => {
      const frames = stack
        .split(";")
        .map((it) => `\t1 ${it}+0x1 (${it === "qsort" ? "/usr/lib/libc.so.6" : "/opt/app"})\n`);
      return `t${thread} 1/${thread} ${(5 + time / 1000).toFixed(6)}: ${cost} cycles:\n${frames.reverse().join("")}\n`;
    })
    .join("");

const TIMED = script([
  [1, 0, 1, "main;a"],
  [1, 10, 2, "main;a;b"],
  [2, 15, 4, "main;qsort;b"],
  [1, 20, 8, "main;qsort"],
  [1, 30, 16, "main;a"],
]);

test("a cost counts once for a function and for a call, however often a stack repeats them", async () => {
  const profile = await opened(RECURSIVE);
  const [now, { labels }] = [await figuresOf(profile), profile.catalog];
  assert.deepEqual(costs(profile, now), { main: [1, 15], a: [4, 12], b: [10, 14] });
  const { callers, callees } = now.callsOf(labels.indexOf("b"));
  assert.deepEqual(callers.map((it) => [labels[it.caller], it.cost]).sort(), [
    ["a", 12],
    ["main", 2],
  ]);
  assert.deepEqual(
    callees.map((it) => [labels[it.callee], it.cost]),
    [["a", 12]],
  );
  assert.equal(now.trees[0].costHolding(Uint8Array.from(labels, (it) => it === "a" || it === "b")), 14);
  assert.deepEqual(
    costliestStack(now.trees, labels.indexOf("b")).map((id) => labels[id]),
    ["main", "a", "b"],
  );
});

test("paths lose nothing in either direction, and narrow ones become one lump", async () => {
  const profile = await opened(RECURSIVE);
  const [down, up] = await figuresOf(profile).then((now) =>
    [false, true].map((it) => Path.root(now, undefined, it, profile.catalog.labels)),
  );
  assert.deepEqual(children(profile, down.follow(["main"]).children), [
    ["a", 12],
    ["b", 2],
  ]);
  assert.equal(down.follow(["main", "a", "b", "a"]).own, 4);
  assert.deepEqual(children(profile, up.children), [
    ["b", 10],
    ["a", 4],
    ["main", 1],
  ]);
  assert.deepEqual(children(profile, up.follow(["b"]).children), [
    ["a", 8],
    ["main", 2],
  ]);
  assert.deepEqual(children(profile, up.branches(5)), [
    ["b", 10],
    ["…", 5],
  ]);
});

test("an arrow of the graph leads from the nearest box above", async () => {
  const profile = await opened("main;x;a 5\nmain;a;x;a 3\nmain;x 1\n");
  const { shapes, links } = (await figuresOf(profile)).between(
    ["main", "a"].map((it) => [profile.catalog.find(it)]),
  );
  assert.deepEqual(
    shapes.map((it) => it.total),
    [9, 8],
  );
  assert.deepEqual(
    links.map((it) => [it.caller, it.callee, it.cost]),
    [
      [0, 1, 8],
      [1, 1, 3],
    ],
  );
});

test("times hold their start but not their end, and functions are selected before stripping", async () => {
  const profile = await opened(TIMED);
  for (const [selection, total] of [
    [{ time: ["10ms..20ms"] }, 6],
    [{ time: ["..11ms", "5ms..16ms", "30ms.."] }, 23],
    [{ thread: ["t1"], time: ["10ms.."] }, 26],
    [{ focus: ["a", "qsort"], ignore: ["b"] }, 25],
    [{ thread: ["nobody"] }, 0],
  ]) {
    assert.equal((await figuresOf(profile, selection)).total, total, JSON.stringify(selection));
  }
  assert.deepEqual(costs(profile, await figuresOf(profile, { focus: ["qsort"] }, "mine")), {
    main: [8, 12],
    b: [4, 4],
  });
  await assert.rejects(figuresOf(await opened(RECURSIVE), { time: ["..1"] }), /has no times/);
});

test("the pieces of a wait add up to it, however large it is", () => {
  const [cost, length] = [2 ** 52 + 1, 3e9];
  assert.equal(costWithin(cost, length, -5, 1e9) + costWithin(cost, length, 1e9, Infinity), cost);
  assert.deepEqual([costWithin(1, 10, 0, 1), costWithin(1, 10, 1, 10), costWithin(10, 4, 1, 3)], [1, 0, 5]);
});

async function byTime(text) {
  const profile = await opened(text);
  const [run] = profile.runs;
  const rows = run.samples.rowsOf[run.tags.tracks.findIndex((it) => it.name === "t1")];
  const { chains } = await run.stacks(run.samples, "all");
  return { profile, chronicle: new Chronicle(run.samples, rows, await run.costs(0), chains) };
}

test("by time, a box is drawn over a short interruption, without its cost", async () => {
  const steps = [
    [40, "main;a"],
    [2, "gc"],
    [1, "main;b"],
    [2, "gc"],
    [30, "main;a"],
  ];
  const { profile, chronicle } = await byTime(script(steps.map((step, time) => [1, time, ...step])));
  const [main, ...others] = chronicle.root.branches(8, [0, 75]);
  assert.deepEqual([main.offset, main.end, main.total, others], [0, 75, 71, []]);
  assert.deepEqual(children(profile, main.branches(8, [0, 75])), [["a", 70]]);
  assert.deepEqual(
    chronicle.root.branches(0.1, [0, 75]).map((it) => it.total),
    [40, 2, 1, 2, 30],
  );
});

test("by time, a function has a box for each time that it ran", async () => {
  const { profile, chronicle } = await byTime(TIMED);
  const [main] = chronicle.root.branches(1, [0, 27]);
  assert.deepEqual(children(profile, main.branches(1, [0, 27])), [
    ["a", 3],
    ["qsort", 8],
    ["a", 16],
  ]);
  assert.deepEqual(children(profile, main.branches(9, [0, 27])), [
    ["…", 11],
    ["a", 16],
  ]);
  assert.deepEqual(children(profile, main.branches(99, [0, 27])), [["…", 27]]);
  assert.deepEqual(children(profile, main.branches(1, [2, 4])), [
    ["a", 3],
    ["qsort", 8],
  ]);
  assert.deepEqual(chronicle.window(main.branches(1, [0, 27])[1].address()), [3, 11]);
});

test("the columns of the timeline hold all cost of their track", async () => {
  const [run] = (await opened(TIMED)).runs;
  const { totals, axis } = await activityOf(run, 0, { ...EVERYTHING, ignore: ["b"], thread: ["t2"] }, null);
  assert.deepEqual([...totals].filter(Boolean), [25]);
  const columns = new Float64Array(4);
  axis.fill(undefined, [0, 40e6], columns);
  assert.deepEqual([...columns].map(Math.round), [1, 0, 8, 16]);
});

test("groups add up the self costs of all their members, and follow the order", async () => {
  const profile = await opened("events: X\nfl=a.c\nfn=a1\n1 4\nfn=a2\n1 3\nfl=b.c\nfn=b\n1 5\n");
  const subject = { catalog: profile.catalog, now: await figuresOf(profile) };
  const groups = (order, isReversed) =>
    inGroups(subject, sorted(subject, functionsOf(subject), order, isReversed), "file", {
      order,
      isReversed,
      isOpen: () => false,
    }).map((it) => `${it.name} ${it.own}`);
  assert.deepEqual(groups("self", false), ["a.c 7", "b.c 5"]);
  assert.deepEqual(groups("name", true), ["b.c 5", "a.c 7"]);
  assert.deepEqual(groups("total", false), ["b.c 5", "a.c 7"]);
});

test("lines gather inlined library code, and meet those of a base that has moved", async () => {
  const profileAt = (folder, line, cost) =>
    `events: X\nfl=/${folder}/a.c\nfn=main\n${line} 1\n${line + 2} ${cost}\nfi=/usr/include/x.h\n7 2\nfi=/usr/include/y.h\n9 3\n`;
  const profile = await opened(profileAt("new", 14, 50), profileAt("old", 10, 20));
  const [id, now, old] = [
    profile.catalog.find("main"),
    await figuresOf(profile),
    await figuresOf(profile, {}, "all", 1),
  ];
  const [{ lines, shift }, ...others] = sheetsOf(profile.catalog, id, now.linesOf(id), old.linesOf(id));
  assert.deepEqual([shift, others], [4, []]);
  assert.deepEqual(
    [14, 16, INLINED].map((it) => [lines.get(it).old.own, lines.get(it).now.own]),
    [
      [1, 1],
      [20, 50],
      [5, 5],
    ],
  );
});

test("the lines of stacks count a recursive call once", async () => {
  const profile = await opened("f (a.py:3);f (a.py:3);f (a.py:5) 4\nf (a.py:3);f (a.py:2) 2\n");
  const lines = (await figuresOf(profile)).linesOf(profile.catalog.find("a.f"));
  assert.deepEqual(lines.map((it) => [it.line, it.own, it.calls.map((call) => call.cost)]).sort(), [
    [2, 2, []],
    [3, 0, [6]],
    [5, 4, []],
  ]);
});

test("a total is marked if two dumps may both hold some of it", async () => {
  const dump = (number, called, spent) =>
    `pid: 1\npart: ${number}\ndesc: Trigger: t\nevents: X\nfn=main\n1 500\ncfn=wait\ncalls=1 1\n1 ${called}\nfn=wait\n1 ${spent}\n`;
  const profile = await opened(dump(1, 10, 4) + dump(2, 3, 9) + dump(3, 5, 5));
  const id = profile.catalog.find("wait");
  const totalIn = (part) =>
    figuresOf(profile, { part }).then((it) => [it.inclusive[id], it.flags[id] & COST_IS_ESTIMATE]);
  assert.deepEqual(await totalIn(["1-2"]), [19, COST_IS_ESTIMATE]);
  assert.deepEqual(await totalIn(["1,3"]), [15, 0]);
  assert.deepEqual(await totalIn([]), [18, 0]);
});

test("costs of more than 32 bits come whole", async () => {
  const profile = await opened(`main;a ${2 ** 53 - 3}\nmain;b 1\n`);
  assert.deepEqual(costs(profile, await figuresOf(profile)).main, [0, 2 ** 53 - 2]);
});

test("past two million samples, those that are close in time are joined, and sums stay exact", async () => {
  const count = 2_100_000;
  const samples = Array.from({ length: count }, (_, at) => `[${at % 3}]`);
  const frames = ["a", "b", "c"].map((name) => `{"name":"${name}"}`);
  const thread = `{"type":"sampled","name":"t","unit":"microseconds","startValue":0,"endValue":${count * 2},"samples":[${samples}],"weights":[${Array(count).fill(2)}]}`;
  const profile = await opened(
    `{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{"frames":[${frames}]},"profiles":[${thread}]}`,
  );
  const [{ samples: rows }] = profile.runs;
  assert.deepEqual([rows.tick, rows.isCoarse, rows.ends.length], [10_000, true, 1_260_000]);
  assert.equal((await figuresOf(profile)).total, 2000 * count);
  assert.deepEqual(costs(profile, await figuresOf(profile, { time: ["1s..1.03s"] })).b, [1e7, 1e7]);
});
