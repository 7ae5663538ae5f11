// What the page does when it is used.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import {
  TABS,
  addressOf,
  click,
  launch,
  launchFirefox,
  pageOf,
  press,
  rowsOf,
  run,
  settled,
  text,
  texts,
  visit,
  withPage,
  written,
} from "./browser.js";
import { largeRun } from "./inputs.js";

const SOURCE = ["--source", "--source-dir", "samples/shop"];
const [SHOP, LONGER_SHOP] = [1, 2].map((it) => `samples/shop/shop-${it}0000.callgrind`);
const [OLD, NEW] = [1, 2].map((number) => written(`run-${number}.txt`, largeRun(number)));
const DEPOT = "samples/timeline/depot.txt.gz";
const [shop, depot, large] = [pageOf(...SOURCE, SHOP), pageOf(DEPOT), pageOf(NEW)];

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const options = (page) => page.$eval("#options", (field) => field.value);
const focused = (page) =>
  page.evaluate(() => document.activeElement.querySelector(".shortened")?.textContent);
const back = (page) =>
  page
    .evaluate(
      () => new Promise((done) => (addEventListener("popstate", done, { once: true }), history.back())),
    )
    .then(() => settled(page));

/** The text of an element, if it is in the visible part of a frame. */
const inSight = (page, selector, frame) =>
  page.$eval(
    selector,
    (it, frame) => {
      const [own, room] = [it, it.closest(frame)].map((it) => it.getBoundingClientRect());
      const [x, y] = [(own.left + own.right) / 2, (own.top + own.bottom) / 2];
      return room.top < y && y < room.bottom && room.left < x && x < room.right ? it.textContent : "";
    },
    frame,
  );

async function drag(page, selector, from, to) {
  const { x, y, width } = await (await page.$(selector)).boundingBox();
  await page.mouse.move(x + from * width, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 20, { steps: 3 });
  await page.mouse.up();
  await settled(page);
}

async function useTheTimeline(page) {
  await drag(page, "#tracks [data-row='1'] .plot", 0.5, 0.25);
  assert.match(await options(page), /^--time 0\.41\ds\.\.0\.83\ds$/);
  await click(page, "#tracks [data-row='2'] .name");
  assert.match(await options(page), /^--thread worker-0 --time /);
  await click(page, ".chip:nth-child(2)");
  assert.deepEqual(
    [await options(page), await text(page, "#total")],
    ["--thread worker-0", "821 ms (cpu-clock): 25.8% of 3.18 s"],
  );
  await click(page, "#tracks [data-row='1'] .phase");
  const [, time] = /^--thread worker-2 --time (\S+)$/.exec(await options(page));
  assert.match(
    run("callgrind-report", "--timeline", DEPOT),
    new RegExp(`${time} +worker-2 .* rebuild_index`),
  );
}

test("a drag selects a time, a click a thread or a phase, and a chip takes that back", () =>
  withPage(browser, depot, useTheTimeline));

test("it works in Firefox, also after its line ends became CRLF", async () => {
  const firefox = await launchFirefox();
  try {
    await withPage(
      firefox,
      written("crlf.html", readFileSync(depot, "utf8").replaceAll("\n", "\r\n")),
      async (page) => {
        assert.equal(await page.$eval("body", (it) => getComputedStyle(it).display), "flex");
        await useTheTimeline(page);
        for (const tab of TABS) await click(page, `#tab-${tab}`);
      },
    );
  } finally {
    await firefox.close();
  }
});

test("functions are focused on and ignored, labels chosen, and options typed", async () => {
  await withPage(browser, depot, async (page) => {
    await visit(page, { function: "serve" });
    await click(page, "#focus");
    await visit(page, { function: "reply" }, true);
    await click(page, "#ignore");
    assert.equal(await options(page), "--focus serve --ignore reply");
    assert.equal(await text(page, "#subject-figures"), "It did not run in this selection.");
    await page.type("#options", " --thread 'no*' --mine");
    await press(page, "Enter");
    assert.deepEqual(await texts(page, ".chip"), [
      "threadno*(matches nothing)×",
      "focusserve×",
      "ignorereply×",
    ]);
    assert.equal(await text(page, "#functions .empty"), "This selection has no cost.");
  });
  await withPage(browser, pageOf("--event", "wall", "samples/timeline/gate.txt.gz"), async (page) => {
    await page.select("#labels", "state=blocked");
    await settled(page);
    assert.equal(await options(page), "--label state=blocked");
  });
});

