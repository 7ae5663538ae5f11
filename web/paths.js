// The paths of a sheet as a tree, from the roots down or from the costs up.

import { names } from "./data.js";

/** @import { Name, Sheet } from "./data.js" */
/** @import { State } from "./state.js" */

/**
 * @typedef {object} Path
 * @property {Name | undefined} name The top, which holds all roots, has none.
 * @property {Path | undefined} parent
 * @property {number} own
 * @property {number} total
 * @property {number} growth Since the base, if there is one.
 * @property {() => Path[]} children The costliest comes first.
 */

/** @type {(a: Path, b: Path) => number} */
const byTotal = (a, b) => b.total - a.total;

/** @type {WeakMap<Sheet, {all: Path[], down: Path, up: Path}>} */
const trees = new WeakMap();

/** @type {(sheet: Sheet) => {all: Path[], down: Path, up: Path}} */
export function treesOf(sheet) {
  const known = trees.get(sheet);
  if (known) return known;
  /** @type {Path[][]} */
  const children = [[]];
  /** @type {Path[]} */
  const all = [
    {
      name: undefined,
      parent: undefined,
      own: 0,
      total: sheet.total,
      growth: 0,
      children: () => children[0],
    },
  ];
  for (const [parent, id, own, total, growth] of sheet.paths) {
    /** @type {Path[]} */
    const below = [];
    const path = { name: names[id], parent: all[parent], own, total, growth, children: () => below };
    children[parent].push(path);
    children.push(below);
    all.push(path);
  }
  children.forEach((list) => list.sort(byTotal));
  const costs = all.slice(1).filter((path) => path.own > 0);
  const made = {
    all,
    down: all[0],
    up: inverted(
      undefined,
      undefined,
      costs.map((path) => [path, path]),
    ),
  };
  made.up.total = sheet.total;
  trees.set(sheet, made);
  return made;
}

/**
 * Inverting all at once would take the number of paths times their depth, so it waits until asked.
 * @param {Name | undefined} name
 * @param {Path | undefined} parent
 * @param {[cost: Path, next: Path | undefined][]} costs Each with how far up it has been followed.
 * @returns {Path}
 */
function inverted(name, parent, costs) {
  /** @type {Path[] | undefined} */
  let children;
  /** @type {Path} */
  const path = { name, parent, own: 0, total: 0, growth: 0, children: () => (children ??= callers()) };
  for (const [cost] of costs) {
    path.total += cost.own;
    path.growth += cost.children().reduce((rest, child) => rest - child.growth, cost.growth);
  }
  function callers() {
    /** @type {Map<Name, typeof costs>} */
    const groups = new Map();
    for (const [cost, next] of costs) {
      if (!next?.name) continue;
      if (!groups.has(next.name)) groups.set(next.name, []);
      groups.get(next.name)?.push([cost, next.parent]);
    }
    return [...groups].map(([caller, theirs]) => inverted(caller, path, theirs)).sort(byTotal);
  }
  return path;
}

/**
 * From the top down to a path.
 * @type {(path: Path) => Path[]}
 */
export function ancestry(path) {
  const chain = [path];
  for (let above = path.parent; above; above = above.parent) chain.push(above);
  return chain.reverse();
}

/** @type {(path: Path) => string} */
export const addressOf = (path) =>
  ancestry(path)
    .slice(1)
    .map((it) => it.name?.id)
    .join(".");

/**
 * As far along an address as the tree goes.
 * @type {(top: Path, address: string) => Path}
 */
export function follow(top, address) {
  let path = top;
  for (const id of address.split(".")) {
    const next = path.children().find((child) => String(child.name?.id) === id);
    if (!next) break;
    path = next;
  }
  return path;
}

/**
 * The cost of the paths through any function that is searched for, counted once.
 * @type {(state: State) => number}
 */
export function matchedCost({ sheet, matches }) {
  let cost = 0;
  const pending = [treesOf(sheet).down];
  for (let path = pending.pop(); path; path = pending.pop()) {
    if (path.name && matches(path.name)) cost += path.total;
    else pending.push(...path.children());
  }
  return cost;
}
