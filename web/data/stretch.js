// A box of the flame graph by time.

import { bisect, sumOf } from "./collections.js";
import { timeText } from "./options.js";
import { LUMP } from "./paths.js";

/** @import { Chronicle } from "./chronicle.js" */
/** @import { Span } from "./options.js" */
/** @import { Branch } from "./paths.js" */

// Against the narrowest box. V8's garbage collector would otherwise cut every box into slivers.
const WIDEST_INTERRUPTION = 3;
const NARROWEST_NAMED = 1 / 4;

/**
 * Steps whose stacks start with the same functions. They are in a row, except for interruptions that are too
 * short to draw. Those take room, but do not count in its cost.
 * @implements {Branch}
 */
export class Stretch {
  #chronicle;
  #runs;

  /** @param {Chronicle} chronicle @param {number} id @param {Stretch | undefined} parent @param {Span[]} runs */
  constructor(chronicle, id, parent, runs) {
    const { offsets } = chronicle;
    this.#chronicle = chronicle;
    this.#runs = runs;
    this.id = id;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.offset = offsets[runs[0][0]];
    this.end = offsets[runs[runs.length - 1][1]];
    this.total = sumOf(runs, ([start, end]) => offsets[end] - offsets[start]);
    this.old = this.total;
  }

  /**
   * Gives each run of steps within a window that have the same function one level deeper.
   * @param {Span} window @param {(start: number, end: number) => void} visit
   */
  #eachRun([left, right], visit) {
    const { nodes, shared, offsets, forest } = this.#chronicle;
    const [{ depths }, { depth }] = [forest, this];
    for (const [first, last] of this.id === LUMP ? [] : this.#runs) {
      let start = bisect(first, last, (step) => offsets[step + 1] <= left);
      while (start > first && start < last && shared[start] > depth) start--;
      for (let end; start < last && offsets[start] < right; start = end) {
        for (end = start + 1; end < last && shared[end] > depth;) end++;
        if (end - start > 1 || depths[nodes[start]] > depth) visit(start, end);
      }
    }
  }

  /** @param {number} least @param {Span} window */
  branches(least, window) {
    const [chronicle, { offsets }, depth] = [this.#chronicle, this.#chronicle, this.depth + 1];
    /** @type {Stretch[]} */
    const branches = [];
    /** The box that may still grow, and the short runs since its last. @type {Span[][]} */
    let [open, since] = [[], []];
    let [id, lumpStart, lumpEnd] = [LUMP, -1, -1];

    const closeLump = () => {
      if (lumpStart >= 0) branches.push(new Stretch(chronicle, LUMP, this, [[lumpStart, lumpEnd]]));
      lumpStart = -1;
    };
    /** @type {(start: number, end: number) => void} */
    const addToLump = (start, end) => {
      if (lumpStart >= 0 && offsets[start] - offsets[lumpEnd] >= least) closeLump();
      if (lumpStart < 0) lumpStart = start;
      lumpEnd = end;
    };
    /** @type {(runs: Span[], id?: number) => void} */
    const add = (runs, id) => {
      const [start, end] = [runs[0][0], runs[runs.length - 1][1]];
      if (offsets[end] - offsets[start] < least) return addToLump(start, end);
      closeLump();
      branches.push(new Stretch(chronicle, id ?? chronicle.functionAt(start, depth), this, runs));
    };
    const closeBox = () => {
      if (open.length === 0) return;
      add(open, id);
      for (const run of since) add([run]);
      [open, since] = [[], []];
    };

    this.#eachRun(window, (start, end) => {
      const reach = open.length ? offsets[open[open.length - 1][1]] + WIDEST_INTERRUPTION * least : -1;
      const own =
        offsets[end] - offsets[start] >= NARROWEST_NAMED * least ? chronicle.functionAt(start, depth) : LUMP;
      if (own === id && offsets[start] < reach) {
        for (const run of since) if (chronicle.functionAt(run[0], depth) === id) open.push(run);
        open.push([start, end]);
        since = [];
      } else if (
        offsets[end] < reach &&
        offsets[open[open.length - 1][1]] - offsets[open[0][0]] > offsets[end] - offsets[start]
      ) {
        since.push([start, end]);
      } else {
        closeBox();
        if (own === LUMP) addToLump(start, end);
        else [id, open] = [own, [[start, end]]];
      }
    });
    closeBox();
    closeLump();
    return branches;
  }

  /** From its first sample up to the end of its last. */
  address() {
    const { samples, rows } = this.#chronicle;
    const [first, last] = [rows[this.#runs[0][0]], rows[this.#runs[this.#runs.length - 1][1] - 1]];
    const end = samples.times[last] + (samples.lengths?.[last] || (samples.tick ?? 1));
    return this.parent ? [timeText([samples.times[first], end])] : [];
  }
}
