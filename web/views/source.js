// The lines of a function, with their cost and calls.

import { UNKNOWN } from "../data/catalog.js";
import { greatest } from "../data/collections.js";
import { COST_IS_ESTIMATE, COUNT_IS_ESTIMATE, HAS_COST, OWN_IS_ESTIMATE, noCall } from "../data/figures.js";
import { COUNT, changeText, countText } from "../data/format.js";
import { INLINED, NO_LINE, costWithCalls, sheetsOf } from "../data/lines.js";
import { changeTest, lastValue } from "../ui/changes.js";
import { costColumns, nameOf } from "../ui/columns.js";
import { byId, classes, element, shortened } from "../ui/dom.js";
import { Grid } from "../ui/grid.js";
import { markedSite } from "../ui/sentence.js";
import { absenceOf, choose } from "../ui/view.js";

/** @import { Call } from "../data/figures.js" */
/** @import { Entry, Sheet } from "../data/lines.js" */
/** @import { Site } from "../data/profile.js" */
/** @import { Value } from "../ui/columns.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { View } from "../ui/view.js" */
/**
 * The heading of a file has no `line`, and a row below a line has a `call`.
 * @typedef {{sheet: Sheet, line?: number, entry?: Entry, text?: string, call?: {now: Call, old: Call},
 *   isMarked?: boolean}} Row
 */

/** Of a file that is not its own, a function shows this many lines on each side of those with a cost. */
const CONTEXT = 2;

/** In pixels and in letters. Minified code has lines that no browser lays out. */
const LETTER_WIDTH = 7.3;
const LONGEST_LINE = 2000;

/** @type {(row: Row | undefined) => number} */
const lengthOf = (row) => (row?.text ? row.text.length + 2 : 0);

/** @type {Grid<Row>} */
const grid = new Grid(byId("lines"));
const [listings, hasOtherSubject] = [lastValue(), changeTest()];

/** @type {(view: View) => void} */
export function showSource(view) {
  const { subject, now, old, catalog, address } = view;
  const absence = absenceOf(view);
  const rows = listings([subject, now, old, address.line], () => {
    if (subject === undefined || absence) return [];
    const sheets = sheetsOf(catalog, subject, now.linesOf(subject), old?.linesOf(subject) ?? []);
    const hasLines = sheets.some(({ lines }) => [...lines.keys()].some((line) => line !== NO_LINE));
    return hasLines ? sheets.flatMap((sheet) => rowsOf(view, sheet, markedSite(view))) : [];
  });
  const ownFlag =
    now.hasEstimatedLines ||
    (view.isNarrowed && now.hasSharedLines) ||
    (subject !== undefined && now.flags[subject] & OWN_IS_ESTIMATE);
  const { cost, share, change } = costColumns(view, "cost", (/** @type {Row} */ row) =>
    valueOf(row, ownFlag),
  );
  const last = greatest(rows, (row) => row.line ?? 0)?.line ?? 0;
  const number = {
    id: "line",
    title: "line",
    widest: String(last),
    text: (/** @type {Row} */ { line = 0, call }) => (line > 0 && !call ? String(line) : ""),
  };
  grid.show({
    rows,
    keyOf: (row) => row,
    title: "",
    figuresFirst: true,
    widestName: LETTER_WIDTH * Math.min(LONGEST_LINE, lengthOf(greatest(rows, lengthOf))),
    columns: [...(old ? [change] : []), { ...cost, spare: 1 }, { ...share, spare: old ? 2 : 0 }, number],
    name: (row) => contentOf(view, row),
    attributes: ({ line, call, isMarked }) => ({
      class: classes(line === undefined && "group", call && "call", isMarked && "marked"),
    }),
    empty: absence || whyNoLines(view),
    activate: ({ call }) => call && choose(view, call.now.callee),
  });
  if (!hasOtherSubject(subject, address.line)) return;
  /** @type {(row: Row) => number} */
  const weight = ({ entry, line = 0, call, isMarked }) => {
    if (isMarked) return Number.MAX_VALUE;
    if (!entry || line <= 0 || call) return -1;
    return (
      Math.abs(costWithCalls(entry.now) - costWithCalls(entry.old)) +
      costWithCalls(entry.now) / (now.total + 1)
    );
  };
  const start = greatest(rows.keys(), (at) => weight(rows[at])) ?? 0;
  grid.rows.center(start);
  // The link that led here may have gone with its tab.
  if (document.activeElement?.closest("[hidden]")) grid.rows.moveTo(start);
}

