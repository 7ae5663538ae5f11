// The curves of the graph's arrows, and which box lies in the direction of a key.

import { clamp, greatest } from "../data/collections.js";

/** @import { Area } from "../data/profile.js" */
/** @typedef {{x: number, y: number}} Point */

const ARROWHEAD = 9;

/** @type {(caller: Area, bends: Area[], callee: Area, isAcross: boolean) => string} */
export function curveOf(caller, bends, callee, isAcross) {
  const right = caller.x + caller.width / 2;
  if (caller === callee) return `M${right} ${caller.y - 9}c26 -6 34 20 9 18`;
  if (!isAcross) return downward(caller, bends, callee);
  const left = callee.x - callee.width / 2 - ARROWHEAD;
  // It turns near the function in the middle, and leaves the rest of the way to its label.
  const [from, to] = caller.x === 0 ? [right, right + 36] : [left - 30, left];
  return `M${right} ${caller.y}H${from}C${(from + to) / 2} ${caller.y} ${(from + to) / 2} ${callee.y} ${to} ${callee.y}H${left}`;
}

/**
 * A curve that passes each bend upright. It leads upward where it closes a cycle.
 * @type {(caller: Area, bends: Area[], callee: Area) => string}
 */
function downward(caller, bends, callee) {
  const sign = Math.sign(callee.y - caller.y);
  /** @type {(node: Area, towards: Point, side: number, gap: number) => Point} */
  const border = (node, towards, side, gap) => ({
    x: node.x + clamp((towards.x - node.x) / 2, -node.width / 2.5, node.width / 2.5),
    y: node.y + side * (node.height / 2 + gap),
  });
  const points = [
    border(caller, bends[0] ?? callee, sign, 0),
    ...bends,
    border(callee, bends.at(-1) ?? caller, -sign, ARROWHEAD),
  ];
  const pieces = points.map(({ x, y }, at) => {
    const before = points[at - 1];
    return before ? `C${before.x} ${(before.y + y) / 2} ${x} ${(before.y + y) / 2} ${x} ${y}` : `M${x} ${y}`;
  });
  return pieces.join("");
}

/**
 * A call to itself has no bend, and its label to the right.
 * @type {(caller: Area, bends: Area[], width: number) => Point}
 */
export const labelSpotOf = (caller, bends, width) =>
  bends[0] ?? { x: caller.x + caller.width / 2 + 30 + width / 2, y: caller.y };

/** @type {<A extends Area>(nodes: A[], from: A, key: string) => A | undefined} */
export function nodeBeside(nodes, from, key) {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
  if (!way) return undefined;
  const ahead = (/** @type {Area} */ { x, y }) => (x - from.x) * way[0] + (y - from.y) * way[1];
  const aside = (/** @type {Area} */ { x, y }) => Math.abs((x - from.x) * way[1] + (y - from.y) * way[0]);
  // Boxes stand in layers, so the next layer or the same one comes first.
  const distance = (/** @type {Area} */ node) =>
    way[0] ? ahead(node) + 100 * aside(node) : 100 * ahead(node) + aside(node);
  return greatest(
    nodes.filter((node) => ahead(node) > 0),
    (node) => -distance(node),
  );
}
