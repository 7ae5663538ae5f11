// What the flame graph, the tree and the map share: their direction, the way back, and what a search finds.

import { greatest, sumOf } from "../data/collections.js";
import { costAndShareText } from "../data/format.js";
import { rootOf } from "../data/paths.js";
import { costliestStack } from "../data/weighed.js";
import { go } from "../ui/address.js";
import { lastValue } from "../ui/changes.js";
import { button, element, fill, shortened, switcher } from "../ui/dom.js";
import { choose } from "../ui/view.js";

/** @import { Branch } from "../data/paths.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { View } from "../ui/view.js" */

const MOST_CRUMBS = 3;

const matchedCost = lastValue();

/** @type {(view: View) => import("../data/paths.js").Path} */
export const pathsOf = ({ now, old, address, catalog }) =>
  rootOf(now, old, address.direction === "up", catalog.labels);

/**
 * Selects the function of a branch, and zooms in on it.
 * @type {(view: View, branch: Branch, direction: string) => void}
 */
export function zoomTo(view, branch, direction) {
  const change = { zoom: branch.address(), direction };
  if (branch.id >= 0) choose(view, branch.id, change);
  else go(change);
}

/** @type {(labels: string[]) => Child[]} */
function crumbs(labels) {
  const crumb = (/** @type {number} */ depth, /** @type {string} */ text) =>
    button({ class: "link", title: text, "data-key": `crumb ${depth}` }, [shortened(text)], () =>
      go({ zoom: labels.slice(0, depth) }),
    );
  const first = Math.max(0, labels.length - MOST_CRUMBS);
  const rest = labels.slice(first).flatMap((label, at) => ["›", crumb(first + at + 1, label)]);
  return labels.length ? [crumb(0, "All"), ...(first > 0 ? ["›", crumb(first, "…")] : []), ...rest] : [];
}

/**
 * @param {HTMLElement} bar @param {View} view
 * @param {{direction: string, offersTime?: boolean, zoom?: string[], remark?: string}} options
 */
export function showPathBar(bar, view, { direction, offersTime, zoom = [], remark }) {
  const { now, unit, matches } = view;
  const directions = [
    ["down", "Top-down"],
    ["up", "Bottom-up"],
    ...(offersTime ? [["time", "By time"]] : []),
  ];
  const matched =
    matches && matchedCost([now, matches], () => sumOf(now.trees, (tree) => tree.costHolding(matches)));
  const shares = now.hasShares && "Paths are estimated: the profile lacks whole, exact stacks";
  const notes = [remark, shares].filter(Boolean).join(" · ");
  fill(bar, [
    switcher("Direction", directions, direction, (direction) => go({ direction, zoom: [], tree: [] })),
    matched !== undefined &&
      button(
        { class: "link found", title: "Go to the costliest match", "data-key": "matched" },
        [`Matched: ${costAndShareText(unit, matched, now.total, now.hasShares && matched > 0)}`],
        () => goToMatch(view, direction),
      ),
    element("nav", { class: "crumbs", "aria-label": "Zoom" }, crumbs(zoom)),
    element("span", { class: "quiet note", title: notes }, [notes]),
  ]);
}

/** @type {(view: View, direction: string) => void} */
function goToMatch(view, direction) {
  const { functions, matches, now, catalog } = view;
  const id = greatest(
    functions.filter((id) => matches?.[id]),
    (id) => (direction === "up" ? now.own : now.inclusive)[id],
  );
  if (id === undefined) return;
  const stack = direction === "up" ? [id] : costliestStack(now.trees, id);
  choose(view, id, {
    direction: direction === "up" ? "up" : "down",
    zoom: stack.map((id) => catalog.labels[id]),
  });
}
