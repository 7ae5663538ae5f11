// All that a page holds, each piece unpacked when it is first wanted.

import { Catalog } from "./catalog.js";
import { Matcher } from "./patterns.js";
import { Run } from "./run.js";
import { Samples } from "./samples.js";
import { Tags } from "./tags.js";

/** @import { Store } from "./blocks.js" */
/** @import { Unit } from "./format.js" */
/** @import { Span } from "./options.js" */
/** @import { Scope } from "./run.js" */
/**
 * @typedef {object} Index
 * @property {string} title
 * @property {string[]} runs The names of the profile and of its base.
 * @property {Event[]} events
 * @property {boolean} startsWithMine
 * @property {boolean} hasSource
 * @property {string[]} notes
 * @property {Heap | null} heap
 * @typedef {Unit & {name: string, quantity: string, description: string | null, extent: string[]}} Event
 * @typedef {{clock: Unit, noun: string, sizes: [number, number][], peakTime: number, peakText: string}} Heap
 *
 * @typedef {object} Overview What describes the whole profile, for one scope and event.
 * @property {string[]} notes
 * @property {Graph} graph
 * @property {Sentence[]} causes
 * @property {string[]} remarks
 * @property {Phase[]} phases Only for all code, as are the next two.
 * @property {number} phasesLeftOut
 * @property {Span[] | null} dumps The first and the last row of each in the list of parts.
 *
 * @typedef {{text: string, function: number | null, site: Site | null, isWorse: boolean}} Sentence
 * @typedef {{text: string, file: number, first: number, last: number, isOld: boolean}} Site
 * @typedef {{from: number, to: number, argument: string, track: number | null, function: number,
 *   cost: number}} Phase
 *
 * @typedef {{nodes: GraphNode[], edges: GraphEdge[], note: string | null}} Graph
 * @typedef {{x: number, y: number, width: number, height: number}} Area
 * @typedef {Area & {name: string[], members: number[], own: number, total: number, flags: number}} GraphNode
 * @typedef {import("./figures.js").Call & {bends: Area[]}} GraphEdge
 *
 * @typedef {{lines: string[], remark: string | null}} Source
 */

export class Profile {
  #store;
  /** @type {Record<number, Source> | undefined} */
  #sources;

  /** @param {Store} store */
  static async open(store) {
    /** @type {Index} */
    const index = store.json("index");
    const catalog = store.get("catalog", (block) => new Catalog(block));
    const parts = index.runs.map(async (_, run) => {
      const tags = await store.get(`tags-${run}`, (block) => new Tags(block));
      const name = `samples-${run}`;
      return {
        tags,
        samples: store.has(name) ? await store.get(name, (it) => new Samples(it, tags)) : undefined,
      };
    });
    return new Profile(store, index, ...(await Promise.all([catalog, Promise.all(parts)])));
  }

  /**
   * @param {Store} store @param {Index} index @param {Catalog} catalog
   * @param {{tags: Tags, samples: Samples | undefined}[]} runs
   */
  constructor(store, index, catalog, runs) {
    this.#store = store;
    this.index = index;
    this.catalog = catalog;
    const mark = (/** @type {string[]} */ patterns) => this.#marks(patterns);
    /** The profile, and then its base if it has one. */
    this.runs = runs.map(({ tags, samples }, run) => new Run(store, run, tags, samples, catalog.size, mark));
  }

  /** Unpacks what a switch of the scope or a search would have to wait for. */
  async prepare() {
    await this.matcher();
    for (const run of this.runs) {
      for (const scope of /** @type {const} */ (["all", "mine"]))
        if (run.samples) await run.stacks(run.samples, scope);
    }
  }

  matcher() {
    return this.#store.get("spellings", (block) => new Matcher(this.catalog, block.values));
  }

  /** @param {string[]} patterns */
  async #marks(patterns) {
    if (patterns.length === 0) return undefined;
    const [matcher, marks] = [await this.matcher(), new Uint8Array(this.catalog.size)];
    for (const id of patterns.flatMap((pattern) => matcher.select(pattern))) marks[id] = 1;
    return marks;
  }

  /** @param {Scope} scope @param {number} event @returns {Promise<Overview>} */
  overview(scope, event) {
    return this.#store.get(`overview-${scope}-${event}`, (block) => block.values);
  }

  /** The sentences of `--why`, by function. @param {Scope} scope @returns {Promise<Record<number, Sentence[]>>} */
  answers(scope) {
    return this.#store.get(`answers-${scope}`, (block) => block.values);
  }

  /** @param {number} file @returns {Source | undefined} */
  source(file) {
    return (this.#sources ??= this.#store.json("sources"))[file];
  }
}
