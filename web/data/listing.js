// The rows of the table of functions: which there are, their groups and their order.

import { compareTexts, grouped, sumOf } from "./collections.js";

/** @import { Catalog, Grouping } from "./catalog.js" */
/** @import { Figures } from "./figures.js" */
/**
 * @typedef {{name: string, members: number[], own: number, oldOwn: number, isOpen: boolean}} Group
 * @typedef {"name" | "self" | "total" | "calls" | "self-change" | "total-change" | "calls-change"} Order
 * @typedef {{catalog: Catalog, now: Figures, old: Figures | undefined}} Subject
 */

/** @type {(subject: Subject, id: number) => "new" | "gone" | ""} */
export function statusOf({ now, old }, id) {
  if (!old || now.has[id] === old.has[id]) return "";
  return now.has[id] ? "new" : "gone";
}

/**
 * The functions that ran, in either run.
 * @type {(subject: Subject) => number[]}
 */
export const functionsOf = ({ now, old }) => [...now.has.keys()].filter((id) => now.has[id] || old?.has[id]);

/**
 * Figures come largest first, changes whichever their sign, and names from A to Z.
 * @type {(subject: Subject, order: Order) => (a: number, b: number) => number}
 */
function comparing({ catalog: { labels }, now, old = now }, order) {
  const { own, inclusive } = now;
  const column = order.startsWith("self") ? "own" : order.startsWith("total") ? "inclusive" : "calls";
  const values = order.endsWith("change")
    ? now[column].map((it, id) => Math.abs(it - old[column][id]))
    : now[column];
  /** @type {(a: number, b: number) => number} */
  const byName = (a, b) => compareTexts(labels[a], labels[b]);
  if (order === "name") return byName;
  return (a, b) => values[b] - values[a] || own[b] - own[a] || inclusive[b] - inclusive[a] || byName(a, b);
}

/** @type {(subject: Subject, ids: number[], order: Order, isReversed: boolean) => number[]} */
export function sorted(subject, ids, order, isReversed) {
  const inOrder = [...ids].sort(comparing(subject, order));
  return isReversed ? inOrder.reverse() : inOrder;
}

/**
 * Only self costs add up to that of a group. By any other figure, groups follow their first members.
 * @param {Subject} subject
 * @param {number[]} ids In order.
 * @param {Grouping} by
 * @param {{order: Order, isReversed: boolean, isOpen: (name: string) => boolean}} options
 * @returns {(Group | number)[]} Each group, followed by its members if it is open.
 */
export function inGroups({ catalog, now, old }, ids, by, { order, isReversed, isOpen }) {
  const groups = [...grouped(ids, (id) => catalog.group(by, id))].map(([name, members]) => ({
    name,
    members,
    own: sumOf(members, (id) => now.own[id]),
    oldOwn: sumOf(members, (id) => old?.own[id] ?? 0),
    isOpen: isOpen(name),
  }));
  const size = (/** @type {Group} */ it) => ({
    self: it.own,
    "self-change": Math.abs(it.own - it.oldOwn),
    name: 0,
  });
  if (order === "self" || order === "self-change" || order === "name") {
    groups.sort(
      (a, b) => (isReversed ? -1 : 1) * (size(b)[order] - size(a)[order] || compareTexts(a.name, b.name)),
    );
  }
  return groups.flatMap((group) => (group.isOpen ? [group, ...group.members] : [group]));
}
