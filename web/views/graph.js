// The call graph as it was laid out, or one function between its callers and callees.

import { greatest } from "../data/collections.js";
import {
  COST_IS_ESTIMATE,
  COUNT_IS_ESTIMATE,
  HAS_COST,
  OWN_IS_ESTIMATE,
  THROUGH_REMOVED,
} from "../data/figures.js";
import { briefText, changeText, countText, shareText } from "../data/format.js";
import { go } from "../ui/address.js";
import { changeTest, lastValue } from "../ui/changes.js";
import { button, byId, classes, closest, element, fill, isShortcut, shape, styled } from "../ui/dom.js";
import { choose, emptinessOf } from "../ui/view.js";
import { Viewport } from "../ui/viewport.js";
import { curveOf, labelSpotOf, nodeBeside } from "./graph-geometry.js";
import { costliestPath, neighbourhood, wholeGraph } from "./graph-scene.js";

/** @import { View } from "../ui/view.js" */
/** @import { Scene, SceneEdge, SceneNode } from "./graph-scene.js" */

const LINE_HEIGHT = 15;
const LETTER_WIDTH = 7.3;

const content = /** @type {SVGGraphicsElement} */ (/** @type {unknown} */ (byId("graph-content")));
const viewport = new Viewport(byId("graph-frame"), content);
const [wholes, neighbourhoods, hasOtherTarget] = [lastValue(), lastValue(), changeTest()];

byId("graph-zoom").append(viewport.buttons);

/** @type {(view: View) => void} */
export function showGraph(view) {
  const {
    overview: { graph },
    now,
    old,
    chosen,
    matches,
    isNarrowed,
  } = view;
  const isDrawn = (/** @type {number} */ id) => graph.nodes.some((node) => node.members.includes(id));
  const isAcross = chosen !== undefined && !!(now.has[chosen] || old?.has[chosen]) && !isDrawn(chosen);
  const scene = isAcross
    ? neighbourhoods([now, old, chosen], () => neighbourhood(view, chosen))
    : wholes([graph, now, old], () => wholeGraph(view));
  const { nodes, edges } = scene;
  const own = nodes.find((node) => chosen !== undefined && node.members.includes(chosen));
  const matched = greatest(
    nodes.filter((node) => node.members.some((id) => matches?.[id])),
    (node) => node.total,
  );
  const path = isAcross ? [] : costliestPath(scene);
  const start = own ?? nodes[path[0]?.callee] ?? greatest(nodes, (node) => node.own);
  const hottest = Math.max(1, ...nodes.map((node) => node.own));

  const isStrong = (/** @type {SceneEdge} */ edge) =>
    own ? !isAcross && [nodes[edge.caller], nodes[edge.callee]].includes(own) : path.includes(edge);
  const arrows = edges.map((edge) => drawEdge(view, scene, edge, isStrong(edge)));
  fill(content, [
    ...arrows.map(({ curve }) => curve),
    ...arrows.map(({ label }) => label),
    ...nodes.map((node) => drawNode(view, node, { isChosen: node === own, isStop: node === start, hottest })),
  ]);
  content.onkeydown = (event) => takeKey(view, scene, event);
  const notes = [
    matches && !matched && "No match is in the graph; a click in the table shows one with its neighbours",
    isNarrowed && !isAcross && "The boxes are those of the whole run, with the figures of this selection",
    scene.note,
  ]
    .filter(Boolean)
    .join(" · ");
  fill(byId("graph-bar"), [
    isAcross &&
      button({ class: "plain", "data-key": "whole" }, ["Whole graph"], () => go({ function: "", line: "" })),
    element("span", { class: "quiet note", title: notes }, [notes]),
  ]);
  fill(byId("graph-empty"), [emptinessOf(view)]).hidden = nodes.length > 0;
  if (!start) return;
  viewport.open(isAcross ? scene : graph, start);
  const target =
    hasOtherTarget(chosen, matches) && (matches && !own?.members.some((id) => matches[id]) ? matched : own);
  if (target) viewport.reveal(target);
}

/** @type {(view: View, scene: Scene, event: KeyboardEvent) => void} */
function takeKey(view, { nodes }, event) {
  const drawn = /** @type {SVGElement[]} */ ([...content.querySelectorAll(".node")]);
  const node = nodes[drawn.findIndex((it) => it === /** @type {unknown} */ (closest(event, ".node")))];
  if (!node || isShortcut(event)) return;
  const next = nodeBeside(nodes, node, event.key);
  if (event.key === "Enter" || event.key === " ") {
    choose(view, node.members[0]);
  } else if (next) {
    drawn.forEach((it, at) => it.setAttribute("tabindex", nodes[at] === next ? "0" : "-1"));
    drawn[nodes.indexOf(next)].focus({ preventScroll: true });
    viewport.reveal(next);
  } else {
    return;
  }
  event.preventDefault();
}

