// Paths by their functions, from the top down or from the bottom up, each worked out when it is first shown.

import { compareTexts, obtain } from "./collections.js";

/** @import { Figures } from "./figures.js" */
/** @import { Weighed } from "./weighed.js" */
/** @import { Span } from "./options.js" */
/**
 * What a flame graph or a map draws a box for.
 * @typedef {object} Branch
 * @property {number} id Its function, or `ROOT` or `LUMP`.
 * @property {Branch | undefined} parent
 * @property {number} depth
 * @property {number} offset The cost to the left of it.
 * @property {number} end The cost up to its right edge.
 * @property {number} total
 * @property {number} old Its total in the base.
 * @property {(least: number, window: Span) => Branch[]} branches At least those within the window.
 *   Neighbours below `least` come as one lump.
 * @property {() => string[]} address What finds it again.
 *
 * @typedef {{trees: Weighed[], oldFrom: number, isUpward: boolean, labels: string[]}} Context
 */

export const ROOT = -1;
export const LUMP = -2;

/** @type {(parent: Branch, offset: number, total: number) => Branch} */
const lump = (parent, offset, total) => ({
  id: LUMP,
  parent,
  depth: parent.depth + 1,
  offset,
  end: offset + total,
  total,
  old: total,
  branches: () => [],
  address: () => parent.address(),
});

/** @implements {Branch} */
export class Path {
  offset = 0;
  total = 0;
  old = 0;
  /** Three numbers for each: a tree, a node of it, and the cost that it has on this path. @type {number[]} */
  #members = [];
  /** @type {Path[] | undefined} */
  #children;
  #context;

  /** @param {Context} context @param {number} id @param {Path} [parent] */
  constructor(context, id, parent) {
    this.#context = context;
    this.id = id;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** @param {Figures} now @param {Figures | undefined} old @param {boolean} isUpward @param {string[]} labels */
  static root(now, old, isUpward, labels) {
    const trees = [...now.trees, ...(old?.trees ?? [])];
    const root = new Path({ trees, oldFrom: now.trees.length, isUpward, labels }, ROOT);
    trees.forEach((weighed, tree) => root.#add(tree, 0, weighed.total(0)));
    return root;
  }

  /** @param {number} tree @param {number} node @param {number} cost */
  #add(tree, node, cost) {
    this.#members.push(tree, node, cost);
    if (tree < this.#context.oldFrom) this.total += cost;
    else this.old += cost;
  }

  /** The costliest first. Those that only the base has come last. */
  get children() {
    if (this.#children) return this.#children;
    const [context, members] = [this.#context, this.#members];
    /** @type {Map<number, Path>} */
    const byFunction = new Map();
    for (let at = 0; at < members.length; at += 3) {
      const [tree, member] = [members[at], members[at + 1]];
      const weighed = context.trees[tree];
      const { forest, ends, costs } = weighed;
      /** @type {(node: number, cost: number) => void} */
      const add = (node, cost) => {
        if (node === 0 || cost === 0) return;
        const id = forest.functions[node];
        (byFunction.get(id) ?? obtain(byFunction, id, () => new Path(context, id, this))).#add(
          tree,
          node,
          cost,
        );
      };
      if (!context.isUpward) {
        for (let node = member + 1; node < forest.afters[member]; node = forest.afters[node])
          add(node, weighed.total(node));
      } else if (member === 0) {
        for (let end = 0; end < ends.length; end++) add(ends[end], costs[end]);
      } else {
        add(forest.parents[member], members[at + 2]);
      }
    }
    this.#members = [];
    this.#children = [...byFunction.values()].sort(
      (a, b) =>
        b.total - a.total || b.old - a.old || compareTexts(context.labels[a.id], context.labels[b.id]),
    );
    this.#children.reduce((offset, child) => (child.offset = offset) + child.total, this.offset);
    return this.#children;
  }

  get end() {
    return this.offset + this.total;
  }

  /** The cost that goes no further. */
  get own() {
    return this.children.reduce((rest, child) => rest - child.total, this.total);
  }

  /** @param {number} least @returns {Branch[]} */
  branches(least) {
    const { children } = this;
    const narrow = children.findIndex((child) => child.total < least);
    if (narrow < 0) return children;
    const [{ offset }, last] = [children[narrow], children[children.length - 1]];
    const rest = last.end - offset;
    return [...children.slice(0, narrow), ...(rest > 0 ? [lump(this, offset, rest)] : [])];
  }

  address() {
    const labels = [];
    for (let path = /** @type {Path} */ (this); path.parent; path = path.parent) {
      labels.push(this.#context.labels[path.id]);
    }
    return labels.reverse();
  }

  /** The path with these functions below this one, or as much of it as has a cost. @param {string[]} labels */
  follow(labels) {
    let path = /** @type {Path} */ (this);
    for (const label of labels) {
      const child = path.children.find((it) => this.#context.labels[it.id] === label && it.total > 0);
      if (!child) break;
      path = child;
    }
    return path;
  }
}

/** @type {WeakMap<Figures, Map<boolean, {old: Figures | undefined, root: Path}>>} */
const roots = new WeakMap();

/** @type {(now: Figures, old: Figures | undefined, isUpward: boolean, labels: string[]) => Path} */
export function rootOf(now, old, isUpward, labels) {
  const known = obtain(roots, now, () => new Map());
  if (known.get(isUpward)?.old !== old) known.delete(isUpward);
  return obtain(known, isUpward, () => ({ old, root: Path.root(now, old, isUpward, labels) })).root;
}
