// What the page shows, letter for letter against `callgrind-report`, `callgrind2folded` and `callgrind-diff`.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch, pageOf, press, rowsOf, run, text, texts, visit, withPage, written } from "./browser.js";
import { diff, folded, neighbours, optionsOf, report, treeOf } from "./commands.js";
import { chance, largeRun, randomSelection } from "./inputs.js";

/** Room for all columns. */
const WIDE = { width: 2600, height: 1600 };

const [OLD, NEW] = [1, 2].map((number) => written(`run-${number}.txt`, largeRun(number)));
const asPairs = (path) =>
  written(`${path.split("/").at(-1)}.callgrind`, run("any2callgrind", "--fold", "stacks", path));

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const pick = (rows, columns) =>
  rows.map((row) => columns.map((column) => row[column] ?? "").join(" | ")).sort();
const separated = (number) => number.toLocaleString("en-US");

function assertSame(shown, expected, context) {
  const [ours, theirs] = [shown, expected].map((rows) =>
    pick(rows, Object.keys(expected[0] ?? { label: "" })),
  );
  const at = theirs.findIndex((row, at) => row !== ours[at]);
  assert.equal(ours[at], theirs[at], context);
  assert.equal(ours.length, theirs.length, context);
}

async function widen(page) {
  await page.$eval("#left", (pane) => pane.style.setProperty("--size", "1400px"));
}

async function assertTable(page, input, fields) {
  await visit(page, fields);
  const expected = report([...input, ...optionsOf(fields)]);
  assertSame(await rowsOf(page, "#functions"), expected, JSON.stringify(fields));
  return expected.length;
}

async function assertCalls(page, input, fields, name) {
  await visit(page, { ...fields, tab: "calls", function: name });
  const expected = neighbours([...input, ...optionsOf(fields)], name);
  for (const side of ["callers", "callees"])
    assertSame(await rowsOf(page, `#${side}`), expected[side], `${side} of ${name}`);
}

/** Opens the tree along some stacks, the deepest among them, and compares each of its rows. */
async function assertTree(page, paths, fields, direction, random) {
  const root = treeOf(paths, direction === "up");
  const deepest = paths.reduce((a, b) => (b.stack.length > a.stack.length ? b : a));
  const chosen = [
    deepest,
    paths.find((it) => it.stack.includes("hub")),
    ...[1, 2, 3, 4].map(() => random.of(paths)),
  ];
  const open = treeOf(chosen.filter(Boolean), direction === "up");
  const [tree, expected] = [["0:"], []];
  for (let pending = [{ depth: 0, node: root, open }], row; (row = pending.pop());) {
    if (row.depth > 0) tree.push(`${row.depth}:${row.label}`);
    for (const [label, node] of row.node.children) {
      const figures =
        direction === "up"
          ? { self: separated(node.total) }
          : { total: separated(node.total), self: separated(node.own) };
      expected.push({ level: row.depth + 1, label, ...figures });
      if (row.open.children.has(label))
        pending.push({ depth: row.depth + 1, label, node, open: row.open.children.get(label) });
    }
  }
  await visit(page, { ...fields, tab: "tree", direction, tree });
  const shown = (await rowsOf(page, "#paths")).map((row) => ({
    ...row,
    total: row.total?.replace("~", ""),
    self: row.self.replace("~", ""),
  }));
  assertSame(shown, expected, `${direction} ${JSON.stringify(fields)}`);
  return { deepest: Math.max(...shown.map((row) => row.level)), rows: shown.length };
}

/** Zooms the flame graph in on a stack, walks down it with the keys, and reads each tooltip. */
async function assertFlame(page, paths, fields, direction, random) {
  const { stack } = random.of(paths.filter((it) => it.stack.length < 12));
  const zoom = direction === "up" ? [...stack].reverse() : stack;
  await visit(page, { ...fields, tab: "flame", direction, zoom });
  await page.focus("#flames");
  await press(page, ...Array(12).fill("ArrowUp"));
  let node = treeOf(paths, direction === "up");
  for (const label of zoom) {
    await press(page, "ArrowDown");
    node = node.children.get(label);
    const [name, cost] = await texts(page, "#tooltip p");
    assert.deepEqual([name, cost.replace("~", "").split(" ")[0]], [label, separated(node.total)]);
  }
}

