// The heading with its controls, the causes of a change, and the notes at the foot.

import { index } from "./data.js";
import { button, byId, element } from "./dom.js";
import { costText, measured } from "./figures.js";
import { go, select } from "./state.js";

/** @import { Sheet } from "./data.js" */
/** @import { State } from "./state.js" */

const FIELDS = /** @type {const} */ (["search", "event", "part", "group"]);

/** @type {(id: string) => HTMLInputElement} */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {() => void} */
export function setUpHeading() {
  byId("program").textContent = index.program;
  for (const [id, texts] of Object.entries({ event: index.events, part: index.parts })) {
    field(id).append(...texts.map((text, value) => element("option", { value }, [text])));
    field(id).hidden = texts.length < 2;
  }
  for (const id of FIELDS) field(id).addEventListener("input", () => go({ [id]: field(id).value }));
  for (const scope of ["mine", "all"])
    byId(`scope-${scope}`).addEventListener("click", () => go({ scope, zoom: "" }));
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== field("search")) {
      event.preventDefault();
      field("search").select();
    } else if (event.key === "Escape") {
      go({ zoom: "" });
    }
  });
}

/** @type {(state: State) => void} */
export function showHeading({ address, sheet }) {
  for (const id of FIELDS) {
    if (field(id).value !== address[id]) field(id).value = address[id];
  }
  for (const scope of ["mine", "all"]) byId(`scope-${scope}`).ariaPressed = String(address.scope === scope);
  const total = sheet.comparison?.totals ?? costText(sheet, measured(sheet.total));
  const isBare = sheet.unit[0] === "count" && !sheet.comparison;
  const charged = address.scope === "mine" && "libraries count for the code that calls them";
  const pieces = [isBare ? `${total} ${sheet.quantity}` : total, !isBare && sheet.quantity];
  byId("total").textContent = [...pieces, ...sheet.extent, charged].filter(Boolean).join(" · ");
  byId("notes").textContent = [estimateNote(sheet), ...sheet.notes, ...index.notes]
    .filter(Boolean)
    .join(" · ");
  // No cost is longer than the total, and times and sizes have three digits and a unit.
  const longest = sheet.unit[0] === "count" ? costText(sheet, measured(sheet.total)).length : 8;
  document.body.style.setProperty("--figure", `${Math.max(longest, 5) * 7.5 + 8}px`);
  showCauses(sheet);
}

/** @type {(sheet: Sheet) => string | false} */
function estimateNote({ hasShares, functions, edges }) {
  if (hasShares)
    return "~ marks an estimate: the profile has no whole stacks, so the cost of a path is a share";
  const isMarked = functions.some((row) => row[4] & 3) || edges.some((edge) => edge[2][2] & 3);
  return isMarked && "~ marks an estimate: the profiler did not measure this, so it is a share";
}

/** @type {(sheet: Sheet) => void} */
function showCauses({ comparison }) {
  byId("causes").hidden = !comparison || comparison.causes.length + comparison.remarks.length === 0;
  if (!comparison) return;
  const items = comparison.causes.map(([id, text, isWorse]) =>
    element("li", {}, [
      button({ class: `link ${isWorse ? "worse" : "better"}`, "data-focus": id }, [text], () => select(id)),
    ]),
  );
  byId("causes").replaceChildren(
    element("ol", {}, items),
    element("p", { class: "quiet" }, [comparison.remarks.join(" ")]),
  );
}
