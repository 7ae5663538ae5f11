// The tabs, and drawing the page anew whenever its address changes.

import { hideTooltip } from "./boxes.js";
import { showCalls } from "./calls.js";
import { button, byId, rove } from "./dom.js";
import { sheetOf } from "./data.js";
import { treesOf } from "./paths.js";
import { showFlame } from "./flame.js";
import { showGraph } from "./graph.js";
import { setUpHeading, showHeading } from "./heading.js";
import { showMap } from "./map.js";
import { showSource } from "./source.js";
import { currentState, go } from "./state.js";
import { setUpTable, showTable } from "./table.js";
import { showTree } from "./tree.js";

const TABS = [
  { id: "flame", title: "Flame graph", show: showFlame },
  { id: "calls", title: "Calls", show: showCalls },
  { id: "graph", title: "Graph", show: showGraph },
  { id: "tree", title: "Tree", show: showTree },
  { id: "map", title: "Map", show: showMap },
  { id: "source", title: "Source", show: showSource },
];

/** @type {() => void} */
function showPage() {
  const state = currentState();
  const focused = document.activeElement;
  const region = focused?.closest("#panel, #table, #causes");
  const tab = TABS.find(({ id }) => id === state.address.tab) ?? TABS[0];
  for (const { id } of TABS) {
    byId(`tab-${id}`).ariaSelected = String(id === tab.id);
    byId(`tab-${id}`).tabIndex = id === tab.id ? 0 : -1;
  }
  hideTooltip();
  const panel = byId("panel");
  panel.setAttribute("aria-labelledby", `tab-${tab.id}`);
  panel.replaceChildren();
  showHeading(state);
  showTable(state);
  tab.show(state, panel);

  // What had the focus may have been drawn anew, and the keyboard must not lose its place.
  if (region && !focused?.isConnected) {
    const heirs = [...region.querySelectorAll(`[data-focus="${focused?.getAttribute("data-focus")}"]`)];
    const heir = heirs.find((it) => !it.matches(".above")) ?? region.querySelector('[tabindex="0"], button');
    /** @type {HTMLElement | null} */ (heir)?.focus({ preventScroll: true });
  }
}

for (const { id, title } of TABS) {
  byId("tabs").append(
    button({ id: `tab-${id}`, role: "tab", "aria-controls": "panel" }, [title], () => go({ tab: id })),
  );
}
rove(byId("tabs"), "button");
setUpHeading();
setUpTable();
addEventListener("popstate", showPage);
addEventListener("resize", showPage);
showPage();

// The other scope is one click away, so it is made ready once the page stands.
setTimeout(() => ["all", "mine"].forEach((scope) => treesOf(sheetOf(scope, 0, 0))), 50);
