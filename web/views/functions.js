// The table of functions, perhaps in groups.

import { GROUPINGS } from "../data/catalog.js";
import { COST_IS_ESTIMATE, COUNT_IS_ESTIMATE, OWN_IS_ESTIMATE } from "../data/figures.js";
import { callsText, counted, separated } from "../data/format.js";
import { inGroups, sorted, statusOf } from "../data/listing.js";
import { amend, go, toggled } from "../ui/address.js";
import { changeTest, lastValue } from "../ui/changes.js";
import { attributesOf, callColumns, costColumns, nameOf, twisty } from "../ui/columns.js";
import { byId, element, fieldById, fill, option, shortened } from "../ui/dom.js";
import { Grid } from "../ui/grid.js";
import { choose, emptinessOf } from "../ui/view.js";

/** @import { Group, Order } from "../data/listing.js" */
/** @import { Value } from "../ui/columns.js" */
/** @import { Column } from "../ui/grid.js" */
/** @import { View } from "../ui/view.js" */
/** @typedef {Group | number} Row */

/** @type {Order[]} */
const ORDERS = ["name", "self", "total", "calls", "self-change", "total-change", "calls-change"];

/** @type {Grid<Row>} */
const grid = new Grid(byId("functions"));
const [groupField, onlyField] = [fieldById("group"), fieldById("only")];
const [inOrder, hasOtherFunction, hasOtherList] = [lastValue(), changeTest(), changeTest()];

groupField.addEventListener("change", () => go({ group: groupField.value, open: [] }));
byId("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  grid.rows.moveTo(0);
  event.preventDefault();
});
onlyField.addEventListener("change", () => go({ only: onlyField.value }));

/** @type {(view: View) => void} */
export function showFunctions(view) {
  const { address, catalog, now, old, matches, chosen, functions } = view;
  const order = ORDERS.find((it) => it === address.sort) ?? (old ? "self-change" : "self");
  const [isReversed, only, by] = [
    !!address.reversed,
    old ? address.only : "",
    GROUPINGS.find((it) => it === address.group),
  ];
  const ids = inOrder([now, old, matches, only, order, isReversed], () => {
    const listed = functions.filter(
      (id) => (!matches || matches[id]) && (!only || statusOf(view, id) === only),
    );
    return sorted(view, listed, order, isReversed);
  });
  const isNewlyChosen = hasOtherFunction(chosen) && chosen !== undefined && ids.includes(chosen);
  let { open } = address;
  if (by && isNewlyChosen && !matches && !open.includes(catalog.group(by, chosen))) {
    amend({ open: (open = [...open, catalog.group(by, chosen)]) });
  }
  const isOpen = (/** @type {string} */ name) => !!matches || open.includes(name);
  const toggle = (/** @type {Group} */ { name }) => matches || go({ open: toggled(open, name) });
  const rows = by ? inGroups(view, ids, by, { order, isReversed, isOpen }) : ids;

  grid.show({
    rows,
    keyOf: (row) => (typeof row === "number" ? row : row.name),
    title: "function",
    columns: columnsOf(view, order),
    name: (row) =>
      typeof row === "number"
        ? [by && twisty(undefined), ...nameOf(view, row)]
        : [
            twisty(row.isOpen),
            shortened(row.name),
            element("small", { class: "quiet" }, [separated(row.members.length)]),
          ],
    attributes: (row) =>
      typeof row === "number"
        ? { ...attributesOf(view, row), class: undefined, "aria-level": by && 2 }
        : { class: "group", title: row.name, "aria-expanded": row.isOpen, "aria-level": 1 },
    empty: whyEmpty(view, only),
    sorting: {
      order,
      isAscending: (order === "name") !== isReversed,
      by: (sort) => go({ sort, reversed: sort === order && !isReversed ? "yes" : "" }),
    },
    activate: (row) => (typeof row === "number" ? choose(view, row) : toggle(row)),
    onKey(row, { key }, index) {
      if (!by || (key !== "ArrowLeft" && key !== "ArrowRight")) return false;
      if (typeof row !== "number" && row.isOpen === (key === "ArrowLeft")) toggle(row);
      else if (typeof row !== "number" && row.isOpen) grid.rows.moveTo(index + 1);
      else if (typeof row === "number" && key === "ArrowLeft") {
        grid.rows.moveTo(
          rows.findIndex((it) => typeof it !== "number" && it.name === catalog.group(by, row)),
        );
      }
      return true;
    },
  });
  if (hasOtherList(address.search, only, order, isReversed, by)) grid.rows.rewind();
  if (isNewlyChosen) grid.rows.reveal(rows.indexOf(chosen));

  const all = counted(functions.length, "function");
  fill(byId("count"), [ids.length < functions.length ? `${separated(ids.length)} of ${all}` : all]);
  groupField.value = by ?? "";
  const count = (/** @type {string} */ status) =>
    separated(functions.filter((id) => statusOf(view, id) === status).length);
  if (old)
    fill(onlyField, [
      option("", "All"),
      ...["new", "gone"].map((it) => option(it, `Only ${it} (${count(it)})`)),
    ]);
  Object.assign(onlyField, { value: only, hidden: !old });
}

