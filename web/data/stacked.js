// The figures of whole stacks, which are plain sums. A cost counts once for a function or a call, however
// often a recursion repeats that on its stack.

import { obtain } from "./collections.js";
import {
  COST_IS_ESTIMATE,
  HAS_COST,
  LACKS_CALLS,
  OWN_IS_ESTIMATE,
  THROUGH_REMOVED,
  noCall,
  noFigures,
  shapeIndexes,
} from "./figures.js";

/** @import { Between, Call, Figures, Line } from "./figures.js" */
/** @import { Stacks } from "./forest.js" */
/** @import { Sums } from "./samples.js" */

/** @implements {Figures} */
export class StackedFigures {
  #stacks;
  #tree;
  /** By node: 1 if it ran without any cost. */
  #ranFree;
  /** By node. */
  #counts;

  /**
   * @param {Stacks} stacks
   * @param {Int32Array} ends By end: its node.
   * @param {Sums} sums
   * @param {number} functionCount
   */
  constructor(stacks, ends, { costs, calls, isTaken }, functionCount) {
    const { forest, doubts } = stacks;
    const { functions, afters, parents, isOutermost } = forest;
    const tree = forest.weighed(ends, costs);
    const { totals } = tree;
    const { has, own, inclusive, calls: callsByFunction, flags } = noFigures(functionCount);
    const counts = doubts.countsCalls ? new Float64Array(forest.size) : undefined;
    const free = [];
    for (let end = 0; end < ends.length; end++) {
      const node = ends[end];
      if (!isTaken[end] || node === 0) continue;
      own[functions[node]] += costs[end];
      if (totals[node] === 0) free.push(node);
      if (counts && parents[node] > 0) {
        counts[node] += calls[end];
        callsByFunction[functions[node]] += calls[end];
      }
    }
    const ranFree = free.length ? forest.leadingTo(free) : undefined;
    for (let node = 1; node < forest.size; node++) {
      if (totals[node] === 0 && !ranFree?.[node]) {
        node = afters[node] - 1;
      } else if (isOutermost[node]) {
        inclusive[functions[node]] += totals[node];
        has[functions[node]] = 1;
      }
    }

    const uncalled = new Float64Array(functionCount);
    for (let node = 1; node < forest.size; node = afters[node]) uncalled[functions[node]] += totals[node];
    inclusive.forEach((cost, id) => {
      if (uncalled[id] > Math.floor(cost / 100)) flags[id] |= LACKS_CALLS;
      if (doubts.areEstimates && cost > 0) flags[id] |= COST_IS_ESTIMATE;
    });
    for (const id of doubts.sharedSelves) flags[id] |= OWN_IS_ESTIMATE;

    this.#stacks = stacks;
    this.#tree = tree;
    this.#ranFree = ranFree;
    this.#counts = counts;
    this.total = totals[0];
    this.isTotalEstimate = doubts.isTotalEstimate;
    this.countsCalls = doubts.countsCalls;
    this.hasShares = doubts.hasShares;
    this.has = has;
    this.own = own;
    this.inclusive = inclusive;
    this.calls = callsByFunction;
    this.flags = flags;
    this.trees = [tree];
  }

  /** The nodes of a function that ran, in order. @param {number} id */
  #nodesOf(id) {
    const { functions } = this.#stacks.forest;
    const nodes = [];
    for (let node = functions.indexOf(id); node > 0; node = functions.indexOf(id, node + 1)) {
      if (this.#ran(node)) nodes.push(node);
    }
    return nodes;
  }

  /** The children of some nodes that ran, in order. @param {number[]} parents */
  #below(parents) {
    const { afters } = this.#stacks.forest;
    const children = [];
    for (const parent of parents) {
      for (let node = parent + 1; node < afters[parent]; node = afters[node]) {
        if (this.#ran(node)) children.push(node);
      }
    }
    return Int32Array.from(children).sort();
  }

