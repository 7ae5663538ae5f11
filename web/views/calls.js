// The callers and callees of a function, and the sentence of `--why`.

import { clamp, compareTexts, obtain } from "../data/collections.js";
import { COST_IS_ESTIMATE, COUNT_IS_ESTIMATE, HAS_COST, THROUGH_REMOVED, noCall } from "../data/figures.js";
import { callsText, counted } from "../data/format.js";
import { changeTest, lastValue } from "../ui/changes.js";
import { attributesOf, callColumns, costColumns, nameOf } from "../ui/columns.js";
import { byId, element, fill, styled } from "../ui/dom.js";
import { Grid } from "../ui/grid.js";
import { withLink } from "../ui/sentence.js";
import { absenceOf, choose } from "../ui/view.js";

/** @import { Call } from "../data/figures.js" */
/** @import { Sentence } from "../data/profile.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { View } from "../ui/view.js" */
/** @typedef {{id: number, now: Call, old: Call}} Row */

const SIDES = /** @type {const} */ (["caller", "callee"]);

/** @type {Grid<Row>[]} */
const grids = SIDES.map((side) => new Grid(byId(`${side}s`)));
const [neighbours, hasOtherFunction] = [lastValue(), changeTest()];

/**
 * The callers and the callees, each with the costliest or the most changed first.
 * @type {(view: View, id: number) => Row[][]}
 */
export const neighboursOf = ({ now, old, catalog: { labels } }, subject) =>
  neighbours([now, old, subject], () => {
    const calls = { now: now.callsOf(subject), old: old?.callsOf(subject) };
    return SIDES.map((side) => {
      /** @type {Map<number, Row>} */
      const rows = new Map();
      for (const run of /** @type {const} */ (["now", "old"])) {
        for (const call of calls[run]?.[`${side}s`] ?? []) {
          const none = noCall(call.caller, call.callee);
          obtain(rows, call[side], () => ({ id: call[side], now: none, old: none }))[run] = call;
        }
      }
      const change = (/** @type {Row} */ row) => Math.abs(row.now.cost - row.old.cost);
      return [...rows.values()].sort(
        (a, b) =>
          change(b) - change(a) ||
          b.now.cost - a.now.cost ||
          b.now.count - a.now.count ||
          compareTexts(labels[a.id], labels[b.id]),
      );
    });
  });

/** @type {(view: View) => Promise<() => void>} */
export async function prepareCalls(view) {
  const answers = await view.profile.answers(view.scope);
  return () => show(view, answers);
}

/** @type {(view: View, answers: Record<number, Sentence[]>) => void} */
function show(view, answers) {
  const [{ subject }, absence] = [view, absenceOf(view)];
  const sides = subject === undefined || absence ? [[], []] : neighboursOf(view, subject);
  fill(byId("answer"), subject === undefined || absence ? [absence] : answerFor(view, subject, answers));
  const isOther = hasOtherFunction(subject);
  sides.forEach((rows, side) => {
    const noun = SIDES[side];
    // The longer list gets more of the room.
    styled(grids[side].rows.frame, { "flex-grow": String(clamp(rows.length + 1, 5, 14)) }).hidden = !!absence;
    grids[side].show({
      rows,
      keyOf: (row) => row.id,
      title: counted(rows.length, noun),
      columns: columnsOf(view, rows),
      name: (row) => [...nameOf(view, row.id), element("small", { class: "quiet" }, [remarkOn(row)])],
      attributes: (row) => ({ ...attributesOf(view, row.id), "aria-selected": undefined }),
      empty: view.isNarrowed ? `No ${noun}s in this selection.` : `The profile has no ${noun} of it.`,
      activate: (row) => choose(view, row.id),
    });
    if (isOther) grids[side].rows.rewind();
  });
}

/** @type {(view: View, id: number, answers: Record<number, Sentence[]>) => Child[]} */
function answerFor(view, id, answers) {
  if (!view.now.has[id]) return ["It ran only in the old run. These are the calls that it had there."];
  if (!view.now.countsCalls) return ["The profile does not count calls, so only the shares are known."];
  if (!answers[id])
    return ["The page has the answer to --why only for costlier functions. callgrind-report --why gives it."];
  return [
    view.isNarrowed && element("span", { class: "quiet" }, ["In the whole run, not in this selection: "]),
    ...answers[id].flatMap((sentence) => [...withLink(view, sentence), "\n"]),
  ];
}

/** @type {(row: Row) => string} */
function remarkOn({ now, old }) {
  const flags = now.flags | old.flags;
  if (now.caller === now.callee) return "recursion";
  if (!(flags & HAS_COST)) return "within a cycle";
  return flags & THROUGH_REMOVED ? "through frames that are not shown" : "";
}

/** @param {View} view @param {Row[]} rows */
function columnsOf(view, rows) {
  /** @type {(row: Row, figure: "cost" | "count", flag: number) => import("../ui/columns.js").Value} */
  const valueOf = ({ now, old }, figure, flag) => ({
    now: now[figure],
    old: old[figure],
    isEstimate: now.flags & flag,
    wasEstimate: old.flags & flag,
  });
  const { cost, share, change } = costColumns(view, "cost", (/** @type {Row} */ row) =>
    (row.now.flags | row.old.flags) & HAS_COST ? valueOf(row, "cost", COST_IS_ESTIMATE) : undefined,
  );
  const most = rows.reduce((most, { now, old }) => Math.max(most, now.count, old.count), 0);
  const calls = callColumns(
    view,
    most,
    (/** @type {Row} */ row) => valueOf(row, "count", COUNT_IS_ESTIMATE),
    ({ now }) => callsText(now.count, now.flags),
  );
  if (!view.old) return [{ ...cost, spare: 1 }, share, ...calls];
  return [
    change,
    ...calls.slice(1),
    { ...cost, spare: 2 },
    { ...share, spare: 1 },
    ...calls.slice(0, 1).map((it) => ({ ...it, spare: 3 })),
  ];
}
