// The page in a browser, against the figures of `callgrind-report` and `callgrind-diff`.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { TABS, launch, open, run } from "./browser.js";

const SHOP = "samples/shop/shop-10000.callgrind";
const INPUTS = {
  Callgrind: [SHOP],
  perf: ["--symfs", "samples/perf-data", "samples/perf-data/dwarf.data.gz"],
  gprof: ["samples/gprof/walk-pie.elf", "samples/gprof/walk-pie.gmon"],
  OProfile: ["samples/oprofile/multi-gdf.txt"],
  Xdebug: ["samples/modern/twig.xdebug.gz"],
};

const folder = mkdtempSync(join(tmpdir(), "pages-"));
let browser;
before(async () => (browser = await launch()));
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

async function withPage(words, use, width) {
  const path = join(folder, "page.html");
  writeFileSync(path, run("callgrind2html", ...words));
  const { page, faults } = await open(browser, path, "", width);
  await use(page);
  assert.deepEqual(faults, []);
  await page.close();
}

const text = (page, selector) => page.$eval(selector, (it) => it.textContent);
const texts = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
const report = (...words) => JSON.parse(run("callgrind-report", "--json", ...words));
const share = (cost, total) => `${((100 * cost) / total).toFixed(1)}%`;

/** The full name of each row of a table, and then the words of its other cells. */
const rowsOf = (page, table) =>
  page.$$eval(`${table} tbody tr`, (rows) =>
    rows.map(({ cells: [name, ...others] }) => [
      name.title,
      ...others.flatMap((cell) => [...cell.childNodes].map((it) => it.textContent)),
    ]),
  );

/** Whether a figure on the screen is this one, to the digits that it shows. */
function shows(figure, value, event) {
  const [number, unit] = figure.replace(/[~≥,]/g, "").split(" ");
  if (!unit) return Number(number) === value;
  const nanoseconds = value * (event.includes("10ns") ? 10 : event === "Microseconds" ? 1000 : 1);
  return Math.abs(number * { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 }[unit] - nanoseconds) <= nanoseconds * 0.005;
}

async function assertTable(page, { events, totals, functions }) {
  const rows = await rowsOf(page, "#table");
  assert.equal(rows.length, Math.min(functions.length, 60));
  for (const [name, own, , total, , calls = ""] of rows) {
    const fits = (it) =>
      it.name.slice(0, 250) === name.slice(0, 250) &&
      shows(own, it.self[0], events[0]) &&
      shows(total, it.inclusive[0], events[0]) &&
      total.startsWith("~") === it.inclusive_is_estimate[0] &&
      shows(calls, it.calls ?? 0);
    assert.ok(functions.some(fits), `${name} ${own} ${total} ${calls}`);
  }
  assert.ok(shows(rows[0][1], functions[0].self[0], events[0]));
  assert.ok(Math.abs(parseFloat(rows[0][2]) - (100 * functions[0].self[0]) / totals[0]) < 0.051);
}

