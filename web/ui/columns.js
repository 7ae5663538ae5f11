// The columns and the names that all tables have in common.

import { changeText, costText, countText, COUNT, shareText } from "../data/format.js";
import { statusOf } from "../data/listing.js";
import { element, shortened } from "./dom.js";

/** @import { Unit } from "../data/format.js" */
/** @import { Attributes, Child } from "./dom.js" */
/** @import { Column } from "./grid.js" */
/** @import { View } from "./view.js" */
/**
 * A row without a figure gives nothing.
 * @typedef {{now: number, old?: number, isEstimate?: unknown, wasEstimate?: unknown} | undefined} Value
 */

/** @type {(unit: Unit, most: number) => string} */
const widest = (unit, most) =>
  ({ count: `~${countText(most)}`, fraction: "~0.00000", time: "~0.00 ms", memory: "~0.00 MiB" })[unit.unit];

/**
 * A cost, its share of the total, and its change if there is a base.
 * @type {<R>(view: View, title: string, valueOf: (row: R) => Value) => Record<"cost" | "share" | "change", Column<R>>}
 */
export function costColumns({ unit, now: { total }, old }, title, valueOf) {
  /** @type {(spell: (value: NonNullable<Value>) => string) => (row: any) => string} */
  const text = (spell) => (row) => {
    const value = valueOf(row);
    return value ? spell(value) : "";
  };
  return {
    cost: {
      id: title,
      title,
      widest: widest(unit, total),
      text: text((it) => costText(unit, it.now, it.isEstimate)),
    },
    share: {
      id: `${title}-share`,
      title: `${title} %`,
      widest: "~100.0%",
      text: text((it) => shareText(it.now, total, it.isEstimate)),
      share: (row) => (valueOf(row)?.now ?? 0) / Math.max(total, 1),
    },
    change: changeColumn(unit, title, Math.max(total, old?.total ?? 0), valueOf),
  };
}

/** @type {<R>(unit: Unit, title: string, most: number, valueOf: (row: R) => Value) => Column<R>} */
function changeColumn(unit, title, most, valueOf) {
  return {
    id: `${title}-change`,
    title: `Δ ${title}`,
    widest: `+${widest(unit, most)}`,
    text(row) {
      const value = valueOf(row);
      return value ? changeText(unit, value.now, value.old ?? 0, value.isEstimate || value.wasEstimate) : "";
    },
    change: (row) => (valueOf(row)?.now ?? 0) - (valueOf(row)?.old ?? 0),
  };
}

/**
 * The number of calls and its change, as far as the runs count them.
 * @type {<R>(view: View, most: number, valueOf: (row: R) => Value, text: (row: R) => string) => Column<R>[]}
 */
export function callColumns({ now, old }, most, valueOf, text) {
  const count = { id: "calls", title: "calls", widest: `≥${countText(most)}`, text };
  if (!now.countsCalls) return [];
  return old?.countsCalls ? [count, changeColumn(COUNT, "calls", most, valueOf)] : [count];
}

/** @type {(view: View, id: number) => Child[]} */
export function nameOf(view, id) {
  const status = statusOf(view, id);
  return [
    element("i", { class: `dot ${view.catalog.owner(id)}` }),
    shortened(view.catalog.labels[id]),
    status && element("small", { class: `status ${status}` }, [status]),
  ];
}

/** @type {(view: View, id: number) => Attributes} */
export const attributesOf = ({ catalog, chosen, matches }, id) => ({
  title: [catalog.fullName(id).slice(0, 1000), catalog.place(id)].join("\n").trim(),
  "aria-selected": id === chosen,
  class: matches?.[id] ? "matched" : undefined,
});

/** @type {(isOpen: boolean | undefined) => HTMLElement} */
export const twisty = (isOpen) =>
  element("i", { class: "twisty" }, [isOpen === undefined ? "" : isOpen ? "▾" : "▸"]);
