// Drawing a track of the timeline, and its axis.

import { roundStep } from "../data/activity.js";
import { clamp, obtain } from "../data/collections.js";
import { secondsText } from "../data/format.js";
import { cleared, color, newCanvas, textWidth } from "../ui/canvas.js";
import { element, styled } from "../ui/dom.js";

/** @import { Axis } from "../data/activity.js" */
/** @import { Span } from "../data/options.js" */

/** The track that is the sum of the others. */
export const ALL = -1;

export const TRACK_HEIGHT = 26;
const PIXELS_OF_A_COLUMN = 2;

/** The tracks share one scale, which these costliest ones set. */
const TRACKS_FOR_SCALE = 6;

/**
 * Gives a function that draws a track, faint outside some spans if there are any.
 * @type {(axis: Axis, window: Span, width: number, tracks: number[]) => (track: number, spans: Span[]) => Element}
 */
export function chartOf(axis, [from, to], width, tracks) {
  /** @type {Map<number, Float64Array>} */
  const known = new Map();
  const columnsOf = (/** @type {number} */ track) =>
    obtain(known, track, () => {
      const columns = new Float64Array(Math.ceil(width / PIXELS_OF_A_COLUMN));
      axis.fill(track === ALL ? undefined : track, [from, to], columns);
      return columns;
    });
  const highest = (/** @type {number[]} */ some) =>
    Math.max(1e-9, ...some.map((it) => Math.max(...columnsOf(it))));
  return (track, spans) => {
    const [canvas, height] = [newCanvas(), TRACK_HEIGHT - 3];
    const top = highest(track === ALL ? [ALL] : [track, ...tracks.slice(0, TRACKS_FOR_SCALE)]);
    const [pen, columns] = [cleared(canvas, width, height), columnsOf(track)];
    const edges = spans.map((span) =>
      span.map((end) => (clamp(end, from, to) - from) * (width / (to - from))),
    );
    pen.fillStyle = color("selected");
    for (const [left, right] of edges)
      pen.fillRect(left, 0, right > left ? Math.max(1, right - left) : 0, height);
    columns.forEach((cost, column) => {
      const [x, size] = [column * PIXELS_OF_A_COLUMN, Math.max(1, (height * cost) / top)];
      const isSelected =
        !spans.length || edges.some(([left, right]) => left < x + PIXELS_OF_A_COLUMN && x < right);
      pen.fillStyle = color(isSelected ? "activity" : "system");
      if (cost > 0) pen.fillRect(x, height - size, PIXELS_OF_A_COLUMN, size);
    });
    return canvas;
  };
}

/** @type {(window: Span, from: number, to: number) => Record<string, string>} */
export const placed = ([start, end], from, to) => ({
  left: `${(100 * (Math.max(from, start) - start)) / (end - start)}%`,
  width: `${(100 * (Math.min(to, end) - Math.max(from, start))) / (end - start)}%`,
});

/** @type {(axis: Axis, window: Span, width: number) => HTMLElement[]} */
export function ticks(axis, window, width) {
  const step = roundStep(((window[1] - window[0]) * (axis.option === "time" ? 90 : 70)) / width);
  const marks = [];
  for (let place = Math.ceil(window[0] / step) * step; place < window[1]; place += step) {
    const text = axis.option === "time" ? secondsText(place) : `part ${axis.argument([place, place + 1])}`;
    const fits = ((window[1] - place) * width) / (window[1] - window[0]) > textWidth(text) + 6;
    marks.push(
      styled(element("span", { class: "tick" }, [fits && text]), placed(window, place, place + step)),
    );
  }
  return marks;
}