test("without stacks, dumps can be dragged over, and the rest is refused with its reason", () =>
  withPage(browser, pageOf("samples/callgrind/dumps/callgrind.out.30686"), async (page) => {
    await drag(page, "#tracks [data-row='0'] .plot", 0.3, 0.7);
    assert.deepEqual(
      [await options(page), await text(page, "#total")],
      ["--part 2-3", "1,458 instructions: 1.3% of 110,637"],
    );
    await visit(page, { focus: "main" });
    assert.match(await text(page, "#failure"), /needs stacks.*callgrind2html --focus/);
    await click(page, ".chip");
    assert.equal(await text(page, "#total"), "110,637 instructions");
  }));

test("the flame graph shows one thread by time", () =>
  withPage(browser, depot, async (page) => {
    await visit(page, { direction: "time", thread: "worker-2" });
    await page.focus("#flames");
    await press(page, ...Array(4).fill("ArrowDown"));
    const seen = [];
    while (seen.length < 400 && !seen.at(-1)?.includes("rebuild_index")) {
      await page.keyboard.press("ArrowRight");
      seen.push(await texts(page, "#tooltip p"));
    }
    assert.match(seen.at(-1).join(" "), /^rebuild_index 82\.1 ms \(9\.8%\) 0\.86\d+s\.\.1\.02\d+s/);
    await visit(page, { direction: "time" });
    assert.match(await text(page, "#flame-bar"), /Only worker-2, the costliest thread/);
  }));

test("an answer and a cause open their line, and source opens at the costliest", async () => {
  await withPage(
    browser,
    shop,
    async (page) => {
      await visit(page, { function: "check_row", tab: "calls" });
      assert.match(await text(page, "#answer"), /^The count multiplies in audit at app\.cpp:18: /);
      await click(page, "#answer .link");
      assert.match(await inSight(page, "#lines .marked", "#lines"), /18.*s\+=check_row\(ix,i\);/);
      await visit(page, { function: "main", tab: "source" });
      assert.match(await inSight(page, "#lines [tabindex='0']", "#lines"), /report\(ix,m\)/);
      await visit(page, { function: "malloc", tab: "source" });
      assert.doesNotMatch(await text(page, "#lines"), /--source/);
      await visit(page, { function: "malloc", tab: "source", scope: "mine" });
      assert.match(await text(page, "#lines"), /It is not in My code/);
    },
    { height: 500 },
  );
  await withPage(browser, pageOf(...SOURCE, LONGER_SHOP, "--base", SHOP), async (page) => {
    assert.equal(await text(page, "#extent"), "shop-10000.callgrind → shop-20000.callgrind");
    await click(page, "#causes .link");
    assert.match(await text(page, "#lines .marked"), /18.*check_row/);
    const call = (await rowsOf(page, "#lines")).find((row) => row.label === "check_row");
    assert.match(`${call["cost-change"]} ${call.name}`, /^\+50,5\d\d,\d+ .*20,000× \(\+10,000\)$/);
    await click(page, "#tab-graph");
    assert.match(await text(page, ".node.chosen"), /audit.*\+50\.7M$/);
  });
});

test("a comparison keeps the function that was made cheap, and all that are gone", () =>
  withPage(browser, pageOf(NEW, "--base", OLD), async (page) => {
    await page.select("#only", "gone");
    await settled(page);
    const gone = await rowsOf(page, "#functions");
    assert.ok(gone.length === 700 && gone.every((row) => row.status === "gone"));
    await click(page, "#functions [data-row='0']");
    await click(page, "#tab-calls");
    assert.match(await text(page, "#answer"), /only in the old run/);
    assert.match((await rowsOf(page, "#callers"))[0]["cost-change"], /^-\d/);
    await visit(page, {});
    assert.equal(await text(page, "#subject-name"), "made_cheap");
  }));