/** @typedef {{text: string, tone?: string}} Line */

/** @type {(lines: Line[], spot: {x: number, y: number}) => SVGElement[]} */
const drawLines = (lines, { x, y }) =>
  lines.map(({ text, tone }, at) =>
    shape("text", { x, y: y + 4 + (at - (lines.length - 1) / 2) * LINE_HEIGHT, class: tone }, [text]),
  );

/** @type {(view: View, now: number, old: number | undefined, isEstimate: unknown) => Line[]} */
const changeLines = ({ unit }, now, old, isEstimate) =>
  old === undefined || old === now
    ? []
    : [{ text: changeText(unit, now, old, isEstimate, briefText), tone: now > old ? "worse" : "better" }];

/** @type {(view: View, node: SceneNode, look: {isChosen: boolean, isStop: boolean, hottest: number}) => SVGElement} */
function drawNode(view, node, { isChosen, isStop, hottest }) {
  const [{ catalog, now, matches }, { x, y, width, height, members, own, total, flags }] = [view, node];
  const figures = `${shareText(total, now.total, flags & COST_IS_ESTIMATE)}, self ${shareText(own, now.total, flags & OWN_IS_ESTIMATE)}`;
  const lines = [
    ...node.name.map((text) => ({ text, tone: "title" })),
    { text: figures },
    ...changeLines(view, total, node.old, flags & COST_IS_ESTIMATE),
  ];
  const marks = classes(
    "node",
    isChosen && "chosen",
    total === 0 && !node.old && "dim",
    members.some((id) => matches?.[id]) && "matched",
  );
  const label = lines.map(({ text }) => text).join(", ");
  const made = shape(
    "g",
    { class: marks, role: "button", tabindex: isStop ? 0 : -1, "aria-label": label, "data-key": members[0] },
    [
      shape("title", {}, [
        members
          .slice(0, 20)
          .map((id) => catalog.fullName(id).slice(0, 300))
          .join("\n"),
      ]),
      shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 6 }),
      ...drawLines(lines, node),
    ],
  );
  made.addEventListener("click", () => choose(view, members[0]));
  // As in the flame graph, colour is for growth wherever there is a base.
  const { old } = node;
  const heat =
    old === undefined ? (own / hottest) ** 0.8 : Math.sqrt(Math.abs(total - old) / Math.max(total, old, 1));
  const tone = old === undefined ? "hot" : total > old ? "worse" : "better";
  return styled(made, { "--heat": `${100 * heat}%`, "--tone": `var(--${tone})` });
}

/** @type {(view: View, scene: Scene, edge: SceneEdge, isStrong: boolean) => Record<string, SVGElement>} */
function drawEdge(view, { nodes, isAcross }, edge, isStrong) {
  const [{ now }, { cost, count, flags }] = [view, edge];
  const lines = [
    ...(flags & HAS_COST ? [{ text: shareText(cost, now.total, flags & COST_IS_ESTIMATE) }] : []),
    ...(count > 0 && now.countsCalls ? [{ text: `${countText(count, flags & COUNT_IS_ESTIMATE)}×` }] : []),
    ...changeLines(view, cost, edge.old, flags & COST_IS_ESTIMATE),
  ];
  const ends = /** @type {const} */ ([nodes[edge.caller], edge.bends, nodes[edge.callee]]);
  const marks = classes(
    "edge",
    !!(flags & THROUGH_REMOVED) && "dashed",
    isStrong && "strong",
    !lines.length && view.isNarrowed && "dim",
  );
  const thickness = 0.8 + 4 * (cost / Math.max(now.total, 1)) ** 0.7;
  const [width, height] = [
    LETTER_WIDTH * Math.max(0, ...lines.map(({ text }) => text.length)),
    LINE_HEIGHT * lines.length,
  ];
  const spot = labelSpotOf(ends[0], edge.bends, width);
  const backing = shape("rect", { x: spot.x - width / 2, y: spot.y - height / 2, width, height, rx: 4 });
  return {
    curve: shape("path", {
      class: marks,
      d: curveOf(...ends, isAcross),
      "stroke-width": thickness,
      "marker-end": "url(#arrow)",
    }),
    label: shape("g", { class: "edge-label" }, [backing, ...drawLines(lines, spot)]),
  };
}