test("with stacks, every view has the figures of the other commands under any selection", () =>
  withPage(
    browser,
    pageOf("--full-names", NEW),
    async (page) => {
      const random = chance(7);
      for (const fields of [{}, ...[1, 2, 3, 4, 5, 6].map(() => randomSelection(random))]) {
        const [functions, paths] = [
          await assertTable(page, [NEW], fields),
          folded([NEW, ...optionsOf(fields)]),
        ];
        if (paths.length === 0) continue;
        await assertCalls(page, [NEW], fields, random.of(random.of(paths).stack));
        for (const direction of ["down", "up"]) {
          const tree = await assertTree(page, paths, fields, direction, random);
          await assertFlame(page, paths, fields, direction, random);
          if (Object.keys(fields).length === 0)
            assert.ok(functions > 10_000 && tree.deepest > 700 && tree.rows > 1000);
        }
        const matched = paths
          .filter((it) => it.stack.some((name) => name.includes("step_1")))
          .reduce((sum, it) => sum + it.cost, 0);
        await visit(page, { search: "step_1" }, true);
        assert.match(await text(page, "#flame-bar .found"), new RegExp(`^Matched: ${separated(matched)} `));
      }
      await assertCalls(page, [NEW], {}, "hub");
      await assertCalls(page, [NEW], {}, "ping");
      assert.equal((await rowsOf(page, "#tracks")).length, 201);
    },
    WIDE,
  ));

test("the options that the page shows give the same figures on the command line", () =>
  withPage(
    browser,
    pageOf(NEW),
    async (page) => {
      const random = chance(11);
      const { x, y, width } = await (await page.$("#tracks [data-row='0'] .plot")).boundingBox();
      for (let round = 0; round < 3; round++) {
        await page.mouse.move(x + random(width), y + 20);
        await page.mouse.down();
        await page.mouse.move(x + random(width), y + 40, { steps: 3 });
        await page.mouse.up();
        await visit(page, {}, true);
        await page.click(`#tracks [data-row='${1 + round}'] .name`);
        await visit(page, {}, true);
        const options = await page.$eval("#options", (field) => field.value);
        assert.match(options, /^--thread pool-\d --time [\d.]+s\.\.[\d.]+s$/);
        assertSame(await rowsOf(page, "#functions"), report([NEW, ...options.split(" ")]), options);
      }
    },
    WIDE,
  ));

test("without stacks, the page has every function and call, and the very paths of callgrind2folded", () => {
  const input = [asPairs(NEW)];
  return withPage(
    browser,
    pageOf("--full-names", ...input),
    async (page) => {
      const random = chance(3);
      for (const fields of [{}, { scope: "mine" }]) {
        const [functions, paths] = [
          await assertTable(page, input, fields),
          folded([...input, ...optionsOf(fields)]),
        ];
        assert.ok(functions > 10_000);
        for (const name of ["hub", "step_3"]) await assertCalls(page, input, fields, name);
        for (const direction of ["down", "up"]) await assertTree(page, paths, fields, direction, random);
      }
    },
    WIDE,
  );
});

test("without stacks, each of 200 threads has its own figures", () => {
  const input = ["--fold", "stacks", NEW];
  return withPage(
    browser,
    pageOf(...input),
    async (page) => {
      for (const thread of ["pool-1", "pool-199"])
        assert.ok((await assertTable(page, input, { thread })) > 20);
    },
    WIDE,
  );
});

for (const [kind, input, selections] of [
  ["stacks", [OLD, NEW], [{}, ...[1, 2, 3].map(randomSelection.bind(null, chance(5)))]],
  ["pairs", [OLD, NEW].map(asPairs), [{}, { scope: "mine" }]],
  ["Callgrind", [1, 2].map((it) => `samples/shop/shop-${it}0000.callgrind`), [{}, { scope: "mine" }]],
]) {
  test(`a comparison of ${kind} has the figures and causes of callgrind-diff`, () =>
    withPage(
      browser,
      pageOf(input[1], "--base", input[0]),
      async (page) => {
        await widen(page);
        for (const fields of selections) {
          await visit(page, fields);
          const [rows, words] = [await rowsOf(page, "#functions"), [...input, ...optionsOf(fields)]];
          for (const sort of ["self", "total"]) {
            const expected = diff(words, sort);
            const titles = new Set(expected.map((row) => row.title));
            const isListed = (row) =>
              titles.has(row.title) || row.status || !/^~?0$/.test(row[`${sort}-change`]);
            assertSame(rows.filter(isListed), expected, `${sort} ${words}`);
          }
          const printed = run("callgrind-diff", ...words).replace(/\s+/g, " ");
          const totals = (await text(page, "#total")).replace(/ (cycles|instructions)/, "");
          assert.ok(printed.includes(totals), totals);
          if (Object.keys(fields).some((name) => name !== "scope")) continue;
          const causes = await texts(page, "#causes button");
          assert.ok(causes.length > 0 && causes.every((cause) => printed.includes(cause)), causes.join("\n"));
        }
      },
      WIDE,
    ));
}

