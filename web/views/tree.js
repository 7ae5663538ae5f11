// The paths as rows that unfold.

import { obtain } from "../data/collections.js";
import { costliestStack } from "../data/weighed.js";
import { amend, go } from "../ui/address.js";
import { changeTest } from "../ui/changes.js";
import { attributesOf, costColumns, nameOf, twisty } from "../ui/columns.js";
import { byId, closest, element, styled } from "../ui/dom.js";
import { Grid } from "../ui/grid.js";
import { choose, emptinessOf } from "../ui/view.js";
import { pathsOf, showPathBar } from "./path-bar.js";

/** @import { Path } from "../data/paths.js" */
/** @import { Column } from "../ui/grid.js" */
/** @import { View } from "../ui/view.js" */
/**
 * @typedef {Map<string, Open>} Open The open children of a row, by their labels.
 * @typedef {{path: Path, isOpen: boolean, among: Open}} Row
 */

/** In pixels. */
const INDENT = 8;
const LEAST_FOR_NAMES = 220;

/** At first, the costliest path is open for as long as it has this share of the total. */
const WORTH_OPENING = 0.1;

/** @type {Grid<Row>} */
const grid = new Grid(byId("paths"));
const hasOtherFunction = changeTest();

/** @type {(items: string[]) => Open} */
function parsed(items) {
  /** @type {Open[]} */
  const levels = [new Map()];
  for (const item of items) {
    const [, depth, label] = /^(\d+):(.*)$/s.exec(item) ?? [];
    levels[Number(depth) - 1]?.set(label, (levels[Number(depth)] = new Map()));
  }
  return levels[0];
}

/**
 * Never empty, which would stand for the rows that are open at first.
 * @type {(open: Open) => string[]}
 */
function spelled(open) {
  const items = [];
  for (let pending = [{ depth: 0, label: "", open }], row; (row = pending.pop());) {
    items.push(`${row.depth}:${row.label}`);
    for (const [label, open] of row.open) pending.push({ depth: row.depth + 1, label, open });
  }
  return items;
}

/** @type {(open: Open, labels: string[]) => void} */
const openAlong = (open, labels) =>
  void labels.reduce((level, label) => obtain(level, label, () => new Map()), open);

/** @type {(root: Path) => string[]} */
function costliestPath(root) {
  let path = root;
  while (path.children[0]?.total >= WORTH_OPENING * root.total && path.children[0].total > 0)
    path = path.children[0];
  return path.address();
}

/** @type {(root: Path, open: Open, labels: string[]) => Row[]} */
function rowsOf(root, open, labels) {
  const rows = [];
  for (
    let pending = [{ path: root, isOpen: true, among: new Map([["", open]]) }], row;
    (row = pending.pop());
  ) {
    if (row.path !== root) rows.push(row);
    const among = row.among.get(labels[row.path.id] ?? "");
    for (const path of among ? [...row.path.children].reverse() : []) {
      pending.push({ path, isOpen: !!among?.has(labels[path.id]), among: /** @type {Open} */ (among) });
    }
  }
  return rows;
}

/** @type {(view: View) => void} */
export function showTree(view) {
  const {
    address,
    catalog: { labels },
    now,
    chosen,
  } = view;
  const [root, open, isUpward] = [pathsOf(view), parsed(address.tree), address.direction === "up"];
  if (address.tree.length === 0 && !isUpward) openAlong(open, costliestPath(root));
  let rows = rowsOf(root, open, labels);
  const isChosen = (/** @type {Row} */ row) => row.path.id === chosen;
  const isNewlyChosen = hasOtherFunction(chosen, isUpward) && chosen !== undefined;
  if (isNewlyChosen && !isUpward && !rows.some(isChosen)) {
    openAlong(
      open,
      costliestStack(now.trees, chosen)
        .slice(0, -1)
        .map((id) => labels[id]),
    );
    amend({ tree: spelled(open) });
    rows = rowsOf(root, open, labels);
  }
  /** @type {(row: Row) => void} */
  const toggle = ({ path, isOpen, among }) => {
    if (isOpen) among.delete(labels[path.id]);
    else among.set(labels[path.id], new Map());
    go({ tree: spelled(open) });
  };
  const expansion = (/** @type {Row} */ row) => (row.path.children.length > 0 ? row.isOpen : undefined);

  showPathBar(byId("tree-bar"), view, { direction: isUpward ? "up" : "down" });
  grid.show({
    rows,
    keyOf: (row) => row.path,
    title: isUpward ? "function, and below it its callers" : "function",
    columns: columnsOf(view, isUpward),
    leastForNames: 2 * LEAST_FOR_NAMES,
    name(row, room) {
      // Deep rows start again at the left, and say how deep they are.
      const [level, levels] = [
        row.path.depth - 1,
        Math.max(6, Math.floor((room - LEAST_FOR_NAMES) / INDENT)),
      ];
      return [
        styled(element("i"), { width: `${(level % levels) * INDENT}px` }),
        level >= levels && element("small", { class: "depth", title: "Its depth" }, [String(level + 1)]),
        twisty(expansion(row)),
        ...nameOf(view, row.path.id),
      ];
    },
    attributes: (row) => ({
      ...attributesOf(view, row.path.id),
      "aria-level": row.path.depth,
      "aria-expanded": expansion(row),
    }),
    empty: emptinessOf(view),
    activate(row, event) {
      const togglesToo = closest(event, ".twisty") || (event instanceof MouseEvent && event.detail === 2);
      if (togglesToo && expansion(row) !== undefined) return toggle(row);
      hasOtherFunction(row.path.id, isUpward);
      choose(view, row.path.id);
    },
    onKey(row, { key }, index) {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return false;
      if (expansion(row) === (key === "ArrowLeft")) toggle(row);
      else if (key === "ArrowRight" && expansion(row)) grid.rows.moveTo(index + 1);
      else if (key === "ArrowLeft" && row.path.depth > 1)
        grid.rows.moveTo(rows.findIndex((it) => it.path === row.path.parent));
      return true;
    },
  });
  if (isNewlyChosen) grid.rows.reveal(rows.findIndex(isChosen));
}

/** @type {(view: View, isUpward: boolean) => Column<Row>[]} */
function columnsOf(view, isUpward) {
  const isEstimate = view.now.hasShares;
  const valueOf = (/** @type {Row} */ { path }) => ({
    now: path.total,
    old: path.old,
    isEstimate: isEstimate && !(isUpward && path.depth === 1),
  });
  const total = costColumns(view, isUpward ? "self" : "total", valueOf);
  const own = costColumns(view, "self", (/** @type {Row} */ { path }) => ({
    now: path.own,
    isEstimate: isEstimate && path.own > 0,
  }));
  return [
    ...(view.old ? [total.change] : []),
    { ...total.cost, spare: 1 },
    total.share,
    ...(isUpward ? [] : [{ ...own.cost, spare: 2 }]),
  ];
}
