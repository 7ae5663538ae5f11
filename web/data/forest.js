// Stacks or paths as one tree in typed arrays. Node 0 is the root above all, and each node is followed
// by all that are below it.

import { Chains } from "./weighed.js";

/** @import { Block } from "./blocks.js" */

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

  /** In order. @param {number} id */
  nodesOf(id) {
    const nodes = [];
    for (let node = this.functions.indexOf(id); node > 0; node = this.functions.indexOf(id, node + 1))
      nodes.push(node);
    return nodes;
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
  /** @param {Block} block @param {number} functions How many there are. @param {Int32Array} ends Their nodes. */
  constructor(block, functions, ends) {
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
    this.chains = new Chains(this.forest, ends);
    /** By node. */
    this.frames = frames;
    /** By frame, as are the next two. */
    this.files = block.integers("files");
    this.lines = block.numbers("lines");
    this.throughRemoved = block.integers("throughRemoved");
    /**
     * @type {{countsCalls: boolean, hasShares: boolean, isTotalEstimate: boolean, areEstimates: boolean,
     *   areCut: boolean, sharedSelves: number[], hasLowSelves: boolean, hasSharedLines: boolean,
     *   hasEstimatedLines: boolean}}
     */
    this.doubts = block.values;
  }
}
