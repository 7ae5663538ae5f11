// The lines of one function by file, beside those that it had in the base.

import { UNKNOWN, baseName } from "./catalog.js";
import { greatest, grouped, obtain, sumOf } from "./collections.js";
import { addCall, noCall } from "./figures.js";

/** @import { Catalog } from "./catalog.js" */
/** @import { Call, Line } from "./figures.js" */
/**
 * @typedef {{own: number, calls: Map<number, Call>}} Costs The calls are by callee.
 * @typedef {{now: Costs, old: Costs}} Entry
 * @typedef {object} Sheet
 * @property {number} file
 * @property {Map<number, Entry>} lines By number, or by `INLINED` or `NO_LINE`.
 * @property {number} shift How far the function has moved down since the base.
 * @property {boolean} isOld Whether only the base has lines in it, which may not fit its text now.
 */

/** The code of libraries that was inlined into a function of the user's. */
export const INLINED = -1;
export const NO_LINE = 0;

/** @type {(costs: Costs) => number} */
export const costWithCalls = ({ own, calls }) => own + sumOf(calls.values(), (call) => call.cost);

/**
 * By file and line, gathered as `--source` does it.
 * @type {(catalog: Catalog, id: number, lines: Line[]) => Map<number, Map<number, Costs>>}
 */
function placed(catalog, id, lines) {
  const files = new Map();
  for (const { file, line, own, calls } of lines) {
    const isInlined = catalog.isForeign[file] && catalog.owner(id) === "user";
    const [place, number] =
      file === UNKNOWN
        ? [catalog.homes[id], NO_LINE]
        : isInlined
          ? [catalog.homes[id], INLINED]
          : [file, line];
    const costs = obtain(
      obtain(files, place, () => new Map()),
      number,
      noCosts,
    );
    costs.own += own;
    for (const call of calls)
      addCall(
        obtain(costs.calls, call.callee, () => noCall(id, call.callee)),
        call,
      );
  }
  return files;
}

/** @type {() => Costs} */
const noCosts = () => ({ own: 0, calls: new Map() });

/**
 * The page has no text of the base, so this is the move that lets most lines and calls agree.
 * @type {(now: Map<number, Costs>, old: Map<number, Costs>) => number}
 */
function likelyShift(now, old) {
  const [news, olds] = [now, old].map((lines) =>
    [...lines.keys()].filter((it) => it > 0).sort((a, b) => a - b),
  );
  if (!news.length || !olds.length) return 0;
  const agreement = (/** @type {number} */ shift) =>
    sumOf(olds, (line) => {
      const calls = now.get(line + shift)?.calls;
      return calls ? 1 + sumOf(old.get(line)?.calls.keys() ?? [], (callee) => Number(calls.has(callee))) : 0;
    });
  return greatest([0, news[0] - olds[0], news[news.length - 1] - olds[olds.length - 1]], agreement) ?? 0;
}

/**
 * Its own file first, and then the costliest.
 * @type {(catalog: Catalog, id: number, now: Line[], old: Line[]) => Sheet[]}
 */
export function sheetsOf(catalog, id, now, old) {
  const [nowFiles, oldFiles] = [now, old].map((lines) => placed(catalog, id, lines));
  // A build may have moved.
  const namesakes = grouped(nowFiles.keys(), (file) => baseName(catalog.files[file]));
  /** @type {Map<number, Sheet>} */
  const sheets = new Map();
  /** @type {(file: number, lines: Map<number, Costs>, side: "now" | "old", shift: number) => void} */
  const add = (file, lines, side, shift) => {
    const sheet = obtain(sheets, file, () => ({ file, lines: new Map(), shift, isOld: side === "old" }));
    sheet.shift ||= shift;
    for (const [line, costs] of lines) {
      const number = line > 0 ? Math.max(line + shift, NO_LINE) : line;
      const sum = obtain(sheet.lines, number, () => ({ now: noCosts(), old: noCosts() }))[side];
      sum.own += costs.own;
      for (const [callee, call] of costs.calls)
        addCall(
          obtain(sum.calls, callee, () => noCall(id, callee)),
          call,
        );
    }
  };
  nowFiles.forEach((lines, file) => add(file, lines, "now", 0));
  oldFiles.forEach((lines, oldFile) => {
    const file = nowFiles.has(oldFile)
      ? oldFile
      : (namesakes.get(baseName(catalog.files[oldFile]))?.[0] ?? oldFile);
    add(file, lines, "old", likelyShift(nowFiles.get(file) ?? new Map(), lines));
  });
  const rank = (/** @type {Sheet} */ { file, lines }) =>
    file === catalog.homes[id]
      ? Number.MAX_VALUE
      : sumOf(lines.values(), (entry) => costWithCalls(entry.now));
  return [...sheets.values()].sort((a, b) => rank(b) - rank(a));
}
