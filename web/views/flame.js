// The flame graph: paths from the top down or from the bottom up, or one thread in the order of time.

import { Chronicle } from "../data/chronicle.js";
import { greatest } from "../data/collections.js";
import { secondsText } from "../data/format.js";
import { LUMP } from "../data/paths.js";
import { trackTitle } from "../data/tags.js";
import { Boxes, LINE_HEIGHT } from "../ui/boxes.js";
import { changeTest, lastValue } from "../ui/changes.js";
import { byId, element, fill, onResize, styled } from "../ui/dom.js";
import { emptinessOf } from "../ui/view.js";
import { pathsOf, showPathBar, zoomTo } from "./path-bar.js";

/** @import { Span } from "../data/options.js" */
/** @import { Branch } from "../data/paths.js" */
/** @import { Box } from "../ui/boxes.js" */
/** @import { View } from "../ui/view.js" */
/** @typedef {{chronicle: Chronicle, name: string, isOneOfMany: boolean}} Thread */

/** In pixels. */
const NARROWEST = 1.5;
const TICK_SPACING = 130;

const frame = byId("flames");
const picture = new Boxes(frame);
const [layouts, threads, hasOtherFunction] = [lastValue(), lastValue(), changeTest()];
let redraw = () => {};

onResize(frame, () => redraw());

/** @type {(view: View) => Promise<() => void>} */
export async function prepareFlame(view) {
  const [run] = view.profile.runs;
  const offersTime = !!run.samples?.tick;
  const isByTime = offersTime && view.address.direction === "time" && view.now.total > 0;
  const thread = isByTime ? await threads([view.now], () => costliestThread(view)) : undefined;
  return () => (redraw = () => show(view, offersTime, thread))();
}

/** @type {(view: View) => Promise<Thread | undefined>} */
async function costliestThread({ profile, scope, event, selection }) {
  const [run] = profile.runs;
  const { samples, tags } = run;
  if (!samples) return undefined;
  const [weights, { chains }] = await Promise.all([
    run.weights(samples, event, selection),
    run.stacks(samples, scope),
  ]);
  const costs = samples.rowsOf.map(([start, end]) => {
    let cost = 0;
    for (let row = start; row < end; row++) cost += Math.max(0, weights[row]);
    return cost;
  });
  const track = greatest(costs.keys(), (track) => costs[track]) ?? 0;
  const { name, id, option } = tags.tracks[track];
  return {
    chronicle: new Chronicle(samples, samples.rowsOf[track], weights, chains),
    name: option ? trackTitle({ name, id }) : "All",
    isOneOfMany: costs.filter(Boolean).length > 1,
  };
}

/** @type {(view: View, offersTime: boolean, thread: Thread | undefined) => void} */
function show(view, offersTime, thread) {
  const { address, now, old, chosen } = view;
  const direction =
    address.direction === "up" || (offersTime && address.direction === "time") ? address.direction : "down";
  const root = thread?.chronicle.root ?? pathsOf(view);
  const path = thread ? undefined : pathsOf(view).follow(address.zoom);
  /** @type {Span} */
  const window = path ? [path.offset, path.end] : (thread?.chronicle.window(address.zoom) ?? [0, 0]);
  const zoom = path?.address() ?? (window[1] - window[0] < root.total ? address.zoom.slice(0, 1) : []);
  const remark = thread?.isOneOfMany
    ? `Only ${thread.name}, the costliest thread: click a track for another`
    : "";
  showPathBar(byId("flame-bar"), view, { direction, offersTime, zoom, remark });
  fill(byId("flame-empty"), [emptinessOf(view)]).hidden = now.total > 0;
  byId("flame-ruler").hidden = !thread;

  const width = frame.clientWidth;
  if (thread) fill(byId("flame-ruler"), ticks(thread.chronicle, window, width));
  const boxes = layouts([root, ...window, width], () => (now.total > 0 ? laidOut(root, window, width) : []));
  if (thread && boxes[0]) boxes[0].text = thread.name;
  // It never gets so short that what was clicked would scroll away.
  const bottom = Math.max(
    (greatest(boxes, (box) => box.y)?.y ?? 0) + 2 * LINE_HEIGHT,
    zoom.length ? frame.scrollTop + frame.clientHeight : 0,
  );
  byId("flame-depth").style.height = `${Math.max(0, bottom - frame.clientHeight)}px`;
  picture.show({
    view,
    boxes,
    showsChange: !!old && !thread,
    activate: (branch) => zoomTo(view, branch, direction),
    remark: (branch) =>
      thread ? (branch.address()[0] ?? "") : branch.id === LUMP ? "The tree lists each" : "",
  });
  const isZoomedOn = path && zoom.length > 0 && path.id === chosen;
  if (hasOtherFunction(chosen, isZoomedOn && path))
    reveal(boxes.filter(({ branch }) => (isZoomedOn ? branch === path : branch.id === chosen)));
}

/** Scrolls to the widest of some boxes, unless any is in sight. @param {Box[]} boxes */
function reveal(boxes) {
  const { scrollTop, clientHeight } = frame;
  const widest = greatest(boxes, (box) => box.width);
  if (!widest || boxes.some(({ y }) => y + LINE_HEIGHT > scrollTop && y < scrollTop + clientHeight)) return;
  frame.scrollTop = widest.y - clientHeight / 2;
}

/** @type {(root: Branch, window: Span, width: number) => Box[]} */
function laidOut(root, window, width) {
  const [from, to] = window;
  const scale = width / (to - from);
  const boxes = [];
  for (let pending = [root], branch; (branch = pending.pop());) {
    const [left, right] = [Math.max(from, branch.offset), Math.min(to, branch.end)];
    if (left >= right) continue;
    const [x, y] = [(left - from) * scale, branch.depth * LINE_HEIGHT];
    boxes.push({ branch, x, y, width: Math.max(0.5, (right - left) * scale), height: LINE_HEIGHT });
    const branches = branch.branches(NARROWEST / scale, window);
    for (let at = branches.length - 1; at >= 0; at--) pending.push(branches[at]);
  }
  return boxes;
}

/** @type {(chronicle: Chronicle, window: Span, width: number) => HTMLElement[]} */
function ticks(chronicle, [from, to], width) {
  const unit =
    10 ** Math.floor(Math.log10(Math.max(1, (chronicle.timeAt(to) - chronicle.timeAt(from)) / 100)));
  const times = Array.from({ length: Math.floor(width / TICK_SPACING) }, (_, tick) =>
    secondsText(
      Math.round(chronicle.timeAt(from + ((to - from) * tick * TICK_SPACING) / width) / unit) * unit,
    ),
  );
  // One sample may be wider than several ticks.
  return times.flatMap((time, tick) =>
    time === times[tick - 1]
      ? []
      : [styled(element("span", { class: "tick" }, [time]), { left: `${tick * TICK_SPACING}px` })],
  );
}
