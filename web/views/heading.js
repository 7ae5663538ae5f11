// What stands above and below the panes: the title, the total, search, event, scope, causes and notes.

import { changeText, costText, fixed, shareText } from "../data/format.js";
import { go } from "../ui/address.js";
import { button, byId, element, fieldById, fill, option, switcher } from "../ui/dom.js";
import { openSentence } from "../ui/sentence.js";

/** @import { View } from "../ui/view.js" */

const [search, events] = [fieldById("search"), fieldById("event")];

search.addEventListener("input", () => go({ search: search.value }, search.value && "search"));
events.addEventListener("change", () => go({ event: events.value }));

/** @type {(view: View) => void} */
export function showHeading(view) {
  const { profile, address, unit, scope, overview } = view;
  const { title, runs, events: all, notes } = profile.index;
  fill(byId("title"), [title]).title = title;
  const pieces = [runs.length > 1 && `${runs[1]} → ${runs[0]}`, ...unit.extent].filter(Boolean).join(" · ");
  fill(byId("extent"), [pieces]).title = pieces;
  fill(byId("total"), [view.refusal ? "" : totalText(view)]);
  if (search.value !== address.search) search.value = address.search;
  if (!events.children.length)
    fill(
      events,
      all.map(({ name, description }) => option(name, description ? `${name}: ${description}` : name)),
    );
  Object.assign(events, { value: unit.name, hidden: all.length < 2 });
  const scopes = [
    ["mine", "My code"],
    ["all", "All code"],
  ];
  fill(byId("scope"), [switcher("Whose code", scopes, scope, (scope) => go({ scope, zoom: [], tree: [] }))]);
  showCauses(view);
  const foot = [...overview.notes, ...notes];
  fill(
    byId("notes"),
    foot.map((note) => element("p", {}, [note])),
  ).hidden = foot.length === 0;
}

/** @type {(view: View) => string} */
function totalText({ unit, now, old, whole, isNarrowed }) {
  const total = costText(unit, now.total, now.isTotalEstimate);
  const noun = ["count", "fraction"].includes(unit.unit)
    ? ` ${unit.quantity}`
    : unit.quantity && ` (${unit.quantity})`;
  if (!old)
    return total + noun + (isNarrowed ? `: ${shareText(now.total, whole)} of ${costText(unit, whole)}` : "");
  const percent = now.total === old.total ? 0 : (100 * (now.total - old.total)) / old.total;
  const growth = Number.isFinite(percent)
    ? `, ${percent < 0 ? "-" : "+"}${fixed(Math.abs(percent), 1)}%`
    : "";
  const change = changeText(unit, now.total, old.total) + growth;
  return `${costText(unit, old.total, old.isTotalEstimate)} → ${total}${noun} (${change})`;
}

/** @type {(view: View) => void} */
function showCauses(view) {
  const { causes, remarks } = view.overview;
  const items = causes.map((cause, at) =>
    button(
      { class: `link ${cause.isWorse ? "worse" : "better"}`, "data-key": `cause ${at}` },
      [cause.text],
      () => openSentence(view, cause),
    ),
  );
  const caption = view.isNarrowed ? "Causes in the whole runs, not in this selection" : "Causes";
  fill(byId("causes"), [
    element("h2", {}, [caption, element("span", { class: "quiet" }, [remarks.join(" ")])]),
    ...items,
  ]).hidden = items.length + remarks.length === 0;
}
