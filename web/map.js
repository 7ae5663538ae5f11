// The treemap, with callees inside their callers.

import { box, boxesBar } from "./boxes.js";
import { element, emptiness, rove } from "./dom.js";
import { follow, treesOf } from "./paths.js";

/** @import { Area } from "./data.js" */
/** @import { Path } from "./paths.js" */
/** @import { State } from "./state.js" */

const TITLE_HEIGHT = 19;
const TILE_BORDER = 2;
const SMALLEST_TILE = 4;

/** @type {(state: State, panel: HTMLElement) => void} */
export function showMap(state, panel) {
  if (state.sheet.total === 0) return panel.append(emptiness("There is no cost to draw."));
  const canvas = element("div", { class: "canvas map", role: "group", "aria-label": "Treemap" });
  panel.append(boxesBar(state, []), canvas);
  const top = follow(treesOf(state.sheet).down, state.address.direction === "up" ? "" : state.address.zoom);
  const pending = [
    { path: top, area: { x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight }, isOdd: true },
  ];
  const tiles = [];
  for (let tile = pending.pop(); tile; tile = pending.pop()) {
    const { area, isOdd } = tile;
    const path = tile.path === top ? top : lastOfChain(tile.path, state);
    tiles.push(box(state, path, area, isOdd && "odd"));
    const title = area.height > 2 * TITLE_HEIGHT && area.width > 24 ? TITLE_HEIGHT : area.height;
    const inside = {
      x: area.x + TILE_BORDER,
      y: area.y + title,
      width: area.width - 2 * TILE_BORDER,
      height: area.height - title - TILE_BORDER,
    };
    if (Math.min(inside.width, inside.height) < SMALLEST_TILE) continue;
    const children = path.children();
    const sizes = children.map((child) => child.total);
    const areas = squarified(inside, [...sizes, path.total - sizes.reduce((a, b) => a + b, 0)]);
    const inner = children.map((child, at) => ({ path: child, area: areas[at], isOdd: !isOdd }));
    pending.push(...inner.filter((it) => Math.min(it.area.width, it.area.height) >= SMALLEST_TILE).reverse());
  }
  canvas.append(...tiles);
  rove(canvas, ".box");
}

/**
 * Functions that only pass their cost on would leave no room for what they call.
 * @type {(first: Path, state: State) => Path}
 */
function lastOfChain(first, { selected, matches }) {
  /** @type {(path: Path) => boolean} */
  const passesOn = (path) => path.children()[0]?.total >= 0.98 * first.total;
  /** @type {(path: Path) => boolean} */
  const isWanted = ({ name }) => !!name && (name === selected?.name || matches(name));
  let last = first;
  while (passesOn(last) && passesOn(last.children()[0]) && !isWanted(last)) last = last.children()[0];
  return last;
}

/**
 * An area for each size, close to square, after Bruls, Huizing and van Wijk.
 * @type {(room: Area, sizes: number[]) => Area[]}
 */
function squarified(room, sizes) {
  const scale = (room.width * room.height) / sizes.reduce((a, b) => a + b, 0);
  const order = [...sizes.keys()].filter((at) => sizes[at] > 0).sort((a, b) => sizes[b] - sizes[a]);
  const areas = sizes.map(() => ({ x: 0, y: 0, width: 0, height: 0 }));
  let { x, y, width, height } = room;
  for (let start = 0, end = 0; start < order.length; start = end) {
    const side = Math.min(width, height);
    let [sum, best] = [0, Infinity];
    for (; end < order.length; end++) {
      const next = sum + sizes[order[end]] * scale;
      const squared = (next / side) ** 2;
      const worst = Math.max((sizes[order[start]] * scale) / squared, squared / (sizes[order[end]] * scale));
      if (worst > best) break;
      [sum, best] = [next, worst];
    }
    const [thickness, isWide] = [sum / side, width > height];
    let offset = 0;
    for (const at of order.slice(start, end)) {
      const length = (sizes[at] * scale) / thickness;
      areas[at] = isWide
        ? { x, y: y + offset, width: thickness, height: length }
        : { x: x + offset, y, width: length, height: thickness };
      offset += length;
    }
    if (isWide) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return areas;
}