test("the table sorts both ways, keeps a selected row in its place, and its address restores it", () =>
  withPage(browser, shop, async (page) => {
    const labels = async () => (await rowsOf(page, "#functions")).map((row) => row.label);
    await click(page, "#functions .head [data-column='total-share'] button");
    const byTotal = await labels();
    await click(page, "#functions [data-row='9']");
    assert.deepEqual(await labels(), byTotal);
    await click(page, "#functions .head [data-column='total-share'] button");
    assert.deepEqual(await labels(), [...byTotal].reverse());
    await visit(page, { group: "package", function: "weight" });
    await click(page, "#functions [aria-expanded='false']");
    const grouped = await labels();
    await page.reload();
    await settled(page);
    assert.deepEqual(await labels(), grouped);
    assert.deepEqual(
      [
        (await addressOf(page)).getAll("open").length,
        await inSight(page, "#functions [aria-selected='true'] .name", "#functions"),
      ],
      [2, "weight"],
    );
  }));

test("a search takes patterns, is one step, and says why it finds nothing", () =>
  withPage(browser, large, async (page) => {
    await press(page, "/");
    await page.keyboard.type("leaf_111?9");
    await settled(page);
    assert.match(await text(page, "#count"), /^10 of 10,8\d\d functions$/);
    await back(page);
    assert.equal(await page.$eval("#search", (it) => it.value), "");
    for (const [fields, reason] of [
      [{ search: "leaf.*" }, /^No function, file, object or package matches/],
      [{ search: "libc.so*", scope: "mine" }, /matches 3 functions, but only in All code/],
      [{ search: "ping", focus: "hub" }, /none in this selection/],
    ]) {
      await visit(page, fields);
      assert.match(await text(page, "#functions .empty"), reason);
    }
  }));

test("keys do what they do elsewhere, and Escape undoes one thing", () =>
  withPage(browser, large, async (page) => {
    await visit(page, { sort: "name", thread: "pool-*" });
    await page.focus("#functions [data-row='0']");
    await press(page, "End");
    assert.deepEqual(
      [await focused(page), await inSight(page, ":focus .name", "#functions")],
      ["step_9", "step_9"],
    );
    await press(page, "Home", "PageDown");
    assert.ok((await page.$eval(":focus", (it) => Number(it.dataset.row))) > 10);

    await visit(page, { tab: "tree", function: "spoke_299" }, true);
    await page.focus("#paths [tabindex='0']");
    assert.equal(await focused(page), "spoke_299");
    await press(page, "ArrowLeft");
    assert.equal(await focused(page), "hub");
    const isTaken = await page.$eval(
      ":focus",
      (it) =>
        !it.dispatchEvent(
          new KeyboardEvent("keydown", { key: "ArrowLeft", altKey: true, bubbles: true, cancelable: true }),
        ),
    );
    assert.equal(isTaken, false);
    await press(page, "ArrowLeft");
    assert.deepEqual(
      [await focused(page), await page.$eval(":focus", (it) => it.ariaExpanded)],
      ["hub", "false"],
    );

    await page.focus("#tracks [tabindex='0']");
    await press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight");
    assert.equal(await options(page), "--thread 'pool-*' --time 0.05s..0.15s");

    await visit(page, { tab: "map", zoom: ["main", "hub"], search: "spoke" }, true);
    for (const name of ["zoom", "search", "function", "time", "thread"]) {
      const before = new Set((await addressOf(page)).keys());
      await press(page, "Escape");
      const left = await addressOf(page);
      assert.deepEqual(
        [...before].filter((it) => !left.has(it)),
        [name],
      );
    }
  }));

