// The call graph as it was laid out, or one function between its callers and callees.

import { names } from "./data.js";
import { button, classes, element, emptiness, rove, shape } from "./dom.js";
import { countText, measured, shareText } from "./figures.js";
import { go, select } from "./state.js";
import { movable } from "./viewport.js";

/** @import { Area, Call, Graph, GraphEdge, GraphNode, Row, Sheet } from "./data.js" */
/** @import { State } from "./state.js" */
/** @typedef {{x: number, y: number}} Point */

const LINE_HEIGHT = 15;
const MOST_NEIGHBOURS = 12;
const LONGEST_NEIGHBOUR = 28;

/** @type {(state: State, panel: HTMLElement) => void} */
export function showGraph(state, panel) {
  const { sheet, selected } = state;
  /** @type {(node: GraphNode) => boolean} */
  const isChosen = (node) => !!selected && node.members.includes(selected.name.id);
  const isAcross = !!selected && !sheet.graph.nodes.some(isChosen);
  const graph = selected && isAcross ? columns(sheet, selected) : sheet.graph;
  if (graph.nodes.length === 0) return panel.append(emptiness("There is no cost to draw."));

  const edges = graph.edges.map((edge) => {
    const [caller, callee] = [graph.nodes[edge.caller], graph.nodes[edge.callee]];
    return drawEdge(edge, caller, callee, isAcross, !isAcross && (isChosen(caller) || isChosen(callee)));
  });
  const content = shape("g", {}, [
    ...edges,
    ...graph.nodes.map((node) => drawNode(state, node, isChosen(node))),
  ]);
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 10, markerHeight: 10 };
  const arrow = shape("marker", { id: "arrow", ...size, refX: 1, refY: 5, orient: "auto" }, [
    shape("path", { d: "M0 0L10 5L0 10z" }),
  ]);
  const frame = shape("svg", { class: "graph", role: "group", "aria-label": "Call graph" }, [arrow, content]);
  const bar = element("div", { class: "bar" }, [
    isAcross && button({ class: "plain" }, ["Whole graph"], () => go({ selected: "" })),
    element("span", { class: "quiet" }, [graph.notes.join(" · ")]),
  ]);
  panel.append(bar, frame);
  bar.append(movable(frame, content, graph, graph.nodes.find(isChosen) ?? graph.nodes[0]));
  rove(content, ".node");
}

/** @type {(label: string[], x: number, middle: number) => SVGElement[]} */
const drawLabel = (label, x, middle) =>
  label.map((line, at) =>
    shape("text", { x, y: middle + 4 + (at - (label.length - 1) / 2) * LINE_HEIGHT }, [line]),
  );

/** @type {(state: State, node: GraphNode, isChosen: boolean) => SVGElement} */
function drawNode({ matches }, { x, y, width, height, label, heat, members }, isChosen) {
  const marks = classes("node", isChosen && "chosen", members.some((id) => matches(names[id])) && "matched");
  const made = shape(
    "g",
    { class: marks, role: "button", tabindex: -1, "aria-label": label.join(", "), "data-focus": members[0] },
    [
      shape("title", {}, [members.map((id) => names[id].fullName).join("\n")]),
      shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 6 }),
      ...drawLabel(label, x, y),
    ],
  );
  made.style.setProperty("--heat", `${100 * heat ** 0.8}%`);
  made.addEventListener("click", () => select(members[0]));
  return made;
}

/** @type {(edge: GraphEdge, caller: Area, callee: Area, isAcross: boolean, isChosen: boolean) => SVGElement} */
function drawEdge(edge, caller, callee, isAcross, isChosen) {
  const right = caller.x + caller.width / 2;
  const d =
    caller === callee
      ? `M${right} ${caller.y - 9}c26 -6 34 20 9 18`
      : isAcross
        ? across(caller, callee)
        : downward(caller, edge.bends, callee);
  const spot = edge.bends[0] ?? {
    x: right + 30 + 3.4 * Math.max(0, ...edge.label.map((it) => it.length)),
    y: caller.y,
  };
  return shape("g", { class: classes("edge", edge.dashed && "dashed", isChosen && "chosen") }, [
    shape("path", { d, "stroke-width": 0.8 + 4 * edge.weight ** 0.7, "marker-end": "url(#arrow)" }),
    ...drawLabel(edge.label, spot.x, spot.y),
  ]);
}

