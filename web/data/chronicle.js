// The samples of one thread in the order of their times, as the branches of a flame graph. Widths are
// costs here too, so time in which the thread had no samples takes no room.

import { bisect, obtain } from "./collections.js";
import { parseTime } from "./options.js";
import { ROOT } from "./paths.js";
import { Stretch } from "./stretch.js";

/** @import { Forest } from "./forest.js" */
/** @import { Span } from "./options.js" */
/** @import { Samples } from "./samples.js" */
/** @import { Chains } from "./weighed.js" */

/** By row, or -1. Finding these takes most of the time. @type {WeakMap<Forest, Int32Array>} */
const sharedWithRowBefore = new WeakMap();

export class Chronicle {
  /**
   * @param {Samples} samples @param {Span} span The rows of the thread.
   * @param {Float64Array} weights By row. @param {Chains} chains
   */
  constructor(samples, [start, end], weights, chains) {
    const { forest, ends: nodesOfEnds } = chains;
    const [rows, nodes, shared] = [0, 0, 0].map(() => new Int32Array(end - start));
    const offsets = new Float64Array(end - start + 1);
    let count = 0;
    for (let row = start; row < end; row++) {
      if (weights[row] <= 0) continue;
      rows[count] = row;
      nodes[count] = nodesOfEnds[samples.ends[row]];
      offsets[count + 1] = offsets[count] + weights[row];
      count++;
    }
    this.samples = samples;
    this.forest = forest;
    this.count = count;
    /** By step, which is a selected sample, as are the next three. */
    this.rows = rows;
    this.nodes = nodes;
    this.offsets = offsets;
    /** How many outer functions it shares with the step before. */
    this.shared = shared;
    const known = obtain(sharedWithRowBefore, forest, () => new Int32Array(weights.length).fill(-1));
    for (let step = 1; step < count; step++) {
      const row = rows[step];
      if (rows[step - 1] !== row - 1) shared[step] = sharedDepth(forest, nodes[step - 1], nodes[step]);
      else if (known[row] >= 0) shared[step] = known[row];
      else shared[step] = known[row] = sharedDepth(forest, nodes[step - 1], nodes[step]);
    }
    this.root = new Stretch(this, ROOT, undefined, [[0, count]]);
  }

  /** @param {number} step */
  timeOf(step) {
    return this.samples.times[this.rows[step]];
  }

  /** The function of a step at a depth, from 1. @param {number} step @param {number} depth */
  functionAt(step, depth) {
    const { depths, parents, functions } = this.forest;
    let node = this.nodes[step];
    for (let extra = depths[node] - depth; extra > 0; extra--) node = parents[node];
    return functions[node];
  }

  /** The time of the sample at a place. @param {number} offset */
  timeAt(offset) {
    return this.timeOf(bisect(0, this.count - 1, (step) => this.offsets[step + 1] <= offset));
  }

  /** The places of the samples within the address of a stretch, or of all. @param {string[]} address @returns {Span} */
  window([text]) {
    const span = /^[\d.]+s\.\.[\d.]+s$/.test(text) ? parseTime(text) : [0, Infinity];
    const [from, to] = span.map(
      (time) => this.offsets[bisect(0, this.count, (step) => this.timeOf(step) < time)],
    );
    return from < to ? [from, to] : [0, this.root.total];
  }
}

/** @type {(forest: Forest, a: number, b: number) => number} */
function sharedDepth({ parents, functions, depths }, a, b) {
  let depth = Math.min(depths[a], depths[b]);
  for (let extra = depths[a] - depth; extra > 0; extra--) a = parents[a];
  for (let extra = depths[b] - depth; extra > 0; extra--) b = parents[b];
  let shared = depth;
  // Two nodes may differ in their lines alone.
  for (; a !== b; a = parents[a], b = parents[b], depth--) {
    if (functions[a] !== functions[b]) shared = depth - 1;
  }
  return shared;
}
