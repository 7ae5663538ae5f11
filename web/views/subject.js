// The function that the tabs are about, with its figures, and the buttons that focus on it or ignore it.

import { COST_IS_ESTIMATE, COUNT_IS_ESTIMATE, OWN_IS_ESTIMATE } from "../data/figures.js";
import { COUNT, callsText, changeText, costAndShareText } from "../data/format.js";
import { go } from "../ui/address.js";
import { nameOf } from "../ui/columns.js";
import { byId, element, fill } from "../ui/dom.js";
import { absenceOf } from "../ui/view.js";

/** @import { View } from "../ui/view.js" */

/** @type {View} */
let shown;

for (const option of /** @type {const} */ (["focus", "ignore"])) {
  byId(option).addEventListener("click", async () => {
    const { profile, subject, selection } = shown;
    if (subject === undefined || obstacle(shown)) return;
    const pattern = (await profile.matcher()).patternFor(subject);
    // Several patterns to focus on are alternatives, so a second would widen the selection.
    const others = option === "focus" ? [] : selection.ignore.filter((other) => other !== pattern);
    go({ [option]: [...others, pattern], zoom: [] });
  });
}

/** @type {(view: View) => string} */
function obstacle({ profile, catalog, subject }) {
  if (profile.runs.some((run) => !run.samples)) {
    return "This profile has no stacks. callgrind2html --focus and --ignore estimate such a selection.";
  }
  return subject !== undefined && catalog.isRecorded[subject] ? "" : "This is no function of the recording.";
}

/** @type {(view: View) => void} */
export function showSubject(view) {
  const { catalog, subject, address } = (shown = view);
  const title =
    subject === undefined ? "" : `${catalog.fullName(subject).slice(0, 2000)}\n${catalog.place(subject)}`;
  const remark =
    subject === undefined
      ? ""
      : address.function
        ? catalog.place(subject)
        : view.old
          ? "changed most"
          : "has most self cost";
  fill(byId("subject-name"), subject === undefined ? [address.function] : nameOf(view, subject)).title =
    title;
  fill(byId("subject-place"), [remark]).title = remark;
  const absence = absenceOf(view);
  const figures = absence || subject === undefined ? [absence] : figuresOf(view, subject);
  fill(
    byId("subject-figures"),
    figures.map((text) => element("span", {}, [text])),
  ).title = figures.join("\n");
  const titles = {
    focus: "Keep only the cost that arose while it ran",
    ignore: "Leave out the cost that arose while it ran",
  };
  for (const [option, title] of Object.entries(titles)) {
    Object.assign(byId(option), { ariaDisabled: String(!!obstacle(view)), title: obstacle(view) || title });
  }
}

/** @type {(view: View, id: number) => string[]} */
function figuresOf({ unit, now, old }, id) {
  /** @type {(column: "own" | "inclusive" | "calls", flag: number) => string} */
  const change = (column, flag) => {
    if (!old || now[column][id] === old[column][id] || (column === "calls" && !old.countsCalls)) return "";
    const isEstimate = (now.flags[id] | old.flags[id]) & flag;
    return `, ${changeText(column === "calls" ? COUNT : unit, now[column][id], old[column][id], isEstimate)}`;
  };
  /** @type {(column: "own" | "inclusive", flag: number) => string} */
  const cost = (column, flag) =>
    costAndShareText(unit, now[column][id], now.total, now.flags[id] & flag) + change(column, flag);
  const calls = now.countsCalls && callsText(now.calls[id], now.flags[id]);
  const costs = [`self ${cost("own", OWN_IS_ESTIMATE)}`, `total ${cost("inclusive", COST_IS_ESTIMATE)}`];
  return calls ? [...costs, `calls ${calls}${change("calls", COUNT_IS_ESTIMATE)}`] : costs;
}
