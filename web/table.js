// The table of functions, which can be sorted, searched and grouped.

import { button, byId, classes, element, grouped, rove } from "./dom.js";
import { callsText, changeCell, costCell, measured, separated } from "./figures.js";
import { go, select } from "./state.js";

/** @import { Amount, Grouping, Row, Sheet } from "./data.js" */
/** @import { State } from "./state.js" */
/** @typedef {{row: Row, isMember?: boolean} | {group: string, rows: Row[]}} Entry */

/** More rows are made as the table is scrolled. */
const ROWS_AT_ONCE = 60;

/** @type {(row: Row) => Amount} */
const changeOf = (row) => measured(row.own - (row.old?.own ?? 0));

/** @type {Record<string, (row: Row) => number>} */
const SORT_KEYS = {
  self: (row) => row.own,
  total: (row) => row.total.value,
  calls: (row) => row.calls.value,
  change: (row) => Math.abs(changeOf(row).value),
  function: () => 0,
};

const listing = { key: "", open: new Set(), addRows: () => {} };

/** @type {() => void} */
export function setUpTable() {
  const list = byId("list");
  list.addEventListener("scroll", () => {
    if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) listing.addRows();
  });
  rove(byId("table"), "tbody tr");
}

/** @type {(state: State) => void} */
export function showTable(state) {
  const { scope, event, part, search, sort, group } = state.address;
  const key = JSON.stringify([scope, event, part, search, sort, group]);
  const { selected } = state;
  const isHidden = () => !byId("table").querySelector(`[data-focus="${selected?.name.id}"]`);
  if (selected && isGrouping(group) && isHidden()) listing.open.add(selected.name[group]);
  if (key !== listing.key) byId("list").scrollTop = 0;
  if (key !== listing.key || (selected && isHidden())) fillTable(state);
  listing.key = key;

  const rows = [...byId("table").querySelectorAll("tbody tr")];
  const chosen = rows.find((row) => row.getAttribute("data-focus") === String(selected?.name.id));
  for (const row of rows) {
    row.ariaSelected = String(row === chosen);
    row.setAttribute("tabindex", row === (chosen ?? rows[0]) ? "0" : "-1");
  }
  chosen?.scrollIntoView({ block: "nearest" });
}

/** @type {(text: string) => text is Grouping} */
const isGrouping = (text) => ["package", "object", "file", "class"].includes(text);

/** @type {(state: State) => string} */
const sortOf = ({ address, sheet }) =>
  Object.hasOwn(SORT_KEYS, address.sort) ? address.sort : sheet.comparison ? "change" : "self";

/** @type {(state: State) => Entry[]} */
function entriesOf(state) {
  const { address, sheet, matches } = state;
  const rows = [...sheet.rows.values()].filter((row) => !address.search.trim() || matches(row.name));
  const keyOf = SORT_KEYS[sortOf(state)];
  const tieOf = sortOf(state) === "function" ? keyOf : SORT_KEYS.self;
  rows.sort((a, b) => keyOf(b) - keyOf(a) || tieOf(b) - tieOf(a) || (a.name.label < b.name.label ? -1 : 1));
  const count = separated(sheet.rows.size);
  byId("count").textContent =
    `${rows.length < sheet.rows.size ? `${separated(rows.length)} of ` : ""}${count} function${count === "1" ? "" : "s"}`;
  const { group: by } = address;
  if (!isGrouping(by)) return rows.map((row) => ({ row }));

  /** @type {(members: Row[]) => number} */
  const weight = (members) =>
    Math.abs(members.reduce((sum, row) => sum + (sheet.comparison ? changeOf(row).value : row.own), 0));
  const groups = [...grouped(rows, (row) => row.name[by])].sort((a, b) =>
    sortOf(state) === "function" ? a[0].localeCompare(b[0]) : weight(b[1]) - weight(a[1]),
  );
  return groups.flatMap(([group, members]) => [
    { group, rows: members },
    ...(listing.open.has(group) ? members.map((row) => ({ row, isMember: true })) : []),
  ]);
}