test("names have room and figures are whole, at any width", async () => {
  const calls =
    "events: Ir\nfn=main\n1 1\ncfn=f\ncalls=12345678901 1\n1 98765432109876\nfn=f\n1 98765432109876\n";
  const input = written("many-calls", calls);
  const pages = [pageOf(input), pageOf(input, "--base", SHOP), large];
  for (const [path, width] of pages.flatMap((path) => [1024, 1366].map((width) => [path, width]))) {
    await withPage(
      browser,
      path,
      async (page) => {
        await visit(page, { tab: "tree", sort: "calls", function: path === large ? "bottom" : "f" });
        const clipped = await page.$$eval(
          ".figure",
          (all) => all.filter((it) => it.scrollWidth > it.clientWidth).length,
        );
        const room = await page.$$eval("#panes [data-row] .dot", (all) =>
          Math.min(
            ...all.map(
              (it) => it.parentElement.getBoundingClientRect().right - it.getBoundingClientRect().right,
            ),
          ),
        );
        assert.ok(clipped === 0 && room > 170, `${clipped} ${room}`);
        if (path !== large)
          assert.equal(await text(page, "#functions [data-row='0'] [data-column='calls']"), "12,345,678,901");
      },
      { width },
    );
  }
});

test("the graph opens with text that can be read, finds a match, and follows a selection", async () => {
  await withPage(browser, shop, async (page) => {
    await visit(page, { tab: "graph" });
    assert.ok(await page.$eval("#graph-content", (it) => it.getCTM().a * 12 >= 11));
    assert.notEqual(await inSight(page, ".node[tabindex='0']", "#graph-frame"), "");
    await visit(page, { search: "weight" }, true);
    assert.match(await inSight(page, ".node.matched", "#graph-frame"), /weight/);
    await visit(page, { tab: "graph", function: "_dl_runtime_resolve_xsave" });
    assert.match(await text(page, "#graph-bar"), /these are its neighbours/);
  });
  await withPage(browser, depot, async (page) => {
    await visit(page, { tab: "graph", focus: "compact" });
    const lit = await texts(page, ".node:not(.dim) .title");
    assert.ok(
      lit.includes("compact") &&
        !lit.includes("reply") &&
        (await texts(page, ".dim .title")).includes("reply"),
    );
  });
});

test("the map names the functions that only pass cost on, and shows the way back", () =>
  withPage(
    browser,
    pageOf(written("chain", "main;sort.Slice;pdqsort;less 70\nmain;other 30\n")),
    async (page) => {
      await visit(page, { tab: "map" });
      await page.focus("#tiles");
      const seen = [];
      for (let step = 0; step < 4; step++)
        seen.push(await press(page, "ArrowDown").then(() => text(page, "#tooltip p")));
      assert.deepEqual(seen, ["main", "sort.Slice", "pdqsort", "less"]);
      await visit(page, { tab: "map", direction: "up" });
      await press(page, "Home", ...Array(4).fill("ArrowUp"), "ArrowDown", "Enter");
      assert.deepEqual(await texts(page, "#map-bar .crumbs button"), ["All", "less"]);
    },
  ));

test("a list of a million rows scrolls to its end", () => {
  const source = written("long.c", "x\n".repeat(1_000_000));
  return withPage(
    browser,
    pageOf("--source", written("long", `events: X\nfl=${source}\nfn=f\n900000 5\n`)),
    async (page) => {
      await visit(page, { tab: "source" });
      assert.equal(await inSight(page, "#lines [tabindex='0'] [data-column='line']", "#lines"), "900000");
      await page.focus("#lines [tabindex='0']");
      await press(page, "End");
      assert.equal(await inSight(page, ":focus [data-column='line']", "#lines"), "1000000");
    },
  );
});

test("names, paths and source stay text", () => {
  const markup = "</script><!--<script><img src=x onerror=alert(1)>";
  const source = written("a<b>.c", `${markup}\n`);
  const profile = written("markup", `cmd: </title>${markup}\nevents: <u>\nfl=${source}\nfn=${markup}\n1 5\n`);
  return withPage(
    browser,
    pageOf("--source", "--full-names", "--title", `</title>${markup}`, profile),
    async (page) => {
      assert.equal(await page.title(), `</title>${markup}`);
      await click(page, "#functions [data-row='0']");
      for (const tab of TABS) {
        await click(page, `#tab-${tab}`);
        assert.equal(await text(page, "#subject-name"), markup);
        assert.equal(await page.$("img, u"), null);
      }
      assert.equal(await text(page, "#lines code"), markup);
    },
  );
});