/** @type {(view: View, order: Order) => Column<Row>[]} */
function columnsOf(view, order) {
  const { now, old } = view;
  /** @type {(column: "own" | "inclusive" | "calls", flag: number) => (row: Row) => Value} */
  const valueOf = (column, flag) => (row) => {
    if (typeof row === "number") {
      return {
        now: now[column][row],
        old: old?.[column][row],
        isEstimate: now.flags[row] & flag,
        wasEstimate: old && old.flags[row] & flag,
      };
    }
    const isEstimate = row.members.reduce((flags, id) => flags | (now.flags[id] & flag), 0);
    return column === "own" ? { now: row.own, old: row.oldOwn, isEstimate } : undefined;
  };
  const own = costColumns(view, "self", valueOf("own", OWN_IS_ESTIMATE));
  const total = costColumns(view, "total", valueOf("inclusive", COST_IS_ESTIMATE));
  const mostCalls = Math.max(...[now, old].map((it) => it?.calls.reduce((a, b) => Math.max(a, b), 0) ?? 0));
  const [calls, callsChange] = callColumns(view, mostCalls, valueOf("calls", COUNT_IS_ESTIMATE), (row) =>
    typeof row === "number" ? callsText(now.calls[row], now.flags[row]) : "",
  );
  /** Each with its order, and with how soon it goes. @type {[Column<Row> | undefined, Order, number][]} */
  const columns = old
    ? [
        [own.change, "self-change", 1],
        [total.change, "total-change", 2],
        [callsChange, "calls-change", 4],
        [own.cost, "self", 5],
        [own.share, "self", 3],
        [total.cost, "total", 7],
        [total.share, "total", 6],
        [calls, "calls", 8],
      ]
    : [
        [own.cost, "self", 2],
        [own.share, "self", 0],
        [total.cost, "total", 4],
        [total.share, "total", 1],
        [calls, "calls", 3],
      ];
  const hasTotals = now.hasCalls || old?.hasCalls;
  const least = Math.min(...columns.filter((it) => it[1] === order).map((it) => it[2]));
  // What the table is sorted by always stays.
  return columns.flatMap(([column, by, spare]) =>
    column && (hasTotals || !by.startsWith("total"))
      ? [{ ...column, order: by, spare: by === order && spare === least ? 0 : spare }]
      : [],
  );
}

/** @type {(view: View, only: string) => string} */
function whyEmpty(view, only) {
  const { matches, catalog, address, functions, scope, isNarrowed } = view;
  if (!matches) return only ? `No function is ${only}.` : emptinessOf(view);
  const found = [...matches.keys()].filter((id) => matches[id]);
  const [search, elsewhere] = [`“${address.search.trim()}”`, counted(found.length, "function")];
  if (found.length === 0) {
    return `No function, file, object or package matches ${search}. In a pattern, * stands for any text and ? for one character; nothing else is special.`;
  }
  if (functions.some((id) => matches[id])) return `${search} matches ${elsewhere}, but none is ${only}.`;
  const isOthers = scope === "mine" && found.every((id) => catalog.owner(id) !== "user");
  const where = isOthers ? "only in All code" : isNarrowed ? "none in this selection" : "only in My code";
  return `${search} matches ${elsewhere}, but ${where}.`;
}
