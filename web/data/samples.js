// The samples of a run with stacks, and what a selection leaves of them.

import { bisect } from "./collections.js";

/** @import { Block } from "./blocks.js" */
/** @import { Forest } from "./forest.js" */
/** @import { Span } from "./options.js" */
/** @import { Tags } from "./tags.js" */
/**
 * By end, which is a place in the forests where cost arises.
 * @typedef {{costs: Float64Array, calls: Float64Array, isTaken: Uint8Array}} Sums
 */

/** The weight of a row that is not selected. One that is may have no cost. */
export const DROPPED = -1;

export class Samples {
  /** @param {Block} block @param {Tags} tags */
  constructor(block, tags) {
    /** The nanoseconds that times are multiples of, or `null` without times. @type {number | null} */
    this.tick = block.values.tick;
    /** @type {boolean} */
    this.isCoarse = block.values.isCoarse;
    /** By end: its node in each scope. */
    this.nodes = { all: block.integers("allNodes"), mine: block.integers("myNodes") };
    /** By end: 1 if its last function is also in the user's code. */
    this.isKept = block.integers("isKept");

    /** By row, as are the next four. The rows are in the order of their tracks and times. */
    this.ends = block.integers("ends");
    this.tags = block.integers("tags");
    /** In nanoseconds. Rows without a time come last, and have none here. */
    this.times = block.numbers("ticks");
    this.lengths = block.hasAny("lengths") ? block.numbers("lengths") : undefined;
    this.calls = block.hasAny("calls") ? block.numbers("calls") : undefined;

    const [{ times, lengths }, tick] = [this, this.tick ?? 1];
    const offsets = lengths && block.integers("offsets");
    let duration = 0;
    for (let row = 0; row < times.length; row++) {
      times[row] = times[row] * tick + (offsets ? offsets[row] : 0);
      duration = Math.max(duration, times[row] + (lengths?.[row] || tick));
    }
    this.duration = duration;
    const trackAt = (/** @type {number} */ row) => tags.all[this.tags[row]].track;
    const startOf = (/** @type {number} */ track) => bisect(0, times.length, (row) => trackAt(row) < track);
    /** By track: its rows that have a time. @type {Span[]} */
    this.rowsOf = tags.tracks.map((_, track) => [startOf(track), startOf(track + 1)]);
  }

  /**
   * By row: its cost within some times, or `DROPPED`.
   * @param {Float64Array} costs By row.
   * @param {Uint8Array} isTagTaken
   * @param {Span[]} spans In order and apart. None stands for the whole run.
   * @param {Uint8Array} [isEndTaken]
   */
  weights(costs, isTagTaken, spans, isEndTaken) {
    if (!spans.length && !isEndTaken && !isTagTaken.includes(0)) return costs;
    const { tags, ends, times, lengths } = this;
    const weights = new Float64Array(costs.length).fill(DROPPED);
    /** @type {(row: number) => unknown} */
    const isTaken = (row) => isTagTaken[tags[row]] && (!isEndTaken || isEndTaken[ends[row]]);
    if (!spans.length) {
      for (let row = 0; row < costs.length; row++) if (isTaken(row)) weights[row] = costs[row];
    }
    for (const [from, to] of spans) {
      for (const [start, end] of this.rowsOf) {
        // A wait may have begun long before.
        const first = lengths ? start : bisect(start, end, (row) => times[row] < from);
        for (let row = first; row < end && times[row] < to; row++) {
          const length = lengths ? lengths[row] : 0;
          if (times[row] + (length || 1) <= from || !isTaken(row)) continue;
          const cost = length
            ? costWithin(costs[row], length, from - times[row], to - times[row])
            : costs[row];
          weights[row] = Math.max(weights[row], 0) + cost;
        }
      }
    }
    return weights;
  }

  /** @param {Float64Array} weights @returns {Sums} */
  sums(weights) {
    const [count, { ends }] = [this.isKept.length, this];
    const [costs, calls, isTaken] = [new Float64Array(count), new Float64Array(count), new Uint8Array(count)];
    for (let row = 0; row < weights.length; row++) {
      if (weights[row] === DROPPED) continue;
      costs[ends[row]] += weights[row];
      isTaken[ends[row]] = 1;
      if (this.calls) calls[ends[row]] += this.calls[row];
    }
    return { costs, calls, isTaken };
  }

  /**
   * By end: 1 if its stack holds a function of `focus` and none of `ignore`.
   * @param {Forest} forest Of all code. @param {Uint8Array} [focus] @param {Uint8Array} [ignore]
   */
  endsTaken(forest, focus, ignore) {
    const [isFocused, isIgnored] = [focus, ignore].map((marks) => marks && forest.holding(marks));
    const [nodes, isTaken] = [this.nodes.all, new Uint8Array(this.isKept.length)];
    for (let end = 0; end < nodes.length; end++) {
      isTaken[end] = (isFocused ? isFocused[nodes[end]] : 1) & (isIgnored ? 1 - isIgnored[nodes[end]] : 1);
    }
    return isTaken;
  }

  /**
   * The calls that lead to the selected stacks stay, with their whole counts.
   * @param {Sums} sums @param {Sums} unfocused @param {Forest} forest Of all code.
   */
  addLeadingCalls(sums, unfocused, forest) {
    const nodes = this.nodes.all;
    const leads = forest.leadingTo(nodes.filter((_, end) => sums.isTaken[end]));
    // A function has a node for each of its lines, and any of them may hold the count.
    const callOf = (/** @type {number} */ node) =>
      forest.functions[node] * forest.size + forest.parents[node];
    const leading = new Set();
    leads.forEach((isLeading, node) => isLeading && leading.add(callOf(node)));
    unfocused.calls.forEach((calls, end) => {
      if (calls > 0 && leading.has(callOf(nodes[end]))) [sums.calls[end], sums.isTaken[end]] = [calls, 1];
    });
  }
}

/**
 * The part of a wait's cost between two times after its start. Nothing is lost between two spans.
 * @type {(cost: number, length: number, from: number, to: number) => number}
 */
export function costWithin(cost, length, from, to) {
  /** @type {(time: number) => number} */
  const before = (time) => {
    if (time <= 0 || time >= length) return time <= 0 ? 0 : cost;
    return Number((BigInt(cost) * BigInt(time) + BigInt(length - 1)) / BigInt(length));
  };
  return before(to) - before(from);
}

/**
 * The same times in order and apart.
 * @type {(spans: Span[]) => Span[]}
 */
export function united(spans) {
  /** @type {Span[]} */
  const apart = [];
  for (const [from, to] of [...spans].sort((a, b) => a[0] - b[0])) {
    const last = apart.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else apart.push([from, to]);
  }
  return apart;
}
