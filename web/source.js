// A function's source lines, with their cost and calls.

import { index, linesOf, names, sourceOf } from "./data.js";
import { button, element, emptiness, grouped } from "./dom.js";
import { about, costAndShare, costCell, countText, measured, tableHead } from "./figures.js";
import { select } from "./state.js";

/** @import { Call, Line, Sheet } from "./data.js" */
/** @import { State } from "./state.js" */

const CONTEXT_LINES = 3;

/** @type {(lines: Line[]) => number} */
const ownOf = (lines) => lines.reduce((sum, line) => sum + line.own, 0);

/** @type {(file: number) => string[] | undefined} */
const textOf = (file) => (sourceOf(file)?.lines.length ? sourceOf(file)?.lines : undefined);

/** @type {(file: number) => HTMLElement[]} */
function remarkOn(file) {
  const remark = sourceOf(file)?.remark;
  return remark ? [element("p", { class: "quiet" }, [`${remark[0].toUpperCase()}${remark.slice(1)}.`])] : [];
}

/** @type {(state: State, panel: HTMLElement) => void} */
export function showSource({ sheet, subject }, panel) {
  if (!subject) return panel.append(emptiness("The profile has no functions."));
  const files = [...grouped(linesOf(sheet, subject.name.id), (line) => line.file)];
  /** @type {(file: number) => number} */
  const rank = (file) => (textOf(file) ? 2 : 0) + (index.texts[file] === subject.name.file ? 1 : 0);
  files.sort((a, b) => rank(b[0]) - rank(a[0]) || ownOf(b[1]) - ownOf(a[1]));
  if (files.length === 0) {
    const text =
      sheet.lines.length === 0
        ? "The profile has no source lines. Build with debug information, and record with a profiler that keeps them."
        : "The page has no lines of this function: it was built without debug information, or they cost too little.";
    return panel.append(about(subject.name, []), emptiness(text));
  }
  const hint =
    "The page has no text for these lines. Make it with --source to include that of your own files.";
  const remarks = files.some(([file]) => sourceOf(file)) ? [] : [element("p", { class: "quiet" }, [hint])];
  const listings = files.flatMap(([file, lines]) => [
    element("h3", {}, [`${index.texts[file]}: ${costAndShare(sheet, measured(ownOf(lines)))}`]),
    ...remarkOn(file),
    sourceTable(sheet, lines, textOf(file)),
  ]);
  panel.append(
    element("div", { class: `scroller ${subject.name.owner}` }, [about(subject.name, remarks), ...listings]),
  );
  panel.querySelector(".hottest")?.scrollIntoView({ block: "center", inline: "start" });
}

/** @type {(sheet: Sheet, lines: Line[], text?: string[]) => HTMLElement} */
function sourceTable(sheet, lines, text) {
  const costs = new Map(lines.map((line) => [line.line, line]));
  const numbers = new Set(costs.keys());
  const hottest = lines.reduce((a, b) => (b.own > a.own ? b : a));
  for (const { line } of text ? lines : []) {
    for (
      let near = Math.max(1, line - CONTEXT_LINES);
      near <= Math.min(line + CONTEXT_LINES, text?.length ?? 0);
      near++
    )
      numbers.add(near);
  }
  /** @type {(cost: HTMLElement, number: string, content: (Node | string)[], style?: string) => HTMLElement} */
  const row = (cost, number, content, style) =>
    element("tr", { class: style }, [
      cost,
      element("td", { class: "number" }, [number]),
      element("td", { class: "name" }, content),
    ]);
  /** @type {(call: Call) => HTMLElement} */
  const callRow = ({ callee, cost, count }) => {
    const link = button({ class: "link" }, [names[callee].label], () => select(callee));
    return row(
      costCell(sheet, cost),
      "",
      ["→ ", link, countText(sheet, count) && ` (${countText(sheet, count)}×)`],
      `call ${names[callee].owner}`,
    );
  };
  const rows = [...numbers]
    .sort((a, b) => a - b)
    .flatMap((number, at, all) => {
      const line = costs.get(number);
      return [
        ...(text && number > all[at - 1] + 1 ? [row(costCell(sheet), "⋮", [])] : []),
        row(
          costCell(sheet, line && measured(line.own)),
          String(number),
          [text?.[number - 1] ?? ""],
          line === hottest ? "hottest" : undefined,
        ),
        ...(line?.calls ?? []).sort((a, b) => (b.cost?.value ?? 0) - (a.cost?.value ?? 0)).map(callRow),
      ];
    });
  return element("table", { class: "figures source" }, [
    tableHead([
      ["cost", "cost"],
      ["number", "line"],
      ["name", ""],
    ]),
    element("tbody", {}, rows),
  ]);
}