/** @type {(view: View) => string} */
const whyNoLines = ({ now, old, unit, subject = 0 }) =>
  now.inclusive[subject] || old?.inclusive[subject]
    ? "The profile has no lines for it. Its code may have been built without debug information."
    : `It has no cost in ${unit.name}.`;

/** @type {(view: View, sheet: Sheet, mark: Omit<Site, "text"> | undefined) => Row[]} */
function rowsOf({ profile, catalog, subject = 0 }, sheet, mark) {
  const text = sheet.isOld ? [] : (profile.source(sheet.file)?.lines ?? []);
  const numbers = new Set(sheet.file === catalog.homes[subject] ? text.map((_, at) => at + 1) : []);
  for (const line of sheet.lines.keys()) {
    numbers.add(line);
    for (let near = line - CONTEXT; line > 0 && near <= line + CONTEXT; near++)
      if (near - 1 in text) numbers.add(near);
  }
  const shift = mark?.isOld ? sheet.shift : 0;
  const isOfMark =
    mark && (mark.file === sheet.file || (mark.isOld && sheet.file === catalog.homes[subject]));
  if (isOfMark) numbers.add(mark.first + shift);
  const lines = [...numbers]
    .sort((a, b) => a - b)
    .flatMap((line) => {
      const entry = sheet.lines.get(line);
      const isMarked = isOfMark && mark.first + shift <= line && line <= mark.last + shift;
      const calls = [
        ...new Set([...(entry?.now.calls.keys() ?? []), ...(entry?.old.calls.keys() ?? [])]),
      ].map((callee) => ({
        now: entry?.now.calls.get(callee) ?? noCall(subject, callee),
        old: entry?.old.calls.get(callee) ?? noCall(subject, callee),
      }));
      calls.sort((a, b) => b.now.cost - a.now.cost || b.old.cost - a.old.cost);
      return [
        { sheet, line, entry, text: text[line - 1], isMarked },
        ...calls.map((call) => ({ sheet, line, call })),
      ];
    });
  return [{ sheet }, ...lines];
}

/** @type {(row: Row, isOwnEstimate: unknown) => Value} */
function valueOf({ sheet, entry, call }, isOwnEstimate) {
  // Which lines belong together is then a guess.
  const wasEstimate = sheet.shift !== 0;
  if (call) {
    const { now, old } = call;
    if (!((now.flags | old.flags) & HAS_COST)) return undefined;
    return {
      now: now.cost,
      old: old.cost,
      isEstimate: now.flags & COST_IS_ESTIMATE,
      wasEstimate: wasEstimate || old.flags & COST_IS_ESTIMATE,
    };
  }
  return entry?.now.own || entry?.old.own
    ? { now: entry.now.own, old: entry.old.own, isEstimate: isOwnEstimate, wasEstimate }
    : undefined;
}

/** @type {(view: View, row: Row) => Child[]} */
function contentOf(view, { sheet, line, text, call }) {
  const quiet = (/** @type {string} */ remark) =>
    element("small", { class: "quiet", title: remark }, [remark]);
  if (line === undefined) return [shortened(view.catalog.files[sheet.file]), quiet(remarkOn(view, sheet))];
  if (call) {
    const { now, old } = call;
    const count = view.now.countsCalls ? `${countText(now.count, now.flags & COUNT_IS_ESTIMATE)}×` : "";
    const change =
      count && view.old?.countsCalls && now.count !== old.count
        ? ` (${changeText(COUNT, now.count, old.count)})`
        : "";
    return [element("i", { class: "quiet" }, ["→"]), ...nameOf(view, now.callee), quiet(count + change)];
  }
  if (line > 0)
    return [
      element("code", {}, [
        text && text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 3)}…` : text,
      ]),
    ];
  if (line !== INLINED) return [quiet("at no known line")];
  return [quiet("inlined library code; for its line, record with --dump-instr=yes and keep the executable")];
}

/** @type {(view: View, sheet: Sheet) => string} */
function remarkOn({ profile, catalog, subject = 0, old }, { file, shift, isOld }) {
  if (isOld && old) return "lines of the old run, whose text the page does not have";
  const [source, moved] = [
    profile.source(file),
    shift ? `old lines are taken as ${Math.abs(shift)} further ${shift > 0 ? "down" : "up"}` : "",
  ];
  const isUsers = file !== UNKNOWN && !catalog.isForeign[file] && catalog.owner(subject) === "user";
  const lack = !isUsers
    ? "not your code, so a page never has its text"
    : profile.index.hasSource
      ? "its text is not in the page"
      : "callgrind2html --source adds the text";
  return [source ? source.remark : lack, moved].filter(Boolean).join("; ");
}
