// The flame graph, with callees below their callers, or bottom-up with callers below the cost.

import { box, boxesBar } from "./boxes.js";
import { button, element, emptiness, rove } from "./dom.js";
import { ancestry, follow, treesOf } from "./paths.js";
import { go } from "./state.js";

/** @import { Path } from "./paths.js" */
/** @import { State } from "./state.js" */

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 2;

/** More would make a click slow. Zooming in shows the rest. */
const MOST_FRAMES = 600;

/** @type {(state: State, panel: HTMLElement) => void} */
export function showFlame(state, panel) {
  const { address, sheet } = state;
  if (sheet.total === 0) return panel.append(emptiness("There is no cost to draw."));
  const directions = Object.entries({ down: "Top-down", up: "Bottom-up" }).map(([direction, text]) =>
    button({ "aria-pressed": address.direction === direction, "data-focus": direction }, [text], () =>
      go({ direction, zoom: "" }),
    ),
  );
  const canvas = element("div", { class: "canvas", role: "group", "aria-label": "Flame graph" });
  const scroller = element("div", { class: "scroller flames" }, [canvas]);
  panel.append(
    boxesBar(state, [
      element("div", { class: "switch", role: "group", "aria-label": "Direction" }, directions),
    ]),
    scroller,
  );

  const width = canvas.clientWidth;
  const chain = ancestry(follow(treesOf(sheet)[address.direction === "up" ? "up" : "down"], address.zoom));
  const frames = framesBelow(chain[chain.length - 1], chain.length - 1, width);
  /** @type {(depth: number, x: number, width: number) => import("./data.js").Area} */
  const area = (depth, x, width) => ({ x, y: depth * FRAME_HEIGHT, width, height: FRAME_HEIGHT });
  canvas.append(...chain.slice(0, -1).map((path, depth) => box(state, path, area(depth, 0, width), "above")));
  canvas.append(...frames.map((frame) => box(state, frame.path, area(frame.depth, frame.x, frame.width))));
  canvas.style.height = `${(1 + Math.max(...frames.map((frame) => frame.depth))) * FRAME_HEIGHT}px`;
  rove(canvas, ".box");

  const chosen = frames.filter((frame) => frame.path.name && frame.path.name === state.selected?.name);
  const depth = address.zoom ? chain.length : (chosen.sort((a, b) => b.width - a.width)[0]?.depth ?? 0);
  const top = depth * FRAME_HEIGHT;
  if (top > 0.7 * scroller.clientHeight) scroller.scrollTop = top - 0.3 * scroller.clientHeight;
}

/**
 * The widest frames, in the order of a walk that goes depth first.
 * @type {(top: Path, depth: number, width: number) => {path: Path, depth: number, x: number, width: number}[]}
 */
function framesBelow(top, depth, width) {
  const frames = [];
  const pending = [{ path: top, depth, x: 0, width }];
  for (let frame = pending.pop(); frame; frame = pending.pop()) {
    frames.push(frame);
    let { x } = frame;
    const below = [];
    for (const path of frame.path.children()) {
      const size = (width * path.total) / top.total;
      if (size < NARROWEST_FRAME) break;
      below.push({ path, depth: frame.depth + 1, x, width: size });
      x += size;
    }
    pending.push(...below.reverse());
  }
  const kept = new Set([...frames].sort((a, b) => b.width - a.width).slice(0, MOST_FRAMES));
  return frames.filter((frame) => kept.has(frame));
}