const DUMPS = "samples/callgrind/dumps/callgrind.out.30686";
const THREADS = [1, 2, 3].map((it) => `samples/callgrind/threads/callgrind.out.30689-0${it}`);

for (const [profiler, input, selections] of [
  ["Callgrind", ["samples/shop/shop-10000.callgrind"], []],
  ["Callgrind's dumps", [DUMPS], [{ part: "2" }, { part: "2-3" }, { part: "1,4", scope: "mine" }]],
  ["Callgrind's threads", THREADS, [{ thread: "2" }, { thread: ["1", "3"], scope: "mine" }, { part: "3" }]],
  ["perf", ["--symfs", "samples/perf-data", "samples/perf-data/dwarf.data.gz"], [{ time: "..0.1" }]],
  [
    "perf's waits",
    ["samples/timeline/gate.txt.gz"],
    [
      { event: "wall", time: "0.123456s..0.3s" },
      { event: "off-cpu", label: "state=blocked", time: ["..0.05", "0.04..0.11"] },
    ],
  ],
  ["gprof", ["samples/gprof/walk-pie.elf", "samples/gprof/walk-pie.gmon"], []],
  ["OProfile", ["samples/oprofile/multi-gdf.txt"], []],
  [
    "Xdebug",
    ["samples/modern/twig.xdebug.gz"],
    [
      { focus: "lexBlock" },
      { ignore: "php::*", scope: "mine" },
      { focus: "Lexer.php", event: "Memory_(bytes)" },
    ],
  ],
  ["Go", ["samples/modern/catalog-cpu.pb.gz"], [{ focus: "runtime" }, { ignore: "sort.*", scope: "mine" }]],
]) {
  test(`the table has the report's figures for ${profiler}`, () =>
    withPage(
      browser,
      pageOf(...input),
      async (page) => {
        for (const fields of [{}, { scope: "mine" }, ...selections])
          assert.ok((await assertTable(page, input, fields)) > 0);
      },
      WIDE,
    ));
}

test("fractions of a sample are spelled as in the report", async () => {
  const input = written("fractions.folded", "main;grind 0.9\nmain;sift 0.004\nmain 2.25\n");
  await withPage(
    browser,
    pageOf(input),
    async (page) => {
      await widen(page);
      await assertTable(page, [input], {});
    },
    WIDE,
  );
});

test("lost callers give the bounds of the report, and a profile without calls has no totals", async () => {
  const sample = (stack, at) =>
    `mill 7 1.00000${at}: ${10 * (at + 1)} cycles:\n${stack.map((it) => `\t1 ${it}\n`).join("")}\n`;
  const [main, grind, copy] = ["main (/srv/mill)", "grind (/srv/mill)", "memcpy (/lib/libc.so.6)"];
  const lost = written(
    "lost.txt",
    [[grind, main], [copy, grind, main], [grind], [copy]].map(sample).join(""),
  );
  await withPage(
    browser,
    pageOf(lost),
    async (page) => {
      await widen(page);
      for (const scope of [{}, { scope: "mine" }]) {
        for (const focus of [[], ["grind"]]) await assertTable(page, [lost], { ...scope, focus });
      }
      await assertCalls(page, [lost], {}, "grind");
    },
    WIDE,
  );
  const flat = written("flat.txt", [[grind], [copy]].map(sample).join(""));
  await withPage(
    browser,
    pageOf(flat),
    async (page) => {
      await widen(page);
      assert.deepEqual(
        (await rowsOf(page, "#functions")).map((row) => "total" in row),
        [false, false],
      );
    },
    WIDE,
  );
});
