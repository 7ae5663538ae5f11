// What is shown. It lives in the address, so that back, forward and a copied link restore it.

import { index, names, sheetOf } from "./data.js";

/** @import { Name, Row, Sheet } from "./data.js" */

const DEFAULTS = {
  scope: index.startsWithMine ? "mine" : "all",
  event: "0",
  part: "0",
  tab: "flame",
  selected: "",
  search: "",
  sort: "",
  group: "",
  direction: "down",
  /** The functions on the path that is zoomed in on, with dots between them. */
  zoom: "",
};

/** @typedef {typeof DEFAULTS} Address */

/**
 * @typedef {object} State
 * @property {Address} address
 * @property {Sheet} sheet
 * @property {Row | undefined} selected
 * @property {Row | undefined} subject The selected function, or else the one with most self cost.
 * @property {(name: Name) => boolean} matches It is false for all while nothing is searched for.
 */

/** @type {() => Address} */
const currentAddress = () => ({
  ...DEFAULTS,
  ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
});

/** @type {(text: string, list: unknown[]) => number} */
const placeIn = (text, list) => (Number(text) in list ? Number(text) : 0);

/** @type {() => State} */
export function currentState() {
  const address = currentAddress();
  const scope = address.scope === "mine" ? "mine" : "all";
  const sheet = sheetOf(scope, placeIn(address.event, index.events), placeIn(address.part, index.parts));
  const selected = address.selected ? sheet.rows.get(Number(address.selected)) : undefined;
  const costliest = () => [...sheet.rows.values()].sort((a, b) => b.own - a.own)[0];
  const wanted = address.search.trim().toLowerCase();
  const found = new Set(
    names.filter((it) => wanted && `${it.label}\n${it.fullName}`.toLowerCase().includes(wanted)),
  );
  return { address, sheet, selected, subject: selected ?? costliest(), matches: (name) => found.has(name) };
}

/**
 * Typing replaces the step in the history, and all else adds one.
 * @type {(change: Partial<Address>) => void}
 */
export function go(change) {
  const entries = Object.entries({ ...currentAddress(), ...change });
  const changed = entries.filter(([key, value]) => value !== DEFAULTS[/** @type {keyof Address} */ (key)]);
  const hash = `#${new URLSearchParams(changed)}`;
  if (hash === (location.hash || "#")) return;
  history["search" in change ? "replaceState" : "pushState"](null, "", hash);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @type {(id: number) => void} */
export const select = (id) => go({ selected: String(id), zoom: "" });
