// The patterns of the command line, which match here what they do in `src/names/pattern.rs`.

import { obtain } from "./collections.js";

/** @import { Catalog } from "./catalog.js" */
/** @typedef {{full: string[], strict: string[], shown: string[]}} Spellings */

/**
 * A test of whole texts. `*` stands for any text, and `?` for any one character.
 * @type {(pattern: string) => (text: string) => boolean}
 */
export function glob(pattern) {
  if (!/[*?]/.test(pattern)) return (text) => text === pattern;
  const characters = (/** @type {string} */ text) => (pattern.includes("?") ? [...text] : text);
  const wanted = characters(pattern);
  // A regular expression would take exponential time for some patterns.
  return (text) => {
    const given = characters(text);
    let [next, afterStar, resume] = [0, -1, 0];
    for (let at = 0; at < given.length;) {
      if (wanted[next] === "*") [afterStar, resume] = [++next, at];
      else if (wanted[next] === "?" || wanted[next] === given[at]) [next, at] = [next + 1, at + 1];
      else if (afterStar >= 0) [next, at] = [afterStar, ++resume];
      else return false;
    }
    while (wanted[next] === "*") next++;
    return next === wanted.length;
  };
}

/**
 * The narrowest pattern for a text. Patterns cannot quote a star.
 * @type {(text: string) => string}
 */
export const literal = (text) => text.replaceAll("*", "?");

export class Matcher {
  #catalog;
  #spellings;

  /** @param {Catalog} catalog @param {Spellings[]} spellings By function. */
  constructor(catalog, spellings) {
    this.#catalog = catalog;
    this.#spellings = spellings;
  }

  /** The functions that `--focus` would take. @param {string} pattern */
  select(pattern) {
    const [catalog, spellings, fits] = [this.#catalog, this.#spellings, glob(pattern)];
    const among = [...catalog.labels.keys()].filter((id) => catalog.isRecorded[id]);
    const mayMatchReturnType = pattern.includes(" ") || pattern[0] === "*";
    const fitsFullName = (/** @type {string} */ name) =>
      name === pattern || (mayMatchReturnType && fits(name));
    /** @type {((id: number) => boolean)[]} */
    const attempts = [
      (id) => pattern.includes("*") && spellings[id].full.includes(pattern),
      (id) => spellings[id].strict.some(fits) || spellings[id].full.some(fitsFullName),
      (id) => spellings[id].shown.some(fits),
      this.#placeTest(pattern),
    ];
    return attempts.reduce((found, test) => (found.length ? found : among.filter(test)), among.slice(0, 0));
  }

  /** @type {(pattern: string) => (id: number) => boolean} */
  #placeTest(pattern) {
    const [whole, tail, member] = [pattern, `*/${pattern}`, `${pattern}.*`].map(glob);
    const [catalog, known] = [this.#catalog, new Map()];
    const fitsPath = (/** @type {string} */ path) => obtain(known, path, () => whole(path) || tail(path));
    return (id) =>
      fitsPath(catalog.group("file", id)) ||
      fitsPath(catalog.group("object", id)) ||
      (catalog.owner(id) === "package" && fitsPath(catalog.group("package", id))) ||
      (/\.(go|s)$/.test(catalog.group("file", id)) && this.#spellings[id].strict.some(member));
  }

  /**
   * The shortest pattern that matches a function and as few others as can be, if there is any.
   * @param {number} id
   */
  patternFor(id) {
    const { full, strict } = this.#spellings[id];
    const label = this.#catalog.labels[id];
    const longest = [...strict].sort((a, b) => b.length - a.length);
    let best = { pattern: "", count: Infinity };
    const spellings = [label, ...longest.filter((it) => label.startsWith(it)).slice(0, 1), ...full];
    for (const pattern of new Set([...spellings, ...spellings.map(literal)])) {
      const found = this.select(pattern);
      if (found.includes(id) && found.length < best.count) best = { pattern, count: found.length };
      if (best.count === 1) break;
    }
    return best.pattern;
  }

  /**
   * By function: 1 if its name holds a text in any case, or if that matches it as a pattern.
   * @param {string} text
   */
  search(text) {
    const [catalog, lower, fits] = [this.#catalog, text.toLowerCase(), glob(text)];
    const holds = (/** @type {string} */ name) => name.toLowerCase().includes(lower);
    // The types of parameters would find far too much, so full names count only if no label does.
    const matches = Uint8Array.from(catalog.labels, (label) => Number(holds(label) || fits(label)));
    for (const id of this.select(text)) matches[id] = 1;
    return matches.includes(1) ? matches : matches.map((_, id) => Number(holds(catalog.fullName(id))));
  }
}
