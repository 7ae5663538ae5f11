// One recording of the page, which answers a selection with figures.

import { Recent } from "./collections.js";
import { Refusal } from "./figures.js";
import { Stacks } from "./forest.js";
import { parseTime, rowsText } from "./options.js";
import { PairFigures, Table } from "./pairs.js";
import { united } from "./samples.js";
import { StackedFigures } from "./stacked.js";

/** @import { Store } from "./blocks.js" */
/** @import { Figures } from "./figures.js" */
/** @import { Selection } from "./options.js" */
/** @import { Filter, Samples } from "./samples.js" */
/** @import { Tags } from "./tags.js" */
/**
 * @typedef {"all" | "mine"} Scope
 * @typedef {(patterns: string[]) => Promise<Uint8Array | undefined>} Marker By function: 1 if any matches.
 */

export class Run {
  #store;
  #number;
  #functionCount;
  #mark;
  /** @type {Recent<Promise<Figures>>} */
  #figures = new Recent(3);
  /** @type {Recent<Promise<Uint8Array | undefined>>} */
  #endsTaken = new Recent(2);

  /**
   * @param {Store} store @param {number} number @param {Tags} tags
   * @param {Samples | undefined} samples If it has stacks.
   * @param {number} functionCount @param {Marker} mark
   */
  constructor(store, number, tags, samples, functionCount, mark) {
    this.#store = store;
    this.#number = number;
    this.#functionCount = functionCount;
    this.#mark = mark;
    this.tags = tags;
    this.samples = samples;
  }

  /** @param {Scope} scope @param {number} event @param {Selection} selection */
  figures(scope, event, selection) {
    return this.#figures.get([scope, event, selection], () =>
      this.samples
        ? this.#ofStacks(this.samples, scope, event, selection)
        : this.#ofPairs(scope, event, selection),
    );
  }

  /** By row of the samples, or without stacks by part. @param {number} event */
  async costs(event) {
    if (!this.samples) return Float64Array.from(this.tags.totals[event]);
    return this.#store.get(`costs-${this.#number}-${event}`, (block) => block.numbers("costs"));
  }

  /** @param {Samples} samples @param {Scope} scope */
  stacks(samples, scope) {
    const name = `forest-${this.#number}-${scope}`;
    return this.#store.get(name, (block) => new Stacks(block, this.#functionCount, samples.nodes[scope]));
  }

  /**
   * By row: its selected cost, or `DROPPED`.
   * @param {Samples} samples @param {number} event @param {Selection} selection
   */
  async weights(samples, event, selection) {
    return samples.weights(await this.costs(event), await this.#filter(samples, selection));
  }

  /** @param {Samples} samples @param {Selection} selection @returns {Promise<Filter>} */
  async #filter(samples, selection) {
    const { time, focus, ignore } = selection;
    if (time.length && !samples.tick) throw new Refusal("--time: this profile has no times.");
    const isEndTaken = await this.#endsTaken.get([focus, ignore], async () => {
      if (!focus.length && !ignore.length) return undefined;
      const { forest } = await this.stacks(samples, "all");
      return samples.endsTaken(forest, await this.#mark(focus), await this.#mark(ignore));
    });
    return { isTagTaken: this.tags.taken(selection), spans: united(time.map(parseTime)), isEndTaken };
  }

  /** @param {Samples} samples @param {Scope} scope @param {number} event @param {Selection} selection */
  async #ofStacks(samples, scope, event, selection) {
    const [stacks, costs, filter] = await Promise.all([
      this.stacks(samples, scope),
      this.costs(event),
      this.#filter(samples, selection),
    ]);
    const sums = samples.sums(costs, filter);
    if (samples.calls && filter.isEndTaken) {
      const unfocused = samples.sums(costs, { ...filter, isEndTaken: undefined });
      samples.addLeadingCalls(sums, unfocused, (await this.stacks(samples, "all")).forest);
    }
    if (scope === "mine") sums.calls = sums.calls?.map((calls, end) => calls * samples.isKept[end]);
    return new StackedFigures(stacks, sums, this.#functionCount, !!filter.isEndTaken);
  }

  /** @param {Scope} scope @param {number} event @param {Selection} selection */
  async #ofPairs(scope, event, selection) {
    for (const option of /** @type {const} */ (["time", "label", "focus", "ignore"])) {
      if (!selection[option].length) continue;
      const cure =
        option === "focus" || option === "ignore" ? ` callgrind2html --${option} estimates it.` : "";
      throw new Refusal(`--${option}: the page needs stacks for that, and this profile has none.${cure}`);
    }
    // The whole comes first and then the tracks, so the fewest tables are added up.
    const [isLacking, names] = [this.tags.taken(selection), /** @type {string[]} */ ([])];
    this.tags.slices.forEach((parts, slice) => {
      const name = `table-${this.#number}-${scope}-${event}-${slice}`;
      if (!parts.every((part) => isLacking[part]) || !this.#store.has(name)) return;
      parts.forEach((part) => (isLacking[part] = 0));
      names.push(name);
    });
    if (isLacking.includes(1)) {
      const rows = rowsText(this.tags.all.filter((_, part) => isLacking[part]).map((tag) => tag.row ?? 0));
      const cure = event > 0 ? "this event as the only one of --event" : `--part ${rows}`;
      throw new Refusal(`The page had no room to show these parts alone. Make one with ${cure}.`);
    }
    const tables = names.map((name) =>
      this.#store.get(name, (block) => new Table(block, this.#functionCount)),
    );
    return new PairFigures(await Promise.all(tables), this.#functionCount);
  }
}
