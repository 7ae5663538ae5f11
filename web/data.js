// The data that `src/render/html` embeds. A sheet is parsed when it is first shown.

import { byId, grouped } from "./dom.js";

/** @typedef {{value: number, isEstimate: boolean}} Amount */
/** @typedef {"package" | "object" | "file" | "class"} Grouping */
/** @typedef {{id: number, label: string, fullName: string, owner: string} & Record<Grouping, string>} Name */
/** @typedef {{name: Name, own: number, total: Amount, calls: Amount, lacksCalls: boolean, old?: {own: number, total: Amount}, isGone?: boolean}} Row */
/** @typedef {{caller: number, callee: number, cost?: Amount, count: Amount, isIndirect: boolean}} Call */
/** @typedef {{file: number, line: number, own: number, calls: Call[]}} Line */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {Area & {label: string[], heat: number, members: number[]}} GraphNode */
/** @typedef {{caller: number, callee: number, bends: Area[], label: string[], weight: number, dashed: boolean}} GraphEdge */
/** @typedef {{nodes: GraphNode[], edges: GraphEdge[], notes: string[]}} Graph */
/** @typedef {[cost: number | null, count: number, flags: number]} StoredCall */

/**
 * @typedef {object} Stored The figures of one scope, event and part.
 * @property {number} total
 * @property {["count" | "time" | "memory", number]} unit With its size in nanoseconds or bytes.
 * @property {string} quantity
 * @property {boolean} countsCalls
 * @property {boolean} hasShares Whether the costs of paths are estimates.
 * @property {string[]} extent How much of the run the figures cover.
 * @property {string[]} notes
 * @property {[id: number, own: number, total: number, calls: number, flags: number][]} functions
 * @property {[caller: number, callee: number, StoredCall][]} edges
 * @property {[parentPlusOne: number, id: number, own: number, total: number, growth: number][]} paths
 * @property {[id: number, file: number, line: number, own: number, [number, StoredCall][]][]} lines
 * @property {Record<number, string>} answers
 * @property {string} otherAnswer
 * @property {Graph} graph
 * @property {?{totals: string, causes: [id: number, text: string, isWorse: boolean][], remarks: string[], old: [id: number, own: number, total: number, flags: number][]}} comparison
 */

/**
 * @typedef {object} Index
 * @property {string} program
 * @property {boolean} startsWithMine
 * @property {string[]} events
 * @property {string[]} parts
 * @property {string[]} notes
 * @property {[label: string, fullName: string, groups: number[], owner: number][]} functions
 * @property {string[]} texts
 */

/** @typedef {Stored & {rows: Map<number, Row>, callers: Map<number, Call[]>, callees: Map<number, Call[]>}} Sheet */

const COST_IS_ESTIMATE = 1;
const COUNT_IS_ESTIMATE = 2;
const THIRD_FLAG = 4;

/** @type {(id: string) => any} */
const embedded = (id) => JSON.parse(byId(id).textContent ?? "");

/** @type {Index} */
export const index = embedded("index");

/** @type {Name[]} */
export const names = index.functions.map(([label, fullName, groups, owner], id) => {
  const [inPackage, object, file, inClass] = groups.map((text) => index.texts[text]);
  const whose = ["user", "package", "system"][owner];
  return {
    id,
    label,
    fullName: fullName || label,
    owner: whose,
    package: inPackage,
    object,
    file,
    class: inClass,
  };
});

/** @type {(value: number, flag: number) => Amount} */
const amountOf = (value, flag) => ({ value, isEstimate: flag !== 0 });

/** @type {(caller: number, callee: number, stored: StoredCall) => Call} */
const callOf = (caller, callee, [cost, count, flags]) => ({
  caller,
  callee,
  cost: cost === null ? undefined : amountOf(cost, flags & COST_IS_ESTIMATE),
  count: amountOf(count, flags & COUNT_IS_ESTIMATE),
  isIndirect: (flags & THIRD_FLAG) !== 0,
});

/** @type {(stored: Stored["functions"][number]) => Row} */
const rowOf = ([id, own, total, calls, flags]) => ({
  name: names[id],
  own,
  total: amountOf(total, flags & COST_IS_ESTIMATE),
  calls: amountOf(calls, flags & COUNT_IS_ESTIMATE),
  lacksCalls: (flags & THIRD_FLAG) !== 0,
});

/** @type {Map<string, Sheet>} */
const sheets = new Map();

/** @type {(scope: string, event: number, part: number) => Sheet} */
export function sheetOf(scope, event, part) {
  const id = `sheet-${scope}-${event}-${part}`;
  const sheet = sheets.get(id) ?? unpacked(embedded(id));
  sheets.set(id, sheet);
  return sheet;
}

/** @type {(stored: Stored) => Sheet} */
function unpacked(stored) {
  const rows = new Map(stored.functions.map((row) => [row[0], rowOf(row)]));
  for (const [id, own, total, flags] of stored.comparison?.old ?? []) {
    const old = { own, total: amountOf(total, flags & COST_IS_ESTIMATE) };
    rows.set(id, { ...(rows.get(id) ?? rowOf([id, 0, 0, 0, 0])), old, isGone: (flags & THIRD_FLAG) !== 0 });
  }
  const calls = stored.edges.map((edge) => callOf(...edge));
  calls.sort((a, b) => (b.cost?.value ?? -1) - (a.cost?.value ?? -1));
  return {
    ...stored,
    rows,
    callers: grouped(calls, (it) => it.callee),
    callees: grouped(calls, (it) => it.caller),
  };
}

/** @type {(sheet: Sheet, id: number) => Line[]} */
export const linesOf = (sheet, id) =>
  sheet.lines
    .filter((stored) => stored[0] === id)
    .map(([, file, line, own, calls]) => ({
      file,
      line,
      own,
      calls: calls.map((call) => callOf(id, ...call)),
    }));

/** @typedef {{ lines: string[], remark: string | null }} SourceText */

/** @type {Record<number, SourceText | undefined> | undefined} */
let sourceTexts;

/** @type {(file: number) => SourceText | undefined} */
export const sourceOf = (file) => (sourceTexts ??= embedded("sources"))[file];
