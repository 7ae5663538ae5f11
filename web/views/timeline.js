// The timeline: a track for each thread, with its phases. A drag selects a time, and a click a thread.

import { roundStep } from "../data/activity.js";
import { clamp, obtain, sumOf } from "../data/collections.js";
import { briefText, costAndShareText, counted, secondsText, shareText } from "../data/format.js";
import { EVERYTHING } from "../data/options.js";
import { go, toggled } from "../ui/address.js";
import { cleared, color, newCanvas, textWidth } from "../ui/canvas.js";
import { changeTest, lastValue } from "../ui/changes.js";
import { button, byId, closest, element, fieldById, fill, option, shortened, styled } from "../ui/dom.js";
import { Rows } from "../ui/rows.js";
import { followDrags, spanAfterKey } from "./timeline-drag.js";

/** @import { Axis } from "../data/activity.js" */
/** @import { Option, Span } from "../data/options.js" */
/** @import { Phase } from "../data/profile.js" */
/** @import { View } from "../ui/view.js" */

const ALL = -1;
const TRACK_HEIGHT = 26;
const NAMES_WIDTH = 230;
const PIXELS_OF_A_COLUMN = 2;

/** The tracks share one scale, which these costliest ones set. */
const TRACKS_FOR_SCALE = 6;

/** @type {View} */
let shown;
/** @type {Rows<number>} */
const rows = new Rows(byId("tracks"), TRACK_HEIGHT, () => redraw(shown));
const phaseList = fieldById("phases");
const [charts, hasOtherContent, hasOtherPhases] = [lastValue(), changeTest(), changeTest()];

byId("timeline").style.setProperty("--names", `${NAMES_WIDTH}px`);
phaseList.addEventListener("change", () => {
  if (phaseList.value) go(selectionOf(shown, shown.timeline.phases[Number(phaseList.value)]));
  else go({ [shown.timeline.axis?.option ?? "time"]: [], thread: [] });
});
followDrags(
  rows.frame,
  NAMES_WIDTH,
  () => shown.timeline.axis && { axis: shown.timeline.axis, window: windowOf(shown) },
);

/** @type {(view: View) => Span} */
function windowOf({ address, timeline: { axis } }) {
  const [length, [from, to]] = [axis?.length ?? 1, address.window.split("..").map(Number)];
  return 0 <= from && from < Math.min(to, length) ? [from, Math.min(to, length)] : [axis?.start ?? 0, length];
}

/** @type {(view: View) => void} */
export function showTimeline(view) {
  const { timeline, selection, address } = (shown = view);
  const look = [JSON.stringify(selection), address.window, color("page")];
  if (hasOtherContent(timeline.totals, ...look)) redraw(view);
}

/** @type {(view: View) => void} */
function redraw(view) {
  const { profile, timeline, selection, refusal } = view;
  const [{ tags }, { axis, totals }] = [profile.runs[0], timeline];
  const tracks = [...totals.keys()]
    .filter((track) => totals[track] > 0)
    .sort((a, b) => totals[b] - totals[a]);
  // The rows must not go because a selection has left them without cost.
  const isAlone =
    tracks.length < 2 &&
    !(selection.label.length + selection.focus.length + selection.ignore.length && tags.tracks.length > 2);
  byId("timeline").hidden = byId("below-timeline").hidden = !axis && isAlone;
  if (!axis && isAlone) return;
  const list = isAlone ? [tracks[0] ?? ALL] : axis ? [ALL, ...tracks] : tracks;
  if (!view.isNarrowed || !rows.frame.style.getPropertyValue("--count")) {
    rows.frame.style.setProperty("--count", String(Math.min(list.length, 6.5)));
  }

  const [window, width] = [windowOf(view), Math.max(1, rows.frame.clientWidth - NAMES_WIDTH)];
  const chart = axis && charts([axis, String(window), width], () => chartOf(axis, window, width, tracks));
  const spans = axis && !refusal ? axis.spansOf(selection) : [];
  const byTrack = { ...EVERYTHING, thread: selection.thread, part: selection.part };
  const isTaken = refusal ? [] : [...tags.taken(byTrack)];
  const taken = new Set(tags.all.filter((_, tag) => isTaken[tag]).map((tag) => tag.track));
  const isChosen = (/** @type {number} */ track) =>
    taken.has(track) && tracks.some((other) => !taken.has(other));
  const whole = sumOf(totals, Number);

  /** @type {(track: number) => HTMLElement} */
  const draw = (track) => {
    const { name, id } = tags.tracks[track] ?? {
      name:
        tracks.length > 1 ? `All ${counted(tracks.length, tags.tracks.at(-1)?.option || "track")}` : "All",
    };
    const cost = track === ALL ? whole : totals[track];
    const title = tags.tracks[track]?.option === "" && isAlone ? "All" : name === id ? `thread ${id}` : name;
    const plot = chart
      ? [
          chart(track, track === ALL || taken.has(track) ? spans : [[0, 0]]),
          ...phaseMarks(view, track, isAlone, window),
        ]
      : [
          styled(element("div", { class: "bar-of-track" }), {
            width: `${(100 * cost) / totals[tracks[0]]}%`,
          }),
        ];
    return element("div", { "aria-selected": isChosen(track) }, [
      element(
        "div",
        { role: "gridcell", class: "name", title: `${title}\n${costAndShareText(view.unit, cost, whole)}` },
        [
          shortened(title),
          id !== name && element("small", { class: "quiet" }, [id]),
          element("span", { class: "figure quiet" }, [shareText(cost, whole)]),
        ],
      ),
      element("div", { role: "gridcell", class: "plot" }, plot),
    ]);
  };
  fill(rows.head, [
    element("div"),
    element("div", { class: "plot" }, axis ? ticks(axis, window, width) : []),
  ]).hidden = !axis;
  rows.show({
    rows: list,
    keyOf: (track) => track,
    draw,
    activate(track, event) {
      const phase = closest(event, "[data-phase]")?.dataset.phase;
      if (phase) go(selectionOf(view, timeline.phases[Number(phase)]));
      else if (!isAlone) selectTrack(view, track, event.shiftKey || event.ctrlKey || event.metaKey);
    },
    onKey(_, event) {
      const span = axis && spanAfterKey(event, axis, window, spans[0]);
      if (span) go({ [axis.option]: [axis.argument(span)] }, "span");
      return !!span;
    },
  });
  showTools(view, spans);
}