/** @type {(caller: Area, callee: Area) => string} */
function across(caller, callee) {
  const [from, to] = [caller.x + caller.width / 2, callee.x - callee.width / 2 - 9];
  return `M${from} ${caller.y}C${(from + to) / 2} ${caller.y} ${(from + to) / 2} ${callee.y} ${to} ${callee.y}`;
}

/**
 * A curve that passes each bend upright. It leads upward where it closes a cycle.
 * @type {(caller: Area, bends: Area[], callee: Area) => string}
 */
function downward(caller, bends, callee) {
  const sign = Math.sign(callee.y - caller.y);
  /** @type {(node: Area, towards: Point, side: number, gap: number) => Point} */
  const border = (node, towards, side, gap) => ({
    x: node.x + Math.max(-node.width / 2.5, Math.min(node.width / 2.5, (towards.x - node.x) / 2)),
    y: node.y + side * (node.height / 2 + gap),
  });
  const points = [
    border(caller, bends[0] ?? callee, sign, 0),
    ...bends,
    border(callee, bends.at(-1) ?? caller, -sign, 9),
  ];
  return points
    .map(({ x, y }, at) => {
      const before = points[at - 1];
      return before
        ? `C${before.x} ${(before.y + y) / 2} ${x} ${(before.y + y) / 2} ${x} ${y}`
        : `M${x} ${y}`;
    })
    .join("");
}

/**
 * Callers, function and callees in three columns.
 * @type {(sheet: Sheet, row: Row) => Graph}
 */
function columns(sheet, row) {
  /** @type {(id: number, x: number, y: number) => GraphNode} */
  const nodeAt = (id, x, y) => {
    const { label } = names[id];
    const { total, own } = sheet.rows.get(id) ?? row;
    const title = label.length > LONGEST_NEIGHBOUR ? `…${label.slice(1 - LONGEST_NEIGHBOUR)}` : label;
    const figures = `total ${shareText(sheet, total)}  self ${shareText(sheet, measured(own))}`;
    return {
      x,
      y,
      width: 220,
      height: 38,
      label: [title, figures],
      heat: own / Math.max(sheet.total, 1),
      members: [id],
    };
  };
  /** @type {Graph} */
  const graph = {
    nodes: [nodeAt(row.name.id, 0, 0)],
    edges: [],
    notes: ["Too small for the whole graph, so shown with its neighbours"],
  };
  /** @type {(side: "caller" | "callee", calls: Call[], sign: number) => void} */
  const addSide = (side, calls, sign) => {
    const shown = calls.filter((call) => call.caller !== call.callee).slice(0, MOST_NEIGHBOURS);
    shown.forEach((call, at) => {
      const y = (at - (shown.length - 1) / 2) * 52;
      const ends = { caller: 0, callee: 0, [side]: graph.nodes.push(nodeAt(call[side], sign * 350, y)) - 1 };
      const count = countText(sheet, call.count);
      const label = [
        [call.cost && shareText(sheet, call.cost), count && `${count}×`].filter(Boolean).join(" "),
      ];
      const bends = [{ x: sign * (228 - 3.4 * label[0].length), y: y - 9, width: 0, height: 0 }];
      graph.edges.push({
        ...ends,
        bends,
        label,
        weight: (call.cost?.value ?? 0) / Math.max(row.total.value, 1),
        dashed: call.isIndirect,
      });
    });
    if (calls.length > MOST_NEIGHBOURS) graph.notes.push(`${MOST_NEIGHBOURS} of ${calls.length} ${side}s`);
  };
  addSide("caller", sheet.callers.get(row.name.id) ?? [], -1);
  addSide("callee", sheet.callees.get(row.name.id) ?? [], 1);
  return graph;
}
