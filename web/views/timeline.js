// The timeline: a track for each thread, with its phases. A drag selects a time, and a click a thread.

import { sumOf } from "../data/collections.js";
import { costAndShareText, counted, durationText, shareText } from "../data/format.js";
import { EVERYTHING } from "../data/options.js";
import { trackTitle } from "../data/tags.js";
import { go, toggled } from "../ui/address.js";
import { color } from "../ui/canvas.js";
import { changeTest, lastValue } from "../ui/changes.js";
import { button, byId, closest, element, fieldById, fill, option, shortened, styled } from "../ui/dom.js";
import { Rows } from "../ui/rows.js";
import { ALL, TRACK_HEIGHT, chartOf, placed, ticks } from "./timeline-chart.js";
import { followDrags, spanAfterKey } from "./timeline-drag.js";

/** @import { Option, Span } from "../data/options.js" */
/** @import { Phase } from "../data/profile.js" */
/** @import { View } from "../ui/view.js" */

const NAMES_WIDTH = 230;

/** Half a row shows that there are more. */
const ROWS_IN_SIGHT = 6.5;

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

/**
 * The tracks with a cost, the costliest first, and whether there is no other to choose.
 * @param {View} view
 */
function tracksOf({ profile, selection: { label, focus, ignore }, timeline: { totals } }) {
  const tracks = [...totals.keys()]
    .filter((track) => totals[track] > 0)
    .sort((a, b) => totals[b] - totals[a]);
  // A selection may have left the others without cost.
  const isFiltered = label.length + focus.length + ignore.length > 0;
  const count = isFiltered ? profile.runs[0].tags.tracks.filter((it) => it.option).length : tracks.length;
  return { tracks, isAlone: count < 2 };
}

/** The tracks that the selected threads and parts are in. @param {View} view */
function takenTracks({ profile, selection: { thread, part }, refusal }) {
  const [{ tags }] = profile.runs;
  const isTaken = refusal ? [] : tags.taken({ ...EVERYTHING, thread, part });
  return new Set(tags.all.filter((_, tag) => isTaken[tag]).map((tag) => tag.track));
}

/** @type {(view: View, track: number, count: number) => HTMLElement} */
function nameCell({ profile, unit, timeline: { totals } }, track, count) {
  const [{ tracks }, whole] = [profile.runs[0].tags, sumOf(totals, Number)];
  const all = count > 1 ? `All ${counted(count, tracks.at(-1)?.option || "track")}` : "All";
  const { name, id } =
    track === ALL || (count < 2 && !tracks[track].option) ? { name: all, id: null } : tracks[track];
  const [title, cost] = [trackTitle({ name, id }), track === ALL ? whole : totals[track]];
  return element(
    "div",
    { role: "gridcell", class: "name", title: `${title}\n${costAndShareText(unit, cost, whole)}` },
    [
      shortened(title),
      id && id !== name && element("small", { class: "quiet" }, [id]),
      element("span", { class: "figure quiet" }, [shareText(cost, whole)]),
    ],
  );
}

/** @type {(view: View) => void} */
function redraw(view) {
  const { timeline, selection, refusal } = view;
  const [{ axis, totals }, { tracks, isAlone }, taken] = [timeline, tracksOf(view), takenTracks(view)];
  byId("timeline").hidden = byId("below-timeline").hidden = !axis && isAlone;
  if (!axis && isAlone) return;
  const list = isAlone ? [tracks[0] ?? ALL] : axis ? [ALL, ...tracks] : tracks;
  // No selection changes the height, which would move all below it.
  if (!view.isNarrowed || !rows.frame.style.getPropertyValue("--count")) {
    rows.frame.style.setProperty("--count", String(Math.min(list.length, ROWS_IN_SIGHT)));
  }

  const [window, width] = [windowOf(view), Math.max(1, rows.frame.clientWidth - NAMES_WIDTH)];
  const chart = axis && charts([axis, String(window), width], () => chartOf(axis, window, width, tracks));
  const spans = axis && !refusal ? axis.spansOf(selection) : [];
  const takesAll = tracks.every((track) => taken.has(track));
  /** @type {(track: number) => Element[]} */
  const plot = (track) =>
    chart
      ? [
          chart(track, track === ALL || taken.has(track) ? spans : [[0, 0]]),
          ...phaseMarks(view, track, isAlone, window),
        ]
      : [
          styled(element("div", { class: "bar-of-track" }), {
            width: `${(100 * totals[track]) / totals[tracks[0]]}%`,
          }),
        ];

  const ruler = element("div", { class: "plot" }, axis ? ticks(axis, window, width) : []);
  fill(rows.head, [element("div"), ruler]).hidden = !axis;
  rows.show({
    rows: list,
    keyOf: (track) => track,
    draw: (track) =>
      element("div", { "aria-selected": !takesAll && taken.has(track) }, [
        nameCell(view, track, tracks.length),
        element("div", { role: "gridcell", class: "plot" }, plot(track)),
      ]),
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
  const resolution = samples?.isCoarse && `times to ${durationText(samples.tick ?? 1)}`;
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
