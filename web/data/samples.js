// The samples of a run with stacks, and what a selection leaves of them.

import { bisect } from "./collections.js";

/** @import { Block } from "./blocks.js" */
/** @import { Forest } from "./forest.js" */
/** @import { Span } from "./options.js" */
/** @import { Tags } from "./tags.js" */
/**
 * By end, which is a place in the forests where cost arises.
 * `isTakenFree` is 1 where a row without cost is selected.
 * @typedef {{costs: Float64Array, calls: Float64Array | undefined, isTakenFree: Uint8Array}} Sums
 *
 * @typedef {object} Filter
 * @property {Uint8Array} isTagTaken
 * @property {Span[]} spans In order and apart. None stands for the whole run.
 * @property {Uint8Array} [isEndTaken]
 */

/** The weight of a row that is not selected. One that is may have no cost. */
export const DROPPED = -1;

export class Samples {
  /** Fresh memory for a million weights takes longer than adding them up. @type {Float64Array | undefined} */
  #room;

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
    /** By tag. */
    this.tracks = tags.all.map((tag) => tag.track);
    const trackAt = (/** @type {number} */ row) => tags.all[this.tags[row]].track;
    const startOf = (/** @type {number} */ track) => bisect(0, times.length, (row) => trackAt(row) < track);
    /** By track: its rows that have a time. @type {Span[]} */
    this.rowsOf = tags.tracks.map((_, track) => [startOf(track), startOf(track + 1)]);
  }

  /**
   * By row: its selected cost, or `DROPPED`.
   * @param {Float64Array} costs By row. @param {Filter} filter @param {Float64Array} [room] For the result.
   */
  weights(costs, { isTagTaken, spans, isEndTaken }, room) {
    if (!spans.length && !isEndTaken && !isTagTaken.includes(0)) return costs;
    const { tags, ends, times, lengths, rowsOf } = this;
    const weights = (room ?? new Float64Array(costs.length)).fill(DROPPED);
    const takesAll = !isEndTaken && !isTagTaken.includes(0);
    /** @type {(start: number, end: number, span?: Span) => void} */
    const take = (start, end, span) => {
      if (takesAll && !span) return weights.set(costs.subarray(start, end), start);
      for (let row = start; row < end; row++) {
        if (!isTagTaken[tags[row]] || (isEndTaken && !isEndTaken[ends[row]])) continue;
        const length = span && lengths ? lengths[row] : 0;
        if (span && times[row] + (length || 1) <= span[0]) continue;
        const cost =
          span && length
            ? costWithin(costs[row], length, span[0] - times[row], span[1] - times[row])
            : costs[row];
        weights[row] = Math.max(weights[row], 0) + cost;
      }
    };
    for (const track of new Set(this.tracks.filter((_, tag) => isTagTaken[tag]))) {
      const [start, end] = rowsOf[track];
      const rowAt = (/** @type {number} */ time) => bisect(start, end, (row) => times[row] < time);
      if (!spans.length) take(start, end);
      for (const span of spans) {
        // A wait may have begun long before.
        if (lengths) take(start, rowAt(span[1]), span);
        else take(rowAt(span[0]), rowAt(span[1]));
      }
    }
    if (!spans.length) take(times.length, costs.length);
    return weights;
  }

  /** @param {Float64Array} costsOfRows @param {Filter} filter @returns {Sums} */
  sums(costsOfRows, filter) {
    const weights = this.weights(costsOfRows, filter, (this.#room ??= new Float64Array(costsOfRows.length)));
    const [count, { ends, calls: callsOfRows }] = [this.isKept.length, this];
    const [costs, isTakenFree] = [new Float64Array(count), new Uint8Array(count)];
    const calls = callsOfRows && new Float64Array(count);
    for (let row = 0; row < weights.length; row++) {
      const weight = weights[row];
      if (weight > 0) costs[ends[row]] += weight;
      else if (weight === 0) isTakenFree[ends[row]] = 1;
    }
    if (calls) callsOfRows.forEach((count, row) => weights[row] !== DROPPED && (calls[ends[row]] += count));
    return { costs, calls, isTakenFree };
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
    const leads = forest.leadingTo(nodes.filter((_, end) => sums.costs[end] > 0 || sums.isTakenFree[end]));
    // A function has a node for each of its lines, and any of them may hold the count.
    const callOf = (/** @type {number} */ node) =>
      forest.functions[node] * forest.size + forest.parents[node];
    const leading = new Set();
    leads.forEach((isLeading, node) => isLeading && leading.add(callOf(node)));
    unfocused.calls?.forEach((calls, end) => {
      if (sums.calls && calls > 0 && leading.has(callOf(nodes[end])))
        [sums.calls[end], sums.isTakenFree[end]] = [calls, 1];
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
