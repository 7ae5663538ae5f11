// All that an address asks for, worked out before anything is drawn.

import { activityOf } from "../data/activity.js";
import { Recent, greatest, sumOf } from "../data/collections.js";
import { Refusal } from "../data/figures.js";
import { functionsOf } from "../data/listing.js";
import { EVERYTHING, isNarrowed, parseTime, timeText } from "../data/options.js";
import { PairFigures } from "../data/pairs.js";
import { go } from "./address.js";

/** @import { Activity } from "../data/activity.js" */
/** @import { Figures } from "../data/figures.js" */
/** @import { Selection } from "../data/options.js" */
/** @import { Profile } from "../data/profile.js" */
/** @import { Scope } from "../data/run.js" */
/** @import { Address } from "./address.js" */
/** @typedef {Awaited<ReturnType<typeof viewOf>>} View */

/** @type {Recent<Promise<Activity>>} */
const activities = new Recent(2);
/** @type {Recent<Uint8Array>} */
const searches = new Recent(1);
/** @type {Recent<number>} */
const wholes = new Recent(16);

/** @param {Profile} profile @param {Address} address */
export async function viewOf(profile, address) {
  const { index, catalog, runs } = profile;
  /** @type {Scope} */
  const scope = (address.scope ? address.scope === "mine" : index.startsWithMine) ? "mine" : "all";
  const event = Math.max(
    0,
    index.events.findIndex(({ name }) => name === address.event),
  );
  const [{ selection, figures, refusal }, overview, { phases, phasesLeftOut, dumps }, costs] =
    await Promise.all([
      answer(profile, scope, event, address),
      profile.overview(scope, event),
      profile.overview("all", event),
      runs[0].costs(event),
    ]);
  const [now, old] = /** @type {[Figures, Figures | undefined]} */ (figures);
  const answered = refusal ? EVERYTHING : selection;
  const { label, focus, ignore } = answered;
  const activity = await activities.get([event, label, focus, ignore], () =>
    activityOf(runs[0], event, answered, dumps),
  );
  const search = address.search.trim();
  const matcher =
    search || selection.focus.length || selection.ignore.length ? await profile.matcher() : undefined;
  const functions = functionsOf({ catalog, now, old });
  const chosen = catalog.find(address.function);
  const weight = (/** @type {number} */ id) => (old ? Math.abs(now.own[id] - old.own[id]) : now.own[id]);
  return {
    profile,
    catalog,
    address,
    scope,
    event,
    unit: index.events[event],
    selection,
    isNarrowed: isNarrowed(selection),
    /** Why the selection cannot be shown. */
    refusal,
    now,
    old,
    /** The total without the selection. */
    whole: wholes.get(event, () => sumOf(costs, Number)),
    overview,
    timeline: { ...activity, phases, phasesLeftOut },
    functions,
    /** The function that the address names. */
    chosen,
    /** The same, or the costliest if none is named. */
    subject: address.function ? chosen : greatest(functions, weight),
    matcher,
    /** By function: 1 if the search finds it. */
    matches: search && matcher ? searches.get(search, () => matcher.search(search)) : undefined,
  };
}

/** @param {Profile} profile @param {Scope} scope @param {number} event @param {Address} address */
async function answer({ runs, catalog }, scope, event, { thread, time, label, part, focus, ignore }) {
  /** @type {Selection} */
  const selection = { thread, time, label, part, focus, ignore };
  try {
    // The page knows times only to a tick, and the options that it shows must give the same figures.
    const tick = Math.max(...runs.map((run) => run.samples?.tick ?? 1));
    selection.time = time
      .map(parseTime)
      .map(([from, to]) => timeText([Math.floor(from / tick) * tick, Math.ceil(to / tick) * tick]));
    const figures = runs.map((run, isBase) =>
      run.figures(scope, event, selection).catch((error) => {
        throw isBase && error instanceof Refusal ? new Refusal(`In the old run: ${error.message}`) : error;
      }),
    );
    return { selection, figures: await Promise.all(figures), refusal: "" };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { selection, figures: runs.map(() => new PairFigures([], catalog.size)), refusal: error.message };
  }
}

/** @type {(view: View, id: number, more?: Partial<Address>) => void} */
export const choose = ({ catalog }, id, more = {}) => go({ function: catalog.labels[id], line: "", ...more });

/**
 * Why there is nothing to show of the function that the view is about, if there is not.
 * @type {(view: View) => string}
 */
export function absenceOf({ address, catalog, subject, now, old, scope, isNarrowed }) {
  if (subject === undefined)
    return address.function ? "This page has no function of that name." : "There is no cost.";
  if (now.has[subject] || old?.has[subject]) return "";
  if (catalog.owner(subject) === "cut") return "It stands for paths that were cut, and is no function.";
  if (scope === "all" && !catalog.isRecorded[subject])
    return "It is only in My code, where it stands for removed code.";
  if (scope === "mine" && catalog.isRecorded[subject] && catalog.owner(subject) !== "user") {
    return "It is not in My code, where its callers have its cost. All code shows it.";
  }
  return isNarrowed ? "It did not run in this selection." : "It is not in this scope.";
}

/** What to say in place of a picture. @param {View} view */
export const emptinessOf = ({ isNarrowed, unit }) =>
  isNarrowed ? "This selection has no cost." : `This profile has no cost in ${unit.name}.`;
