// What every view reads of a run, whether it has stacks or only pairs of caller and callee.

/** @import { Weighed } from "./weighed.js" */

// The flags of a function or a call, as in `src/render/html/flags.rs`.
export const COST_MAY_BE_HIGH = 1;
export const COST_MAY_BE_LOW = 2;
/** With only one of its two bits, the cost is a bound. */
export const COST_IS_ESTIMATE = COST_MAY_BE_HIGH | COST_MAY_BE_LOW;
export const COUNT_IS_ESTIMATE = 4;
export const OWN_MAY_BE_HIGH = 8;
export const OWN_MAY_BE_LOW = 512;
export const OWN_IS_ESTIMATE = OWN_MAY_BE_HIGH | OWN_MAY_BE_LOW;
export const LACKS_CALLS = 16;
export const HAS_COST = 32;
export const THROUGH_REMOVED = 64;
/** The calls to a function cost more than it has spent, or less. */
export const GETS_MORE = 128;
export const GETS_LESS = 256;

/**
 * The sums for one scope, event and selection. Functions and files are known by their numbers.
 * @typedef {object} Figures
 * @property {number} total
 * @property {boolean} isTotalEstimate
 * @property {boolean} countsCalls
 * @property {boolean} hasCalls Whether any function calls another.
 * @property {boolean} hasShares Whether the cost of any path is a guess.
 * @property {boolean} [hasEstimatedLines] Whether the self cost of each line is an estimate.
 * @property {boolean} [hasSharedLines] Whether it is a guess which samples are on which line.
 * @property {Uint8Array} has By function, as are the next four: whether it ran.
 * @property {Float64Array} own
 * @property {Float64Array} inclusive
 * @property {Float64Array} calls
 * @property {Uint16Array} flags
 * @property {Weighed[]} trees All paths.
 * @property {(id: number) => {callers: Call[], callees: Call[]}} callsOf
 * @property {(id: number) => Line[]} linesOf
 * @property {(shapes: number[][]) => Between} between For some sets of functions.
 *
 * @typedef {{caller: number, callee: number, cost: number, count: number, flags: number}} Call
 * @typedef {{file: number, line: number, own: number, calls: Call[]}} Line
 *
 * @typedef {object} Between
 * @property {{total: number, flags: number}[]} shapes
 * @property {Call[]} links From shape to shape.
 */

/** A selection that the page cannot answer, with the reason for its user. */
export class Refusal extends Error {}

/** @type {(functions: number) => Pick<Figures, "has" | "own" | "inclusive" | "calls" | "flags">} */
export const noFigures = (functions) => ({
  has: new Uint8Array(functions),
  own: new Float64Array(functions),
  inclusive: new Float64Array(functions),
  calls: new Float64Array(functions),
  flags: new Uint16Array(functions),
});

/** @type {(caller: number, callee: number) => Call} */
export const noCall = (caller, callee) => ({ caller, callee, cost: 0, count: 0, flags: 0 });

/** @type {(sum: Call, call: Call) => void} */
export function addCall(sum, call) {
  sum.cost += call.cost;
  sum.count += call.count;
  sum.flags |= call.flags;
}

/**
 * By function: the index of its shape, or -1.
 * @type {(shapes: number[][], functions: number) => Int32Array}
 */
export function shapeIndexes(shapes, functions) {
  const indexes = new Int32Array(functions).fill(-1);
  shapes.forEach((members, shape) => members.forEach((id) => (indexes[id] = shape)));
  return indexes;
}
