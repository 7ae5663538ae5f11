// The figures of whole stacks, which are plain sums. A cost counts once for a function or a call, however
// often a recursion repeats that on its stack.

import { obtain } from "./collections.js";
import {
  COST_IS_ESTIMATE,
  COST_MAY_BE_LOW,
  HAS_COST,
  LACKS_CALLS,
  OWN_IS_ESTIMATE,
  OWN_MAY_BE_LOW,
  THROUGH_REMOVED,
  noCall,
  noFigures,
  shapeIndexes,
} from "./figures.js";
import { Weighed } from "./weighed.js";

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
   * @param {Stacks} stacks @param {Sums} sums @param {number} functionCount
   * @param {boolean} isChosenByFunction Such a selection may miss the stacks that lack frames.
   */
  constructor(stacks, { costs, calls, isTakenFree }, functionCount, isChosenByFunction) {
    const { forest, chains, doubts } = stacks;
    const [{ functions, afters, parents }, { ends }] = [forest, chains];
    const tree = new Weighed(chains, costs);
    const { has, own, inclusive, calls: callsByFunction, flags } = noFigures(functionCount);
    const counts = calls && doubts.countsCalls ? new Float64Array(forest.size) : undefined;
    const free = [];
    for (let end = 0; end < ends.length; end++) {
      const node = ends[end];
      if (costs[end] > 0) own[functions[node]] += costs[end];
      else if (isTakenFree[end] && tree.total(node) === 0) free.push(node);
      if (counts && calls && parents[node] > 0) {
        counts[node] += calls[end];
        callsByFunction[functions[node]] += calls[end];
      }
    }
    tree.addInclusive(inclusive);
    const ranFree = free.length ? forest.leadingTo(free) : undefined;
    ranFree?.forEach((ran, node) => ran && node > 0 && (has[functions[node]] = 1));

    const isSelectionEstimate = doubts.areCut && isChosenByFunction;
    this.#stacks = stacks;
    this.total = tree.total(0);
    this.isTotalEstimate = doubts.isTotalEstimate || isSelectionEstimate;

    const uncalled = new Float64Array(functionCount);
    for (let node = 1; node < forest.size; node = afters[node]) uncalled[functions[node]] += tree.total(node);
    inclusive.forEach((cost, id) => {
      if (cost > 0) has[id] = 1;
      if (uncalled[id] > Math.floor(cost / 100)) flags[id] |= LACKS_CALLS;
      flags[id] |= this.#doubtAbout(cost) | (isSelectionEstimate ? OWN_IS_ESTIMATE : 0);
    });
    for (const id of doubts.sharedSelves) flags[id] |= doubts.hasLowSelves ? OWN_MAY_BE_LOW : OWN_IS_ESTIMATE;

    this.#tree = tree;
    this.#ranFree = ranFree;
    this.#counts = counts;
    this.countsCalls = doubts.countsCalls;
    this.hasCalls = parents.some((parent) => parent > 0);
    this.hasShares = doubts.hasShares;
    this.hasSharedLines = doubts.hasSharedLines;
    this.hasEstimatedLines = doubts.hasEstimatedLines;
    this.has = has;
    this.own = own;
    this.inclusive = inclusive;
    this.calls = callsByFunction;
    this.flags = flags;
    this.trees = [tree];
  }

  /** The flags of a total or of the cost of a call. @param {number} cost */
  #doubtAbout(cost) {
    const { areEstimates, areCut } = this.#stacks.doubts;
    if (cost === 0) return 0;
    if (areEstimates || (this.isTotalEstimate && cost === this.total)) return COST_IS_ESTIMATE;
    return areCut && cost < this.total ? COST_MAY_BE_LOW : 0;
  }

  /** The nodes of a function that ran, in order. @param {number} id */
  #nodesOf(id) {
    return this.#stacks.forest.nodesOf(id).filter((node) => this.#ran(node));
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
    return this.#tree.total(node) > 0 || this.#ranFree?.[node];
  }

  /**
   * Gives a function that adds a node to a call. It must get the nodes in order.
   * @returns {(call: Call, node: number) => void}
   */
  #adder() {
    const { forest, frames, throughRemoved } = this.#stacks;
    const countedUpTo = new Map();
    return (call, node) => {
      call.count += this.#counts?.[node] ?? 0;
      call.flags |= HAS_COST | (throughRemoved[frames[node]] && THROUGH_REMOVED);
      if (node < countedUpTo.get(call)) return;
      countedUpTo.set(call, forest.afters[node]);
      call.cost += this.#tree.total(node);
      call.flags = (call.flags & ~COST_IS_ESTIMATE) | this.#doubtAbout(call.cost);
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
    const { functions, afters } = this.#stacks.forest;
    const [shapeOf, tree, count] = [shapeIndexes(members, this.has.length), this.#tree, members.length];
    const totals = members.map(() => 0);
    const [shapeUpTo, linkUpTo] = [new Int32Array(count), new Int32Array(count * count)];
    const [costs, counts] = [new Float64Array(count * count), new Float64Array(count * count)];
    /** @type {number[]} */
    const above = [];
    tree.eachWithKey(shapeOf, (node, shape, total) => {
      while (above.length > 0 && afters[above[above.length - 1]] <= node) above.pop();
      if (node >= shapeUpTo[shape]) {
        totals[shape] += total;
        shapeUpTo[shape] = afters[node];
      }
      if (above.length > 0) {
        const link = shapeOf[functions[above[above.length - 1]]] * count + shape;
        counts[link] += this.#counts?.[node] ?? 0;
        if (node >= linkUpTo[link]) {
          costs[link] += total;
          linkUpTo[link] = afters[node];
        }
      }
      above.push(node);
    });
    const links = [...costs.keys()].filter((link) => costs[link] > 0);
    return {
      shapes: totals.map((total) => ({ total, flags: this.#doubtAbout(total) })),
      links: links.map((link) => ({
        ...noCall(Math.floor(link / count), link % count),
        cost: costs[link],
        count: counts[link],
        flags: this.#doubtAbout(costs[link]) | HAS_COST,
      })),
    };
  }
}
