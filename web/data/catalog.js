// The names of all functions and files.

/** @import { Block } from "./blocks.js" */
/** @typedef {"package" | "object" | "file" | "class"} Grouping */

/** @type {Grouping[]} */
export const GROUPINGS = ["package", "object", "file", "class"];

/** `cut` is for a frame that stands for paths that were cut. */
const OWNERS = ["cut", "user", "package", "system"];

/** The number of the file `???`. */
export const UNKNOWN = 0;

export class Catalog {
  /** @type {Map<string, number> | undefined} */
  #byLabel;
  #owners;
  #names;
  #groupNames;
  #groups;

  /** @param {Block} block */
  constructor(block) {
    /** @type {{labels: string[], names: string[], files: string[], groups: string[]}} */
    const { labels, names, files, groups } = block.values;
    /** By function. No two are the same. */
    this.labels = labels;
    this.size = labels.length;
    /** By function: its source file. */
    this.homes = block.integers("homes");
    /** By function: 0 if stripping has made it up. */
    this.isRecorded = block.integers("isRecorded");
    this.files = files;
    /** By file: 1 if it is a library's or the system's. */
    this.isForeign = block.integers("isForeign");
    this.#owners = block.integers("owners");
    this.#names = names;
    this.#groupNames = groups;
    this.#groups = Object.fromEntries(GROUPINGS.map((by) => [by, block.integers(by)]));
  }

  /** @param {string} label */
  find(label) {
    this.#byLabel ??= new Map(this.labels.map((label, id) => [label, id]));
    return this.#byLabel.get(label);
  }

  /** @param {number} id */
  fullName(id) {
    return this.#names[id] || this.labels[id];
  }

  /** @param {number} id */
  owner(id) {
    return OWNERS[this.#owners[id]];
  }

  /** @param {Grouping} by @param {number} id */
  group(by, id) {
    return this.#owners[id] === 0 ? "???" : this.#groupNames[this.#groups[by][id]];
  }

  /** `app.c in libapp.so`, or as much of that as is known. @param {number} id */
  place(id) {
    return [this.group("file", id), this.group("object", id)].filter((path) => path !== "???").join(" in ");
  }
}

/** @type {(path: string) => string} */
export const baseName = (path) => path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);

/**
 * Where the last word of a name or a path starts: after its namespaces, packages or folders.
 * @type {(name: string) => number}
 */
export function wordStart(name) {
  let [start, depth] = [0, 0];
  const dots = /^[\w$]+\.[\w$]+\.\w/.test(name) && !name.includes("/") ? "|\\.(?=\\w)" : "";
  for (const { 0: token, index } of name.matchAll(new RegExp(`::|->|[/\\\\<>()[\\]{}]${dots}`, "g"))) {
    if (/^[<([{]$/.test(token)) depth++;
    else if (/^[>)\]}]$/.test(token)) depth = Math.max(0, depth - 1);
    else if (depth === 0 && index + token.length < name.length - 1) start = index + token.length;
  }
  return start;
}
