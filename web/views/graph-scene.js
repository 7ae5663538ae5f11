// The boxes and arrows that the graph draws, with the figures of the selection and of the base.

import { greatest, sumOf } from "../data/collections.js";
import { THROUGH_REMOVED, noCall } from "../data/figures.js";
import { neighboursOf } from "./calls.js";

/** @import { GraphEdge, GraphNode } from "../data/profile.js" */
/** @import { View } from "../ui/view.js" */
/**
 * @typedef {GraphNode & {old?: number, oldOwn?: number}} SceneNode
 * @typedef {GraphEdge & {old?: number}} SceneEdge
 * @typedef {{nodes: SceneNode[], edges: SceneEdge[], note: string | null, isAcross: boolean}} Scene
 */

const MOST_NEIGHBOURS = 12;
const LETTERS_IN_A_LINE = 22;

/** @type {(view: View) => Scene} */
export function wholeGraph({ overview: { graph }, now, old, isNarrowed }) {
  const members = graph.nodes.map((node) => node.members);
  const [selected, before] = [isNarrowed || old ? now.between(members) : undefined, old?.between(members)];
  /** @type {(links: import("../data/figures.js").Call[] | undefined, edge: GraphEdge) => typeof edge | undefined} */
  const linkOf = (links, { caller, callee, bends }) => {
    const link = links?.find((it) => it.caller === caller && it.callee === callee);
    return link && { ...link, bends };
  };
  const nodes = graph.nodes.map((node, at) => ({
    ...node,
    ...(isNarrowed && { own: sumOf(node.members, (id) => now.own[id]), ...selected?.shapes[at] }),
    old: before?.shapes[at].total,
    oldOwn: old && sumOf(node.members, (id) => old.own[id]),
  }));
  const edges = graph.edges.map((edge) => {
    const link = linkOf(selected?.links, edge);
    const shown = isNarrowed ? { ...edge, ...(link ?? noCall(edge.caller, edge.callee)) } : edge;
    // Without stacks, an arrow may stand for more than the direct calls, which alone can be compared.
    const compares = before && (link?.cost ?? 0) === shown.cost;
    return {
      ...shown,
      flags: shown.flags | (edge.flags & THROUGH_REMOVED),
      old: compares ? (linkOf(before.links, edge)?.cost ?? 0) : undefined,
    };
  });
  return { nodes, edges, note: isNarrowed ? null : graph.note, isAcross: false };
}

/**
 * The way up from the called box with most self cost, or with most change of that, always along the costliest arrow from above.
 * @type {(scene: Scene) => SceneEdge[]}
 */
export function costliestPath({ nodes, edges }) {
  const downward = edges.filter((it) => it.cost > 0 && nodes[it.caller].y < nodes[it.callee].y);
  const into = (/** @type {number} */ node) =>
    greatest(
      downward.filter((it) => it.callee === node),
      (it) => it.cost,
    );
  const end = greatest(downward, (it) =>
    Math.abs(nodes[it.callee].own - (nodes[it.callee].oldOwn ?? 0)),
  )?.callee;
  const path = [];
  for (let edge = into(end ?? -1); edge; edge = into(edge.caller)) path.push(edge);
  return path;
}

/**
 * Callers, function and callees in three columns.
 * @type {(view: View, id: number) => Scene}
 */
export function neighbourhood(view, id) {
  const { catalog, now, old } = view;
  const height = old ? 68 : 53;
  /** @type {(id: number, x: number, y: number) => SceneNode} */
  const nodeAt = (id, x, y) => {
    const letters = [...catalog.labels[id]];
    if (letters.length > 2 * LETTERS_IN_A_LINE)
      letters.splice(14, letters.length - 2 * LETTERS_IN_A_LINE + 1, "…");
    const name = [
      letters.slice(0, LETTERS_IN_A_LINE).join(""),
      letters.slice(LETTERS_IN_A_LINE).join(""),
    ].filter(Boolean);
    return {
      x,
      y,
      width: 174,
      height,
      name,
      members: [id],
      own: now.own[id],
      total: now.inclusive[id],
      flags: now.flags[id],
      old: old?.inclusive[id],
    };
  };
  const [nodes, notes] = [
    [nodeAt(id, 0, 0)],
    ["It has no box in the whole graph, so these are its neighbours"],
  ];
  const edges = neighboursOf(view, id).flatMap((rows, side) => {
    const [others, sign] = [rows.filter((row) => row.id !== id), side ? 1 : -1];
    const shown = others.slice(0, MOST_NEIGHBOURS);
    if (shown.length < others.length)
      notes.unshift(`${shown.length} of ${others.length} ${side ? "callees" : "callers"}; Calls lists all`);
    return shown.map((row, at) => {
      const y = (at - (shown.length - 1) / 2) * (height + 8);
      const far = nodes.push(nodeAt(row.id, sign * 295, y)) - 1;
      const bends = [{ x: sign * 162, y, width: 0, height: 0 }];
      return { ...row.now, caller: side ? 0 : far, callee: side ? far : 0, bends, old: old && row.old.cost };
    });
  });
  return { nodes, edges, note: notes.join(" · "), isAcross: true };
}