/**
 * Gives a function that draws a track, faint outside some spans if there are any.
 * @type {(axis: Axis, window: Span, width: number, tracks: number[]) => (track: number, spans: Span[]) => Element}
 */
function chartOf(axis, [from, to], width, tracks) {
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
const placed = ([start, end], from, to) => ({
  left: `${(100 * (Math.max(from, start) - start)) / (end - start)}%`,
  width: `${(100 * (Math.min(to, end) - Math.max(from, start))) / (end - start)}%`,
});

/** @type {(axis: Axis, window: Span, width: number) => HTMLElement[]} */
function ticks(axis, window, width) {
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

/** @type {(view: View, phase: Phase) => string} */
const phaseText = ({ catalog, unit, whole }, phase) =>
  `${catalog.labels[phase.function].slice(0, 80)}: ${phase.argument}, ${costAndShareText(unit, phase.cost, whole)}`;

/** @type {(view: View, track: number, isAlone: boolean, window: Span) => HTMLElement[]} */
function phaseMarks(view, track, isAlone, window) {
  return view.timeline.phases.flatMap((phase, at) => {
    if ((!isAlone && (phase.track ?? ALL) !== track) || phase.to <= window[0] || phase.from >= window[1])
      return [];
    const attributes = {
      class: "phase",
      "data-phase": at,
      title: `A phase of the whole run\n${phaseText(view, phase)}`,
    };
    const mark = element("span", attributes, [view.catalog.labels[phase.function]]);
    return [styled(mark, placed(window, phase.from, phase.to))];
  });
}

/** @type {(view: View, spans: Span[]) => void} */
function showTools(view, spans) {
  const {
    address,
    profile,
    timeline: { axis, phases, phasesLeftOut },
    old,
  } = view;
  const [{ samples }] = profile.runs;
  const from = Math.min(...spans.map((span) => span[0]));
  const around = `${from}..${Math.min(axis?.length ?? 0, Math.max(...spans.map((span) => span[1])))}`;
  const resolution =
    samples?.isCoarse && `times to ${briefText({ unit: "time", factor: 1 }, samples.tick ?? 1)}`;
  fill(byId("timeline-tools"), [
    element("span", { class: "quiet" }, [
      [old && "timeline of the new run", resolution].filter(Boolean).join(", "),
    ]),
    spans.length > 0 &&
      address.window !== around &&
      button({ class: "plain", "data-key": "window" }, ["Zoom in"], () => go({ window: around })),
    address.window &&
      button({ class: "plain", "data-key": "window" }, ["Whole run"], () => go({ window: "" })),
  ]);
  if (hasOtherPhases(phases)) {
    fill(phaseList, [
      option("", "Phase…"),
      element("optgroup", { label: "In the whole run" }, [
        ...phases.map((phase, at) => option(String(at), phaseText(view, phase))),
        phasesLeftOut > 0 &&
          element("option", { disabled: true }, [`${counted(phasesLeftOut, "smaller phase")} left out`]),
      ]),
    ]).hidden = phases.length === 0;
  }
  /** @type {(phase: Phase | undefined) => boolean} */
  const isSelected = (phase) =>
    !!phase &&
    Object.entries(selectionOf(view, phase)).every(
      ([name, values]) => String(view.selection[/** @type {Option} */ (name)]) === String(values),
    );
  if (!phaseList.value || !isSelected(phases[Number(phaseList.value)])) {
    phaseList.value = phases.some(isSelected) ? String(phases.findIndex(isSelected)) : "";
  }
}

/** @type {(view: View, track: number, addsToOthers: boolean) => void} */
function selectTrack({ profile, selection, old }, track, addsToOthers) {
  const [{ tags }] = profile.runs;
  const name = track === ALL ? tags.tracks.find((it) => it.option)?.option : tags.tracks[track].option;
  if (!name) return;
  const value = track === ALL ? "" : tags.argumentFor(track, !!old);
  const isOnly = !value || String(selection[name]) === value;
  go({ [name]: addsToOthers && value ? toggled(selection[name], value) : isOnly ? [] : [value] });
}

/** @type {(view: View, phase: Phase) => Record<string, string[]>} */
function selectionOf({ profile, timeline: { axis }, old }, { argument, track }) {
  const [{ tags }] = profile.runs;
  const hasThread =
    track !== null &&
    tags.tracks[track].option === "thread" &&
    tags.tracks.filter((it) => it.option).length > 1;
  return { [axis?.option ?? "time"]: [argument], thread: hasThread ? [tags.argumentFor(track, !!old)] : [] };
}
