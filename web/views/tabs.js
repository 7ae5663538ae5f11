// The tabs, of which only the open one is worked out and drawn.

import { go } from "../ui/address.js";
import { byId, isShortcut } from "../ui/dom.js";
import { prepareCalls } from "./calls.js";
import { prepareFlame } from "./flame.js";
import { showGraph } from "./graph.js";
import { showMap } from "./map.js";
import { showSource } from "./source.js";
import { showTree } from "./tree.js";

/** @import { View } from "../ui/view.js" */
/** @typedef {(view: View) => Promise<() => void>} Tab Fetches what it needs, and gives what draws it. */

/** @type {(show: (view: View) => void) => Tab} */
const ready = (show) => async (view) => () => show(view);

/** @type {Record<string, Tab>} */
const TABS = {
  flame: prepareFlame,
  calls: prepareCalls,
  graph: ready(showGraph),
  tree: ready(showTree),
  map: ready(showMap),
  source: ready(showSource),
};
const NAMES = Object.keys(TABS);

NAMES.forEach((tab, at) => {
  byId(`tab-${tab}`).addEventListener("click", () => go({ tab }));
  byId(`tab-${tab}`).addEventListener("keydown", (event) => {
    const place = { ArrowLeft: at - 1, ArrowRight: (at + 1) % NAMES.length, Home: 0, End: -1 }[event.key];
    const next = place === undefined || isShortcut(event) ? undefined : NAMES.at(place);
    if (!next) return;
    event.preventDefault();
    byId(`tab-${next}`).focus();
    go({ tab: next });
  });
});

/** @type {Tab} */
export async function prepareTabs(view) {
  const open = NAMES.includes(view.address.tab) ? view.address.tab : NAMES[0];
  const show = await TABS[open](view);
  return () => {
    for (const tab of NAMES) {
      Object.assign(byId(`tab-${tab}`), {
        ariaSelected: String(tab === open),
        tabIndex: tab === open ? 0 : -1,
      });
      byId(`panel-${tab}`).hidden = tab !== open;
    }
    show();
  };
}