for (const [profiler, input] of Object.entries(INPUTS)) {
  test(`each tab has the report's figures for ${profiler}`, () =>
    withPage(input, async (page) => {
      for (const scope of ["all", "mine"]) {
        const expected = report(...input, ...(scope === "mine" ? ["--mine"] : []));
        await page.click(`#scope-${scope}`);
        await assertTable(page, expected);
        await page.click("#table tbody tr");
        const [{ self, inclusive }, [all]] = [expected.functions[0], expected.totals];
        const [own, total] = [share(self[0], all), share(inclusive[0], all)];
        for (const tab of TABS) {
          await page.click(`#tab-${tab}`);
          assert.equal(await page.$eval("#panel", (it) => it.getAttribute("aria-labelledby")), `tab-${tab}`);
          if (tab === "flame" || tab === "map") {
            const whole = await page.$eval("#panel .box", (it) => it.ariaLabel.match(/all, (.*) \(/)[1]);
            assert.ok(shows(whole, all, expected.events[0]));
            assert.ok((await page.$$("#panel .box.chosen")).length > 0);
          } else if (tab === "calls") {
            assert.match(
              await text(page, "#summary"),
              new RegExp(`total .*${total}\\) · self .*\\(${own}\\)`),
            );
          } else if (tab === "graph") {
            assert.match(await text(page, ".node.chosen"), new RegExp(`total ~?${total}  self ${own}`));
          } else if (tab === "tree") {
            const [[, cost]] = await rowsOf(page, '.tree:has([aria-selected="true"])');
            assert.ok(Number(cost.replace(/[^\d.]/g, "")) > 0);
          } else {
            const shares = (await texts(page, "#panel h3")).map((it) =>
              parseFloat(it.match(/\(([\d.]+)%\)$/)[1]),
            );
            const sum = shares.reduce((a, b) => a + b, 0);
            const hasLines = report(...input, "--lines", ...(scope === "mine" ? ["--mine"] : [])).lines.some(
              (it) => it.function === expected.functions[0].name,
            );
            assert.ok(
              hasLines ? Math.abs(sum - parseFloat(own)) < 0.1 * shares.length : sum === 0,
              `${sum} ${own}`,
            );
          }
        }
      }
    }));
}

test("with stacks, both forms of the flame graph add up to the report's figures", () =>
  withPage(["--mine", ...INPUTS.perf], async (page) => {
    const { functions, totals } = report("--mine", ...INPUTS.perf);
    const turn = functions.find((it) => it.name === "turn");
    await page.type("#search", "turn");
    assert.match(await text(page, "#matched"), new RegExp(`\\(${share(turn.inclusive[0], totals[0])}\\)`));
    await page.click('[data-focus="up"]');
    const first = await page.$eval(".box.matched", (it) => it.ariaLabel);
    assert.match(first, new RegExp(`^turn, .*\\(${share(turn.self[0], totals[0])}\\)`));
  }));

test("calls, the sentence of --why and source follow a click, and the address restores the view", () =>
  withPage(["--mine", "--source", "--source-dir", "samples/shop", SHOP], async (page) => {
    await page.click('.box[aria-label^="lookup,"]');
    await page.click("#tab-calls");
    assert.equal(
      await text(page, "#why"),
      run("callgrind-report", "--mine", "--why", "lookup", SHOP).split("\n")[3],
    );
    assert.deepEqual((await rowsOf(page, "#callers"))[0].slice(1), ["50,460,759", "54.0%", "10,000"]);
    await page.click("#callers tbody tr");
    assert.equal(await text(page, '#table [aria-selected="true"] .name'), "check_row");
    await page.click("#tab-source");
    assert.match(await text(page, ".source"), /15unsigned check_row/);
    const copy = await browser.newPage();
    await copy.goto(page.url());
    assert.equal(await text(copy, "#panel h2"), "check_row");
    await copy.close();
    await page.goBack();
    await page.goBack();
    assert.equal(await text(page, "#panel h2"), "lookup");
    await page.goForward();
    assert.equal(await text(page, "#panel h2"), "check_row");
  }));

test("the table sorts and groups, and a small function gets three columns", () =>
  withPage([SHOP], async (page) => {
    await page.click('th [data-focus="calls"]');
    assert.equal(
      (await rowsOf(page, "#table"))[0][5].replaceAll(",", ""),
      String(report("--sort", "calls", SHOP).functions[0].calls),
    );
    await page.select("#group", "object");
    const groups = report("--group", "object", SHOP).groups.map((it) => [
      it.name,
      it.self[0].toLocaleString("en-US"),
    ]);
    assert.deepEqual(
      (await rowsOf(page, "#table")).map((row) => row.slice(0, 2)),
      groups,
    );
    await page.select("#group", "");
    await page.type("#search", "_dl_lookup_direct");
    await page.click("#table tbody tr");
    await page.click("#tab-graph");
    assert.match(await text(page, "#panel .bar"), /neighbours/);
    assert.ok((await page.$$(".node")).length > 1);
  }));

test("events and threads can be chosen", async () => {
  await withPage(INPUTS.Xdebug, async (page) => {
    await page.select("#event", "1");
    const [name] = (await rowsOf(page, "#table"))[0];
    assert.equal(name, report("--event", "Memory", ...INPUTS.Xdebug).functions[0].name);
  });
  const threads = ["01", "02", "03"].map((it) => `samples/callgrind/threads/callgrind.out.30689-${it}`);
  await withPage(threads, async (page) => {
    await page.select("#part", "2");
    await assertTable(page, report(threads[1]));
  });
});

test("a comparison has the causes on top, and the changes in the table", () => {
  const larger = "samples/shop/shop-20000.callgrind";
  return withPage(["--base", SHOP, larger], async (page) => {
    assert.equal(await text(page, "#causes li"), run("callgrind-diff", SHOP, larger).split("\n")[3]);
    const [first] = JSON.parse(run("callgrind-diff", "--json", SHOP, larger)).functions;
    const [row] = await rowsOf(page, "#table");
    assert.deepEqual([row[0], row[5]], [first.name, `+${first.change.toLocaleString("en-US")}`]);
    const fill = (name) =>
      page.$eval(`.box[aria-label^="${name},"]`, (it) => it.style.getPropertyValue("--fill"));
    assert.match(await fill("audit"), /--worse\) 99\./);
    assert.match(await fill("rank"), / 0%/);
  });
});

test("the keyboard reaches everything, in a narrow window too", () =>
  withPage(
    ["--mine", SHOP],
    async (page) => {
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      assert.ok(await page.$eval("html", (it) => it.scrollWidth <= innerWidth));
      await page.focus('th [data-focus="calls"]');
      await press("Tab", "ArrowDown", "Enter");
      assert.equal(
        await text(page, '#table [aria-selected="true"] .name'),
        (await texts(page, "#table td.name"))[1],
      );
      await press("Tab", "ArrowRight", "ArrowRight", "ArrowRight", "Enter", "Tab");
      const rows = (await page.$$(".tree tbody tr")).length;
      await press("Home", "ArrowLeft");
      assert.ok((await page.$$(".tree tbody tr")).length < rows);
      await press("/");
      assert.equal(await page.evaluate(() => document.activeElement.id), "search");
    },
    800,
  ));

test("names, paths and source stay text", () => {
  const markup = "</script><!--<script><img src=x onerror=alert(1)>";
  const [profile, source] = [join(folder, "profile"), join(folder, "a<b>.c")];
  writeFileSync(source, `${markup}\n`);
  writeFileSync(profile, `cmd: </title>${markup}\nevents: <i>\nfl=${source}\nfn=${markup}\n1 5\n`);
  return withPage(["--source", "--full-names", "--title", `</title>${markup}`, profile], async (page) => {
    assert.equal(await page.title(), `</title>${markup}`);
    for (const tab of TABS) {
      await page.click(`#tab-${tab}`);
      assert.ok((await text(page, "#panel")).includes("onerror=alert(1)"), tab);
      assert.equal(await page.$("img, i"), null);
    }
  });
});
