// Draws the page whenever its address changes, and takes the keys that work everywhere.

import { Store } from "./data/blocks.js";
import { OPTIONS } from "./data/options.js";
import { Profile } from "./data/profile.js";
import { currentAddress, go, onAddressChange } from "./ui/address.js";
import { onThemeChange } from "./ui/canvas.js";
import { byId, closest, fieldById, fill, isShortcut, keepingFocus } from "./ui/dom.js";
import { makeSplitter } from "./ui/splitter.js";
import { hideTooltip } from "./ui/tooltip.js";
import { viewOf } from "./ui/view.js";
import { showFunctions } from "./views/functions.js";
import { showHeading } from "./views/heading.js";
import { showHeap } from "./views/heap.js";
import { prepareLabels, showSelection } from "./views/selection.js";
import { showSubject } from "./views/subject.js";
import { prepareTabs } from "./views/tabs.js";
import { showTimeline } from "./views/timeline.js";

/** @import { Address } from "./ui/address.js" */

const opening = Profile.open(new Store(byId));
let latest = 0;

/** The milliseconds from the first picture until more is unpacked, which is before anyone has read it. */
const PAUSE = 100;

async function update() {
  const turn = ++latest;
  document.body.ariaBusy = "true";
  try {
    const view = await viewOf(await opening, currentAddress());
    const [showTab] = await Promise.all([prepareTabs(view), prepareLabels(view)]);
    if (turn !== latest) return;
    showFailure(view.refusal);
    keepingFocus(() => {
      hideTooltip();
      for (const show of [
        showHeading,
        showSelection,
        showSubject,
        showHeap,
        showTimeline,
        showFunctions,
        showTab,
      ])
        show(view);
    });
  } catch (error) {
    showFailure(`The page cannot be shown: ${error instanceof Error ? error.message : error}`);
    throw error;
  } finally {
    if (turn === latest) document.body.ariaBusy = "false";
  }
}

/** @param {string} message */
function showFailure(message) {
  fill(byId("failure"), [message]).hidden = !message;
  byId("panes").hidden = !!message;
}

/**
 * The one thing that Escape takes back.
 * @type {(address: Address, isSearching: boolean) => Partial<Address>}
 */
function undoing(address, isSearching) {
  const option = [...OPTIONS].reverse().find((option) => address[option].length > 0);
  if (isSearching && address.search) return { search: "" };
  if (address.zoom.length > 0 && ["flame", "map"].includes(address.tab)) return { zoom: [] };
  if (address.search) return { search: "" };
  if (address.function) return { function: "", line: "" };
  if (address.window) return { window: "" };
  return option ? { [option]: address[option].slice(0, -1) } : {};
}

function startSearch() {
  byId("search").focus();
  fieldById("search").select();
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || isShortcut(event)) return;
  if (event.key === "Escape") go(undoing(currentAddress(), event.target === byId("search")));
  else if (event.key === "/" && !closest(event, "input")) startSearch();
  else return;
  event.preventDefault();
});
makeSplitter(byId("below-timeline"), "height");
makeSplitter(byId("between-panes"), "width");
onAddressChange(update);
onThemeChange(update);
update().then(() => setTimeout(async () => (await opening).prepare(), PAUSE));
