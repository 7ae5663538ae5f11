// The call tree, which unfolds.

import { classes, element, emptiness, rove } from "./dom.js";
import { changeCell, costCell, tableHead } from "./figures.js";
import { addressOf, ancestry, follow, treesOf } from "./paths.js";
import { go } from "./state.js";

/** @import { Path } from "./paths.js" */
/** @import { State } from "./state.js" */

const MOST_CHILDREN = 100;

/** Levels take less room once there would be none left for names. */
const WIDEST_INDENT = 14;

/** @type {WeakSet<Path>} */
const unfolded = new WeakSet();

/** @type {Path | undefined} */
let revealed;

/** @type {(state: State, panel: HTMLElement) => void} */
export function showTree(state, panel) {
  const { sheet, selected, address } = state;
  const { all, down } = treesOf(sheet);
  if (all.length === 1) return panel.append(emptiness("There is no cost to list."));
  const zoomed = follow(down, address.zoom);
  const ofSelected = all
    .filter((path) => path.name && path.name === selected?.name)
    .sort((a, b) => b.total - a.total);
  const chosen = ofSelected.includes(zoomed) ? zoomed : ofSelected[0];
  const target = chosen ?? heaviest(down);
  if (target !== revealed)
    ancestry(target)
      .slice(0, chosen ? -1 : undefined)
      .forEach((path) => unfolded.add(path));
  revealed = target;

  const head = tableHead([
    ["name", "function"],
    ["cost", "total"],
    ["cost", "self"],
    !!sheet.comparison && ["change", "change"],
  ]);
  const body = element("tbody");
  const table = element("table", { class: "figures tree", role: "treegrid", "aria-label": "Call tree" }, [
    head,
    body,
  ]);
  panel.append(element("div", { class: "scroller" }, [table]));

  /** @type {(focused?: Path) => void} */
  const fill = (focused) => {
    const paths = visible(down, chosen);
    const indent = Math.min(
      WIDEST_INDENT,
      (0.4 * panel.clientWidth) / Math.max(...paths.map((it) => it.depth)),
    );
    const rows = paths.map(({ path, depth }) =>
      treeRow(state, path, depth, indent, path === chosen, () => fill(path)),
    );
    body.replaceChildren(...rows);
    const row = rows[paths.findIndex(({ path }) => path === focused)];
    row?.setAttribute("tabindex", "0");
    row?.focus();
  };
  fill();
  rove(table, "tbody tr");
  body.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "center" });
}

/**
 * The end of the costliest way, as far as it holds a fifth of all.
 * @type {(top: Path) => Path}
 */
function heaviest(top) {
  let path = top;
  while (path.children()[0]?.total > top.total / 5) path = path.children()[0];
  return path;
}

/** @type {(top: Path, chosen?: Path) => {path: Path, depth: number}[]} */
function visible(top, chosen) {
  const way = new Set(chosen ? ancestry(chosen) : []);
  const rows = [];
  const pending = [{ path: top, depth: 0 }];
  for (let row = pending.pop(); row; row = pending.pop()) {
    if (row.path.name) rows.push(row);
    const { path, depth } = row;
    const children = unfolded.has(path)
      ? path.children().filter((child, at) => at < MOST_CHILDREN || way.has(child))
      : [];
    pending.push(...children.reverse().map((child) => ({ path: child, depth: depth + 1 })));
  }
  return rows;
}

/** @type {(state: State, path: Path, depth: number, indent: number, isChosen: boolean, refill: () => void) => HTMLElement} */
function treeRow({ sheet }, path, depth, indent, isChosen, refill) {
  const isOpen = path.children().length > 0 ? unfolded.has(path) : undefined;
  const twisty = element("span", { class: "twisty", "aria-hidden": true }, [
    isOpen === undefined ? "" : isOpen ? "▾" : "▸",
  ]);
  twisty.style.marginLeft = `${(depth - 1) * indent}px`;
  /** @type {(value: number) => import("./data.js").Amount} */
  const amount = (value) => ({ value, isEstimate: sheet.hasShares });
  const attributes = {
    class: classes(path.name?.owner),
    tabindex: -1,
    "aria-level": depth,
    "aria-expanded": isOpen,
    "aria-selected": isChosen,
  };
  const row = element("tr", { ...attributes, "data-focus": isChosen ? "chosen" : undefined }, [
    element("td", { class: "name", title: path.name?.fullName }, [
      twisty,
      element("span", { class: "dot" }, [path.name?.label]),
    ]),
    costCell(sheet, amount(path.total)),
    costCell(sheet, amount(path.own)),
    !!sheet.comparison && changeCell(sheet, amount(path.growth)),
  ]);
  /** @type {(event: Event) => void} */
  const toggle = (event) => {
    event.preventDefault();
    event.stopPropagation();
    unfolded[isOpen ? "delete" : "add"](path);
    refill();
  };
  twisty.addEventListener("click", toggle);
  row.addEventListener("keydown", (event) => {
    if (isOpen !== undefined && event.key === (isOpen ? "ArrowLeft" : "ArrowRight")) toggle(event);
  });
  row.addEventListener("click", () => {
    unfolded.add(path);
    row.setAttribute("data-focus", "chosen");
    if (isChosen) refill();
    else go({ selected: String(path.name?.id), zoom: addressOf(path), direction: "down" });
  });
  return row;
}