/** @type {(state: State) => void} */
function fillTable(state) {
  const { sheet, selected } = state;
  const entries = entriesOf(state);
  const body = element("tbody");
  let made = 0;
  listing.addRows = () => {
    const more = entries.slice(made, (made += ROWS_AT_ONCE));
    body.append(
      ...more.map((it) =>
        "row" in it ? functionRow(sheet, it.row, it.isMember) : groupRow(state, it.group, it.rows),
      ),
    );
  };
  // A selected function from far down is put first, since making all rows above it would take long.
  const place = entries.findIndex((entry) => "row" in entry && entry.row === selected);
  if (place >= 4 * ROWS_AT_ONCE) entries.unshift(...entries.splice(place, 1));
  const wanted = Math.max(place < 4 * ROWS_AT_ONCE ? place : 0, byId("list").scrollTop / 24);
  do listing.addRows();
  while (made < wanted + ROWS_AT_ONCE / 2);
  byId("table").classList.toggle("compared", !!sheet.comparison);
  byId("table").replaceChildren(element("thead", {}, [element("tr", {}, headings(state))]), body);
}

/** @type {(state: State) => HTMLElement[]} */
function headings(state) {
  const columns = [
    ["name", "function"],
    ["cost", "self"],
    ["cost", "total"],
  ];
  if (state.sheet.comparison) columns.push(["change", "change"]);
  if (state.sheet.countsCalls) columns.push(["count", "calls"]);
  return columns.map(([kind, sort]) => {
    const order = sort === "function" ? "ascending" : "descending";
    const attributes = { class: kind, scope: "col", "aria-sort": sort === sortOf(state) ? order : undefined };
    const title = sort === "change" ? "The change of the self cost" : undefined;
    return element("th", attributes, [
      button({ class: "link", title, "data-focus": sort }, [sort], () => go({ sort })),
    ]);
  });
}

/** @type {(sheet: Sheet, row: Row, isMember?: boolean) => HTMLElement} */
function functionRow(sheet, row, isMember) {
  const { name } = row;
  const status = row.isGone ? " (gone)" : sheet.comparison && !row.old ? " (new)" : "";
  const made = element(
    "tr",
    { class: classes(name.owner, isMember && "member"), tabindex: -1, "data-focus": name.id },
    [
      element("td", { class: "name dot", title: name.fullName }, [
        name.label,
        status && element("span", { class: "quiet" }, [status]),
      ]),
      costCell(sheet, measured(row.own)),
      costCell(sheet, row.total),
      !!sheet.comparison && changeCell(sheet, changeOf(row)),
      sheet.countsCalls &&
        element("td", { class: "count", title: callsText(sheet, row) }, [callsText(sheet, row)]),
    ],
  );
  made.addEventListener("click", () => select(name.id));
  return made;
}

/**
 * The totals of a group's functions overlap, so it has only a self cost.
 * @type {(state: State, group: string, rows: Row[]) => HTMLElement}
 */
function groupRow(state, group, rows) {
  const { sheet } = state;
  const isOpen = listing.open.has(group);
  /** @type {(of: (row: Row) => number) => Amount} */
  const sum = (of) => measured(rows.reduce((total, row) => total + of(row), 0));
  const label =
    state.address.group === "class" || state.address.group === "package"
      ? group
      : group.split("/").slice(-2).join("/");
  const made = element(
    "tr",
    { class: `heading ${rows[0].name.owner}`, tabindex: -1, "aria-expanded": isOpen },
    [
      element("td", { class: "name", title: group }, [
        element("span", { class: "twisty", "aria-hidden": true }, [isOpen ? "▾" : "▸"]),
        label,
      ]),
      costCell(
        sheet,
        sum((row) => row.own),
      ),
      element("td"),
      !!sheet.comparison &&
        changeCell(
          sheet,
          sum((row) => changeOf(row).value),
        ),
      sheet.countsCalls && element("td", { class: "count" }),
    ],
  );
  made.addEventListener("click", () => {
    const place = /** @type {HTMLTableRowElement} */ (made).rowIndex;
    listing.open[isOpen ? "delete" : "add"](group);
    fillTable({ ...state, selected: undefined });
    const again = /** @type {HTMLTableElement} */ (byId("table")).rows[place];
    again?.setAttribute("tabindex", "0");
    again?.focus();
  });
  return made;
}
