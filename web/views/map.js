// The treemap, with callees inside their callers.

import { squarified } from "../data/squarify.js";
import { Boxes, LINE_HEIGHT } from "../ui/boxes.js";
import { textWidth } from "../ui/canvas.js";
import { lastValue } from "../ui/changes.js";
import { byId, fill, onResize } from "../ui/dom.js";
import { emptinessOf } from "../ui/view.js";
import { pathsOf, showPathBar, zoomTo } from "./path-bar.js";

/** @import { Path } from "../data/paths.js" */
/** @import { Area } from "../data/profile.js" */
/** @import { Box } from "../ui/boxes.js" */
/** @import { View } from "../ui/view.js" */

/** In pixels. */
const BORDER = 3;
const SMALLEST = 5;

/** A function that passes this much of its cost on to one other shares a tile with that. */
const NEARLY_ALL = 0.98;

const frame = byId("tiles");
const [picture, layouts] = [new Boxes(frame), lastValue()];
let redraw = () => {};

onResize(frame, () => redraw());

/** @type {(view: View) => void} */
export function showMap(view) {
  const { address, now, old, catalog } = view;
  const [top, direction] = [pathsOf(view).follow(address.zoom), address.direction === "up" ? "up" : "down"];
  redraw = () => showMap(view);
  showPathBar(byId("map-bar"), view, { direction, zoom: top.address() });
  fill(byId("map-empty"), [emptinessOf(view)]).hidden = now.total > 0;
  const room = { x: 0, y: 0, width: frame.clientWidth, height: frame.clientHeight };
  const boxes = layouts([top, room.width, room.height], () =>
    now.total > 0 ? laidOut(top, room, catalog.labels) : [],
  );
  picture.show({ view, boxes, showsChange: !!old, activate: (branch) => zoomTo(view, branch, direction) });
}

/** @type {(top: Path, room: Area, labels: string[]) => Box[]} */
function laidOut(top, room, labels) {
  const boxes = [];
  for (let pending = [{ path: top, area: room }], tile; (tile = pending.pop());) {
    const { area } = tile;
    const inside = {
      x: area.x + BORDER,
      y: area.y + LINE_HEIGHT,
      width: area.width - 2 * BORDER,
      height: area.height - LINE_HEIGHT - BORDER,
    };
    const hasRoom = inside.width > 40 && inside.height > LINE_HEIGHT / 2;
    const chain = hasRoom && area.width > 120 ? chainFrom(tile.path) : [tile.path];
    boxes.push(...titled(chain, area, labels));
    if (!hasRoom) continue;
    const { children, own } = chain[chain.length - 1];
    const areas = squarified(inside, [...children.map((child) => child.total), own]);
    const inner = children.map((path, at) => ({ path, area: areas[at] }));
    pending.push(...inner.filter(({ area }) => Math.min(area.width, area.height) >= SMALLEST).reverse());
  }
  return boxes;
}

/**
 * With a tile each, functions that only pass their cost on would leave no room for what they call.
 * @type {(first: Path) => Path[]}
 */
function chainFrom(first) {
  const chain = [first];
  for (let next = first.children[0]; next?.total >= NEARLY_ALL * first.total; next = next.children[0])
    chain.push(next);
  return chain;
}

/**
 * The tile of the last of a chain, with tags for those before it: the first, and as many of the last as fit.
 * @type {(chain: Path[], area: Area, labels: string[]) => Box[]}
 */
function titled(chain, area, labels) {
  const textOf = (/** @type {Path} */ { id }) => labels[id] ?? "All";
  const widthOf = (/** @type {string} */ text) =>
    Math.min(textWidth(text.slice(0, 200)) + 10, area.width / 3);
  const tagOf = (/** @type {Path} */ branch, text = `${textOf(branch)} ›`) => ({
    branch,
    text,
    width: widthOf(text),
  });
  const last = chain[chain.length - 1];
  const tags = chain.slice(0, -1).map((path) => tagOf(path));
  const room = area.width - widthOf(textOf(last));
  if (tags.length > 2 && tags.reduce((sum, tag) => sum + tag.width, 0) > room) {
    let [kept, left] = [tags.length, room - tags[0].width - widthOf(`${tags.length} more ›`)];
    while (kept > 3 && (left -= tags[kept - 1].width) >= 0) kept--;
    tags.splice(1, kept - 1, tagOf(chain[1], `${kept - 1} more ›`));
  }
  let indent = 0;
  const boxes = tags.map((tag) => ({
    ...tag,
    x: area.x + (indent += tag.width) - tag.width,
    y: area.y,
    height: LINE_HEIGHT,
    isTag: true,
  }));
  return [...boxes, { ...area, branch: last, indent }];
}
