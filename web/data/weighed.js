// A forest with the costs of one selection.

/** @import { Forest } from "./forest.js" */

/**
 * A chain is some nodes in a row that always have the same total, since each but the last has one child and
 * no cost of its own. There are far fewer chains than nodes, so only those are added up.
 */
export class Chains {
  /** @param {Forest} forest @param {Int32Array} ends The nodes that may have a self cost, each perhaps twice. */
  constructor(forest, ends) {
    const { size, parents, afters } = forest;
    const [isEnd, chainOf] = [new Uint8Array(size), new Int32Array(size)];
    for (const node of ends) isEnd[node] = 1;
    const starts = [0];
    for (let node = 1; node < size; node++) {
      if (node === 1 || isEnd[node - 1] || parents[node] !== node - 1 || afters[node] !== afters[node - 1])
        starts.push(node);
      chainOf[node] = starts.length - 1;
    }
    this.forest = forest;
    this.ends = ends;
    /** By node. */
    this.chainOf = chainOf;
    this.chainsOfEnds = ends.map((node) => chainOf[node]);
    /** By chain: the one above it. */
    this.parents = Int32Array.from(starts).map((node) => chainOf[parents[node]]);
    starts.push(size);
    /** By chain, and one more: its first node. */
    this.starts = Int32Array.from(starts);
  }
}

export class Weighed {
  #chains;
  /** By chain. */
  #totals;

  /** @param {Chains} chains @param {Float64Array} costs By end. */
  constructor(chains, costs) {
    const { parents, chainsOfEnds } = chains;
    const totals = new Float64Array(parents.length);
    for (let end = 0; end < costs.length; end++) totals[chainsOfEnds[end]] += costs[end];
    for (let chain = totals.length - 1; chain > 0; chain--) totals[parents[chain]] += totals[chain];
    this.#chains = chains;
    this.#totals = totals;
    this.forest = chains.forest;
    this.ends = chains.ends;
    this.costs = costs;
  }

  /** The cost of a node with all below it. @param {number} node */
  total(node) {
    return this.#totals[this.#chains.chainOf[node]];
  }

  /**
   * Gives the nodes that have a cost and whose function has a key, in order.
   * @param {Int32Array} keys By function, or -1. @param {(node: number, key: number, total: number) => void} visit
   */
  eachWithKey(keys, visit) {
    const [totals, { starts }, { functions }] = [this.#totals, this.#chains, this.forest];
    for (let chain = 1; chain < totals.length; chain++) {
      if (totals[chain] === 0) continue;
      for (let node = starts[chain], end = starts[chain + 1]; node < end; node++) {
        if (keys[functions[node]] >= 0) visit(node, keys[functions[node]], totals[chain]);
      }
    }
  }

  /** Adds to each function the cost of the stacks that hold it. @param {Float64Array} inclusive */
  addInclusive(inclusive) {
    const [totals, { starts }, { functions, isOutermost }] = [this.#totals, this.#chains, this.forest];
    for (let chain = 1; chain < totals.length; chain++) {
      const total = totals[chain];
      if (total === 0) continue;
      for (let node = starts[chain], end = starts[chain + 1]; node < end; node++) {
        if (isOutermost[node]) inclusive[functions[node]] += total;
      }
    }
  }

  /** The cost of the stacks that hold a function that is marked. @param {Uint8Array} marks */
  costHolding(marks) {
    const { size, functions, afters } = this.forest;
    let cost = 0;
    for (let node = 1; node < size;) {
      const isMarked = marks[functions[node]];
      if (isMarked) cost += this.total(node);
      node = isMarked ? afters[node] : node + 1;
    }
    return cost;
  }
}

/**
 * The functions of the costliest stack that ends in one of them, or none.
 * @type {(trees: Weighed[], id: number) => number[]}
 */
export function costliestStack(trees, id) {
  let best = { cost: 0, stack: () => /** @type {number[]} */ ([]) };
  for (const tree of trees) {
    for (const node of tree.forest.nodesOf(id)) {
      if (tree.total(node) > best.cost)
        best = { cost: tree.total(node), stack: () => tree.forest.stack(node) };
    }
  }
  return best.stack();
}