test("a page without cost, or with a wrong address, says so", async () => {
  await withPage(browser, pageOf(written("empty", "events: Ir\n")), async (page) => {
    for (const tab of TABS) {
      await click(page, `#tab-${tab}`);
      assert.match(await page.$eval(`#panel-${tab}`, (it) => it.innerText), /no cost/);
    }
  });
  await withPage(browser, depot, async (page) => {
    await visit(page, {
      function: "nobody",
      tab: "none",
      zoom: "x",
      window: "9..1",
      sort: "x",
      line: "x",
      event: "x",
    });
    assert.equal(await text(page, "#subject-figures"), "This page has no function of that name.");
    await visit(page, { time: "soon" });
    assert.match(await text(page, "#failure"), /^--time soon: expected FROM\.\.TO/);
  });
});

test("the lists of phases and labels can be stepped through, and a value is not taken for a pattern", async () => {
  await withPage(browser, depot, async (page) => {
    await page.focus("#phases");
    const chosen = [];
    for (const key of ["ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp"])
      chosen.push(await press(page, key).then(() => options(page)));
    assert.deepEqual([new Set(chosen).size, chosen[2], chosen[3]], [3, chosen[0], ""]);
  });
  const starred = ["a*", "a*", "abc"].map(
    (name, at) => `${name} 1/${name.length} 1.00${at}000: 1 cycles:\n\t1 f (/opt/app)\n\n`,
  );
  await withPage(browser, pageOf(written("starred", starred.join(""))), async (page) => {
    await click(page, "#tracks [data-row='1'] .name");
    assert.equal(await text(page, "#total"), "2 cycles: 66.7% of 3");
  });
});

test("a link takes the focus along, and the panes keep their size within the window", () =>
  withPage(browser, shop, async (page) => {
    await visit(page, { function: "check_row", tab: "calls" });
    await page.focus("#answer .link");
    await press(page, "Enter");
    assert.match(await page.evaluate(() => document.activeElement.className), /marked/);

    const widthOf = (selector) => page.$eval(selector, (it) => it.offsetWidth);
    await drag(page, "#between-panes", 0.5, 150);
    const width = await widthOf("#left");
    await page.reload();
    await settled(page);
    assert.deepEqual([width, await widthOf("#left")], [986, 986]);
    await page.setViewport({ width: 1024, height: 768 });
    assert.equal(await inSight(page, "#tab-source", "body"), "Source");
  }));

test("a click on what a search has matched goes there", () =>
  withPage(browser, large, async (page) => {
    await visit(page, { search: "bottom" });
    await click(page, "#flame-bar .found");
    assert.equal((await texts(page, "#flame-bar .crumbs button")).at(-1), "bottom");
    assert.ok((await page.$eval("#flames", (it) => it.scrollTop)) > 1000);
  }));

test("the heap is drawn with its peak, whatever is selected", () =>
  withPage(browser, pageOf("samples/memory/barn.massif.gz"), async (page) => {
    const mark = await (await page.$("#heap .peak")).boundingBox();
    await page.mouse.move(mark.x + mark.width / 2, mark.y + 30);
    assert.match(await text(page, "#tooltip"), /^4\.37 MiBafter 23\.\dM instructions$/);
    await visit(page, { focus: "feed" });
    assert.match(await text(page, "#heap-caption"), /peak: 4\.37 MiB.*not the selection/);
  }));

test("a star in a function's full name is only a star", () => {
  const input = written("stars.folded", "V::operator*(V) 9\nV::operator|(V) 5\n");
  return withPage(browser, pageOf(input), async (page) => {
    await visit(page, { focus: "V::operator*(V)" });
    assert.deepEqual(
      (await rowsOf(page, "#functions")).map((row) => row.label),
      ["V::operator*"],
    );
  });
});
