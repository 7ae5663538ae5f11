// The selection as chips and as options for the command line, and the choice of labels.

import { totalsByTag } from "../data/activity.js";
import { grouped, obtain } from "../data/collections.js";
import { Refusal } from "../data/figures.js";
import { counted, durationText, shareText } from "../data/format.js";
import { EVERYTHING, OPTIONS, optionsText, parseOptions, parseTime } from "../data/options.js";
import { literal } from "../data/patterns.js";
import { go } from "../ui/address.js";
import { changeTest } from "../ui/changes.js";
import { button, byId, element, fieldById, fill, option, shortened } from "../ui/dom.js";

/** @import { Option } from "../data/options.js" */
/** @import { View } from "../ui/view.js" */

const MOST_VALUES = 100;

const [field, labels] = [fieldById("options"), fieldById("labels")];
const hasOtherEvent = changeTest();

/** @type {View} */
let shown;

field.addEventListener("input", () => field.setCustomValidity(""));
field.addEventListener("keydown", (event) => {
  if (event.key === "Enter") applyOptions();
  if (event.key !== "Escape" || field.value === textOf(shown)) return;
  field.value = textOf(shown);
  event.preventDefault();
});
labels.addEventListener("change", () => {
  // A value takes the place of others of its key, so that the arrow keys can step through them.
  const others = shown.selection.label.filter((it) => it.split("=")[0] !== labels.value.split("=")[0]);
  go({ label: labels.value ? [...others, labels.value] : [] });
});

/** @type {(view: View) => string} */
const textOf = ({ selection, scope, event, unit }) =>
  optionsText(selection, scope === "mine", event > 0 ? unit.name : "");

function applyOptions() {
  try {
    const { selection, isMine, event } = parseOptions(field.value);
    const names = shown.profile.index.events.map(({ name }) => name);
    if (event && !names.includes(event)) throw new Refusal(`--event: the page has ${names.join(", ")}`);
    go({ ...selection, event, scope: isMine ? "mine" : "all" });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    field.setCustomValidity(error.message);
    field.reportValidity();
  }
}

/** @type {(view: View) => Promise<void>} */
export async function prepareLabels({ profile, event, whole }) {
  if (!hasOtherEvent(event)) return;
  const [run] = profile.runs;
  /** @type {Map<string, {key: string, text: string, cost: number}>} */
  const sums = new Map();
  // Threads have their tracks.
  const isOffered = (/** @type {string[]} */ [key]) => !["thread", "tid", "pid"].includes(key);
  if (run.tags.all.some((tag) => tag.labels.some(isOffered))) {
    totalsByTag(run, await run.costs(event)).forEach((cost, tag) => {
      for (const [key, value] of run.tags.all[tag].labels.filter(isOffered)) {
        const text = `${key}=${value}`;
        obtain(sums, text, () => ({ key, text, cost: 0 })).cost += cost;
      }
    });
  }
  const byCost = [...sums.values()].sort((a, b) => b.cost - a.cost);
  const groups = [...grouped(byCost, ({ key }) => key)].map(([key, values]) => {
    const items = values
      .slice(0, MOST_VALUES)
      .map(({ text, cost }) => option(literal(text), `${text}  (${shareText(cost, whole)})`));
    const more = `${counted(values.length - items.length, "more value")}: type --label in the options`;
    return element("optgroup", { label: key }, [
      ...items,
      values.length > items.length && element("option", { disabled: true }, [more]),
    ]);
  });
  fill(labels, [option("", "Label…"), ...groups]).hidden = groups.length === 0;
}

/** @type {(view: View) => void} */
export function showSelection(view) {
  const { selection, isNarrowed } = view;
  if (!shown || textOf(shown) !== textOf(view) || document.activeElement !== field)
    field.value = textOf(view);
  shown = view;
  labels.value = selection.label.at(-1) ?? "";
  labels.value ||= "";
  byId("selection").hidden = !isNarrowed && waysOf(view).length === 0;
  const chips = OPTIONS.flatMap((name) => selection[name].map((value) => chip(view, name, value)));
  const clear = () => go(EVERYTHING);
  fill(byId("chips"), [
    ...chips,
    chips.length > 1 && button({ class: "link", "data-key": "clear" }, ["Clear all"], clear),
    !isNarrowed && element("span", { class: "quiet" }, [`To narrow this: ${waysOf(view).join(", or ")}.`]),
  ]);
}

/** @param {View} view */
const waysOf = ({ timeline: { axis, totals }, profile }) =>
  [
    axis && "drag in the timeline",
    totals.filter(Boolean).length > 1 && "click a track",
    profile.runs.every((run) => run.samples) && "focus on a function",
  ].filter(Boolean);

/** @type {(view: View, name: Option, value: string) => HTMLElement} */
function chip(view, name, value) {
  const remove = () => go({ [name]: view.selection[name].filter((other) => other !== value) });
  const remark = view.refusal ? "" : remarkOn(view, name, value);
  const attributes = { class: "chip", "data-key": `${name} ${value}`, title: `Remove ${name} ${value}` };
  return button(
    attributes,
    [
      element("span", { class: "quiet" }, [name]),
      shortened(value),
      remark && element("span", { class: "quiet" }, [`(${remark})`]),
      element("span", { "aria-hidden": true }, ["×"]),
    ],
    remove,
  );
}

/** @type {(view: View, name: Option, value: string) => string} */
function remarkOn({ matcher, profile }, name, value) {
  if (name === "time") {
    // The timeline shows where the new run ends.
    const [end, [from, to]] = [profile.runs.at(-1)?.samples?.duration ?? 0, parseTime(value)];
    const isPast = profile.runs.length > 1 ? (end < to && to < Infinity) || end <= from : end <= from;
    return isPast ? `the ${profile.runs.length > 1 ? "old " : ""}run ends at ${durationText(end)}` : "";
  }
  if (name === "focus" || name === "ignore") {
    const count = matcher?.select(value).length ?? 0;
    return count === 0 ? "matches nothing" : count > 1 ? counted(count, "function") : "";
  }
  const matches = profile.runs.map(({ tags }) => tags.taken({ ...EVERYTHING, [name]: [value] }).includes(1));
  if (matches.includes(false))
    return matches.includes(true) ? `not in the ${matches[0] ? "old" : "new"} run` : "matches nothing";
  return "";
}
