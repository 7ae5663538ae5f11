// What is shown. It lives in the address, so that back, forward and a copied link restore it.

import { EVERYTHING } from "../data/options.js";

const DEFAULTS = {
  /** `all` or `mine`. */
  scope: "",
  event: "",
  ...EVERYTHING,
  tab: "flame",
  function: "",
  search: "",
  /** `new` or `gone`. */
  only: "",
  sort: "",
  reversed: "",
  group: "",
  /** The groups that are open. @type {string[]} */
  open: [],
  /** `down`, `up` or `time`. */
  direction: "down",
  /** The address of a branch. @type {string[]} */
  zoom: [],
  /** The open rows of the tree from the top, as `depth:function`. @type {string[]} */
  tree: [],
  /** The lines that are marked, as `file:first-last`, or with `old:` in front. */
  line: "",
  /** The part of the timeline that is shown, as `from..to`. */
  window: "",
  /** Of the table and of the timeline, in pixels. */
  width: "",
  height: "",
};

/** @typedef {typeof DEFAULTS} Address */

/** @type {() => Address} */
export function currentAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const fields = Object.entries(DEFAULTS).map(([name, usual]) => [
    name,
    Array.isArray(usual) ? given.getAll(name) : (given.get(name) ?? usual),
  ]);
  return Object.fromEntries(fields);
}

/** @type {(change: Partial<Address>) => string} */
function hashWith(change) {
  const fields = Object.entries({ ...currentAddress(), ...change }).flatMap(([name, value]) => {
    if (Array.isArray(value)) return value.map((item) => [name, item]);
    return value === DEFAULTS[/** @type {keyof Address} */ (name)] ? [] : [[name, value]];
  });
  return `#${new URLSearchParams(fields)}`;
}

/**
 * Notes in the address what a view has done by itself.
 * @type {(change: Partial<Address>) => void}
 */
export const amend = (change) => history.replaceState(null, "", hashWith(change));

/** The kind of the latest change, and the address that it left. */
let latest = { kind: "", hash: "" };

/**
 * Shows something else. Changes of one kind in a row, such as the letters of a search, are one step.
 * @type {(change: Partial<Address>, kind?: string) => void}
 */
export function go(change, kind = "") {
  const [hash, before] = [hashWith(change), hashWith({})];
  if (hash === before) return;
  history[kind && kind === latest.kind && before === latest.hash ? "replaceState" : "pushState"](
    null,
    "",
    hash,
  );
  latest = { kind, hash };
  dispatchEvent(new Event("addresschange"));
}

/** @type {(listener: () => void) => void} */
export function onAddressChange(listener) {
  addEventListener("addresschange", listener);
  addEventListener("popstate", listener);
}

/** @type {(list: string[], item: string) => string[]} */
export const toggled = (list, item) =>
  list.includes(item) ? list.filter((it) => it !== item) : [...list, item];
