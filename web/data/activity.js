// What the timeline draws: the cost of each track, over times or over dumps.

import { bisect, clamp, grouped } from "./collections.js";
import { EVERYTHING, parseRows, parseTime, rowsText, timeText } from "./options.js";

/** @import { Selection, Span } from "./options.js" */
/** @import { Run } from "./run.js" */
/** @import { Samples } from "./samples.js" */
/** @import { Tags } from "./tags.js" */
/**
 * @typedef {object} Axis
 * @property {"time" | "part"} option What selects a span of it.
 * @property {number} start Where its first cost is.
 * @property {number} length In nanoseconds or in dumps.
 * @property {number} step Spans start and end at multiples of it.
 * @property {(selection: Selection) => Span[]} spansOf
 * @property {(span: Span) => string} argument
 * @property {(track: number | undefined, window: Span, columns: Float64Array) => void} fill
 *   Adds the cost of one track or of all to equal columns.
 *
 * @typedef {object} Activity It follows labels and functions, but neither threads nor times, which it offers.
 * @property {Float64Array} totals By track.
 * @property {Axis | undefined} axis
 */

/** @type {(run: Run, event: number, selection: Selection, dumps: Span[] | null) => Promise<Activity>} */
export async function activityOf(run, event, { label, focus, ignore }, dumps) {
  const { samples, tags } = run;
  const weights = await (samples
    ? run.weights(samples, event, { ...EVERYTHING, label, focus, ignore })
    : run.costs(event));
  const totals = new Float64Array(tags.tracks.length);
  totalsByTag(run, weights).forEach((cost, tag) => (totals[tags.all[tag].track] += cost));
  if (samples?.tick) return { totals, axis: timeAxis(samples, samples.tick, weights) };
  return { totals, axis: !samples && dumps ? dumpAxis(tags, dumps, weights) : undefined };
}

/** @type {(run: Run, weights: Float64Array) => Float64Array} */
export function totalsByTag({ samples, tags }, weights) {
  if (!samples) return weights;
  const [totals, tagOf] = [new Float64Array(tags.all.length), samples.tags];
  for (let row = 0; row < weights.length; row++) if (weights[row] > 0) totals[tagOf[row]] += weights[row];
  return totals;
}

/**
 * Spreads a cost evenly between two places, which count in columns.
 * @type {(columns: Float64Array, from: number, to: number, cost: number) => void}
 */
function spread(columns, from, to, cost) {
  const last = Math.min(to, columns.length);
  for (let column = Math.max(0, Math.floor(from)); column < last; column++) {
    columns[column] += (cost * (Math.min(to, column + 1) - Math.max(from, column))) / (to - from);
  }
}

/**
 * The time from one sample of a thread to its next, while it runs.
 * @type {(samples: Samples) => number}
 */
function usualInterval({ times }) {
  const stride = Math.ceil(times.length / 2000);
  const gaps = [];
  for (let row = 1; row < times.length; row += stride) {
    if (times[row] > times[row - 1]) gaps.push(times[row] - times[row - 1]);
  }
  return gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 0;
}

/** @type {(samples: Samples, tick: number, weights: Float64Array) => Axis} */
function timeAxis(samples, tick, weights) {
  const { times, lengths, rowsOf, duration } = samples;
  // A sample is drawn as wide as the time that it stands for, or a busy thread would look like a comb.
  const interval = clamp(usualInterval(samples), tick, Math.max(tick, duration / 100));
  return {
    option: "time",
    start:
      Math.floor(
        rowsOf.reduce(
          (first, [start, end]) => (start < end ? Math.min(first, times[start]) : first),
          duration,
        ) / tick,
      ) * tick,
    length: Math.ceil((duration + interval - tick) / tick) * tick,
    step: tick,
    spansOf: ({ time }) => time.map(parseTime),
    argument: timeText,
    fill(track, [from, to], columns) {
      const scale = columns.length / (to - from);
      for (const [start, end] of track === undefined ? rowsOf : [rowsOf[track]]) {
        const first = lengths ? start : bisect(start, end, (row) => times[row] + interval <= from);
        for (let row = first; row < end && times[row] < to; row++) {
          const place = (times[row] - from) * scale;
          if (weights[row] > 0)
            spread(columns, place, place + (lengths?.[row] || interval) * scale, weights[row]);
        }
      }
    },
  };
}

/** @type {(tags: Tags, dumps: Span[], costs: Float64Array) => Axis} */
function dumpAxis(tags, dumps, costs) {
  const dumpOf = (/** @type {number} */ row) => bisect(0, dumps.length, (dump) => dumps[dump][1] < row);
  const parts = tags.all.map(({ track, row }, at) => ({ track, row: row ?? 0, cost: costs[at] }));
  const byTrack = grouped(parts, (part) => part.track);
  return {
    option: "part",
    start: 0,
    length: dumps.length,
    step: 1,
    spansOf: ({ part }) => part.flatMap(parseRows).map(([first, last]) => [dumpOf(first), dumpOf(last) + 1]),
    argument: ([from, to]) =>
      rowsText(parts.map(({ row }) => row).filter((row) => dumps[from][0] <= row && row <= dumps[to - 1][1])),
    fill(track, [from, to], columns) {
      const scale = columns.length / (to - from);
      for (const { row, cost } of track === undefined ? parts : (byTrack.get(track) ?? [])) {
        const place = (dumpOf(row) - from) * scale;
        spread(columns, place, place + scale, cost);
      }
    },
  };
}

/**
 * A round distance, such as 2, 50 or 100, that is at least `least`.
 * @type {(least: number) => number}
 */
export function roundStep(least) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}
