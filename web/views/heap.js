// The size of the heap over the run, with its peak. No selection changes it.

import { roundStep } from "../data/activity.js";
import { briefText } from "../data/format.js";
import { byId, element, fill, onResize, shape, styled } from "../ui/dom.js";
import { hideTooltip, showTooltip } from "../ui/tooltip.js";

/** @import { Unit } from "../data/format.js" */
/** @import { Heap } from "../data/profile.js" */
/** @import { View } from "../ui/view.js" */

/** @type {Unit} */
const BYTES = { unit: "memory", factor: 1 };
const PIXELS_BETWEEN_TICKS = 90;

const plot = byId("heap-plot");
/** @type {Heap | undefined} */
let shown;

onResize(plot, () => shown && draw(shown));
plot.addEventListener("pointerleave", hideTooltip);
plot.addEventListener("pointermove", ({ clientX, clientY }) => {
  if (!shown) return;
  const { left, width } = plot.getBoundingClientRect();
  const [from, time, to] = [-2, 0, 2].map((by) => ((clientX + by - left) / width) * endOf(shown));
  const at = `after ${briefText(shown.clock, Math.round(Math.max(0, time)))}${shown.noun}`;
  showTooltip(clientX, clientY, [briefText(BYTES, highest(shown, from, to)), at]);
});

/** @type {(view: View) => void} */
export function showHeap({ profile, isNarrowed, old }) {
  const { heap } = profile.index;
  byId("heap").hidden = !heap;
  if (!heap) return;
  fill(byId("heap-caption"), [
    element("p", {}, [old ? "Heap of the new run" : "Heap"]),
    element("p", { class: "quiet" }, [heap.peakText]),
    isNarrowed && element("p", { class: "quiet" }, ["all of it, not the selection"]),
  ]);
  if (!shown) draw((shown = heap));
}

/**
 * The last size gets a little room too.
 * @param {Heap | undefined} heap
 */
const endOf = (heap) => Math.max(1, (heap?.sizes.at(-1)?.[0] ?? 0) * 1.005);

/**
 * The largest size in a span. Each holds until the next.
 * @type {(heap: Heap, from: number, to: number) => number}
 */
function highest({ sizes }, from, to) {
  const within = sizes.filter(([time], at) => time <= to && (sizes[at + 1]?.[0] ?? Infinity) >= from);
  return Math.max(0, ...within.map(([, bytes]) => bytes));
}

/** @param {Heap} heap */
function draw(heap) {
  const [end, top] = [endOf(heap), Math.max(1, highest(heap, 0, Infinity))];
  const percent = (/** @type {number} */ time) => (100 * time) / end;
  const steps = heap.sizes.map(([time, bytes]) => `H${percent(time)}V${100 - (100 * bytes) / top}`);
  const step = roundStep((end * PIXELS_BETWEEN_TICKS) / Math.max(1, plot.clientWidth));
  const ticks = Array.from({ length: Math.max(1, Math.round(end / step)) }, (_, at) =>
    styled(element("span", { class: "tick" }, [briefText(heap.clock, at * step)]), {
      left: `${percent(at * step)}%`,
    }),
  );
  fill(plot, [
    ...ticks,
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, [
      shape("path", { d: `M0 100${steps.join("")}H100V100Z` }),
    ]),
    styled(element("span", { class: "peak", "aria-hidden": true }, ["▼"]), {
      left: `${percent(heap.peakTime)}%`,
    }),
  ]);
}
