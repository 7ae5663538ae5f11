// Stacks or paths as one tree in typed arrays. Node 0 is the root above all, and each node is followed
// by all that are below it.

/** @import { Block } from "./blocks.js" */
/** @import { Weighed } from "./figures.js" */

export class Forest {
  /** @type {Int32Array | undefined} */
  #depths;

  /**
   * @param {Int32Array} rises By node less 1: how many levels it is higher than a child of the one before.
   * @param {number} functions How many there are.
   * @param {(node: number, parent: number) => number} functionOf
   */
  constructor(rises, functions, functionOf) {
    const size = rises.length + 1;
    const [parents, afters, ids] = [0, 0, 0].map(() => new Int32Array(size));
    const [isOutermost, running] = [new Uint8Array(size), new Int32Array(functions)];
    for (let node = 1; node < size; node++) {
      let parent = node - 1;
      for (let rise = rises[node - 1]; rise > 0; rise--, parent = parents[parent]) {
        afters[parent] = node;
        running[ids[parent]]--;
      }
      parents[node] = parent;
      isOutermost[node] = running[(ids[node] = functionOf(node, parent))]++ === 0 ? 1 : 0;
    }
    for (let node = size - 1; node > 0; node = parents[node]) afters[node] = size;
    [afters[0], ids[0]] = [size, -1];

    this.size = size;
    this.parents = parents;
    /** By node: the first that is not below it. */
    this.afters = afters;
    this.functions = ids;
    /** By node: 1 unless its function is also above it. */
    this.isOutermost = isOutermost;
  }

  get depths() {
    if (!this.#depths) {
      const [depths, { parents }] = [(this.#depths = new Int32Array(this.size)), this];
      for (let node = 1; node < this.size; node++) depths[node] = depths[parents[node]] + 1;
    }
    return this.#depths;
  }

  /** @param {ArrayLike<number>} ends @param {ArrayLike<number>} costs @returns {Weighed} */
  weighed(ends, costs) {
    const [totals, { parents }] = [new Float64Array(this.size), this];
    for (let end = 0; end < ends.length; end++) totals[ends[end]] += costs[end];
    for (let node = this.size - 1; node > 0; node--) totals[parents[node]] += totals[node];
    return { forest: this, totals, ends, costs };
  }

  /** By node: 1 if any of `nodes` is it or below it. @param {Iterable<number>} nodes */
  leadingTo(nodes) {
    const [leads, { parents }] = [new Uint8Array(this.size), this];
    for (let node of nodes) {
      for (; !leads[node]; node = parents[node]) leads[node] = 1;
    }
    return leads;
  }

  /** By node: 1 if its stack holds a function that is marked. @param {Uint8Array} marks */
  holding(marks) {
    const [holds, { functions, afters }] = [new Uint8Array(this.size), this];
    for (let node = 1; node < this.size; node++) {
      if (!marks[functions[node]]) continue;
      holds.fill(1, node, afters[node]);
      node = afters[node] - 1;
    }
    return holds;
  }

  /** The functions from the outermost to that of a node. @param {number} node */
  stack(node) {
    const ids = [];
    for (; node > 0; node = this.parents[node]) ids.push(this.functions[node]);
    return ids.reverse();
  }
}

/** A forest of whole stacks, whose nodes also have a place in the source. */
export class Stacks {
  /** @param {Block} block @param {number} functions */
  constructor(block, functions) {
    const [counts, links, choices, ids] = ["linkCounts", "links", "choices", "functions"].map((name) =>
      block.integers(name),
    );
    const starts = new Int32Array(counts.length + 1);
    counts.forEach((count, source) => (starts[source + 1] = starts[source] + count));
    const frames = new Int32Array(choices.length + 1);
    frames[0] = -1;
    this.forest = new Forest(block.integers("rises"), functions, (node, parent) => {
      return ids[(frames[node] = links[starts[frames[parent] + 1] + choices[node - 1]])];
    });
    /** By node. */
    this.frames = frames;
    /** By frame, as are the next two. */
    this.files = block.integers("files");
    this.lines = block.numbers("lines");
    this.throughRemoved = block.integers("throughRemoved");
    /**
     * @type {{countsCalls: boolean, hasShares: boolean, isTotalEstimate: boolean, areEstimates: boolean,
     *   sharedSelves: number[]}}
     */
    this.doubts = block.values;
  }
}

/**
 * The cost of the stacks that hold a function that is marked.
 * @type {(tree: Weighed, marks: Uint8Array) => number}
 */
export function costHolding({ forest: { size, functions, afters }, totals }, marks) {
  let cost = 0;
  for (let node = 1; node < size;) {
    const isMarked = marks[functions[node]];
    if (isMarked) cost += totals[node];
    node = isMarked || totals[node] === 0 ? afters[node] : node + 1;
  }
  return cost;
}

/**
 * The functions of the costliest stack that ends in one of them, or none.
 * @type {(trees: Weighed[], id: number) => number[]}
 */
export function costliestStack(trees, id) {
  let best = { cost: 0, stack: () => /** @type {number[]} */ ([]) };
  for (const { forest, totals } of trees) {
    for (let node = forest.functions.indexOf(id); node > 0; node = forest.functions.indexOf(id, node + 1)) {
      if (totals[node] > best.cost) best = { cost: totals[node], stack: forest.stack.bind(forest, node) };
    }
  }
  return best.stack();
}