  /** @param {number} node */
  #ran(node) {
    return this.#tree.totals[node] > 0 || this.#ranFree?.[node];
  }

  /**
   * Gives a function that adds a node to a call. It must get the nodes in order.
   * @returns {(call: Call, node: number) => void}
   */
  #adder() {
    const { forest, frames, throughRemoved, doubts } = this.#stacks;
    const countedUpTo = new Map();
    return (call, node) => {
      call.count += this.#counts?.[node] ?? 0;
      call.flags |= HAS_COST | (throughRemoved[frames[node]] && THROUGH_REMOVED);
      if (node < countedUpTo.get(call)) return;
      countedUpTo.set(call, forest.afters[node]);
      call.cost += this.#tree.totals[node];
      if (doubts.areEstimates && call.cost > 0) call.flags |= COST_IS_ESTIMATE;
    };
  }

  /** @param {number} id */
  callsOf(id) {
    const [nodes, add, { functions, parents }] = [this.#nodesOf(id), this.#adder(), this.#stacks.forest];
    /** @type {Map<number, Call>[]} */
    const [callers, callees] = [new Map(), new Map()];
    for (const node of nodes) {
      const caller = functions[parents[node]];
      if (caller >= 0)
        add(
          obtain(callers, caller, () => noCall(caller, id)),
          node,
        );
    }
    for (const node of this.#below(nodes)) {
      add(
        obtain(callees, functions[node], () => noCall(id, functions[node])),
        node,
      );
    }
    return { callers: [...callers.values()], callees: [...callees.values()] };
  }

  /** @param {number} id */
  linesOf(id) {
    const { forest, frames, files, lines: numbers } = this.#stacks;
    const [add, { ends, costs }] = [this.#adder(), this.#tree];
    /** @type {Map<number, Line & {byCallee: Map<number, Call>}>} */
    const lines = new Map();
    const lineAt = (/** @type {number} */ node) => {
      const [file, line] = [files[frames[node]], numbers[frames[node]]];
      return obtain(lines, file * 2 ** 32 + line, () => ({
        file,
        line,
        own: 0,
        calls: [],
        byCallee: new Map(),
      }));
    };
    for (let end = 0; end < ends.length; end++) {
      if (forest.functions[ends[end]] === id && costs[end] > 0) lineAt(ends[end]).own += costs[end];
    }
    for (const node of this.#below(this.#nodesOf(id))) {
      const callee = forest.functions[node];
      add(
        obtain(lineAt(forest.parents[node]).byCallee, callee, () => noCall(id, callee)),
        node,
      );
    }
    return [...lines.values()].map(({ byCallee, ...line }) => ({ ...line, calls: [...byCallee.values()] }));
  }

  /** A link leads to a shape from the nearest above it. @param {number[][]} members @returns {Between} */
  between(members) {
    const {
      forest: { size, functions, afters },
      doubts,
    } = this.#stacks;
    const [shapeOf, { totals }, count] = [shapeIndexes(members, this.has.length), this.#tree, members.length];
    const flags = doubts.areEstimates ? COST_IS_ESTIMATE : 0;
    const shapes = members.map(() => ({ total: 0, flags }));
    const [shapeUpTo, linkUpTo] = [new Int32Array(count), new Int32Array(count * count)];
    const [costs, counts] = [new Float64Array(count * count), new Float64Array(count * count)];
    const above = [];
    for (let node = 1; node < size; node++) {
      if (totals[node] === 0) {
        node = afters[node] - 1;
        continue;
      }
      const shape = shapeOf[functions[node]];
      if (shape < 0) continue;
      while (above.length > 0 && afters[above[above.length - 1]] <= node) above.pop();
      if (node >= shapeUpTo[shape]) {
        shapes[shape].total += totals[node];
        shapeUpTo[shape] = afters[node];
      }
      if (above.length > 0) {
        const link = shapeOf[functions[above[above.length - 1]]] * count + shape;
        counts[link] += this.#counts?.[node] ?? 0;
        if (node >= linkUpTo[link]) {
          costs[link] += totals[node];
          linkUpTo[link] = afters[node];
        }
      }
      above.push(node);
    }
    const links = [...costs.keys()].filter((link) => costs[link] > 0);
    return {
      shapes,
      links: links.map((link) => ({
        ...noCall(Math.floor(link / count), link % count),
        cost: costs[link],
        count: counts[link],
        flags: flags | HAS_COST,
      })),
    };
  }
}
