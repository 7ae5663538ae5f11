// Whose each sample or part is, and which of them a selection takes.

import { grouped } from "./collections.js";
import { Refusal } from "./figures.js";
import { parseLabel, parseRows, rowsText } from "./options.js";
import { glob, literal } from "./patterns.js";

/** @import { Block } from "./blocks.js" */
/** @import { Selection } from "./options.js" */
/**
 * @typedef {{name: string, option: "thread" | "part" | "", id: string | null}} Track
 * @typedef {{track: number, row: number | null, labels: [key: string, value: string][]}} Tag
 */

/**
 * An id matches only as a whole, in decimal or in hexadecimal.
 * @type {(pattern: string) => (track: Track) => boolean}
 */
function threadTest(pattern) {
  const fits = glob(pattern);
  const id = /^(0x[\da-f]+|[1-9]\d*|0)$/i.test(pattern) ? BigInt(pattern).toString() : undefined;
  return (track) => track.option === "thread" && (fits(track.name) || track.id === id);
}

/** @type {(track: Pick<Track, "name" | "id">) => string} */
export const trackTitle = ({ name, id }) => (name === id ? `thread ${id}` : name);

export class Tags {
  /** @param {Block} block */
  constructor({ values }) {
    /** @type {Track[]} */
    this.tracks = values.tracks;
    /** Without stacks, one for each part. @type {Tag[]} */
    this.all = values.tags;
    /** Without stacks: the sets of parts that may have tables. @type {number[][]} */
    this.slices = values.slices;
    /** Without stacks: by event and part. @type {number[][]} */
    this.totals = values.totals;
  }

  /**
   * By tag: 1 if the threads, labels and parts of a selection take it.
   * @param {Pick<Selection, "thread" | "label" | "part">} selection
   */
  taken({ thread, label, part }) {
    if (thread.length && !this.tracks.some((track) => track.option === "thread")) {
      throw new Refusal("--thread: this profile does not tell its threads apart.");
    }
    if (part.length && this.all.some((tag) => tag.row === null)) {
      throw new Refusal("--part: the page has this profile by thread; use --thread.");
    }
    const [threadTests, rows] = [thread.map(threadTest), part.flatMap(parseRows)];
    const isTaken = this.tracks.map((track) => !thread.length || threadTests.some((test) => test(track)));
    const byKey = [...grouped(label.map(parseLabel), ([key]) => key)];
    const labelTests = byKey.map(([key, labels]) => ({ key, tests: labels.map(([, it]) => glob(it)) }));
    /** @type {(tag: Tag) => boolean} */
    const takes = ({ track, row, labels }) =>
      isTaken[track] &&
      (!rows.length || rows.some(([first, last]) => row !== null && first <= row && row <= last)) &&
      labelTests.every(({ key, tests }) =>
        labels.some((it) => it[0] === key && tests.some((fits) => fits(it[1]))),
      );
    return Uint8Array.from(this.all, (tag) => Number(takes(tag)));
  }

  /**
   * The value of its option that selects a track. Ids differ from run to run, so a name comes first.
   * @param {number} index @param {boolean} prefersName Even if other threads have it too.
   */
  argumentFor(index, prefersName) {
    const { name, option, id } = this.tracks[index];
    if (option === "part")
      return rowsText(this.all.filter((it) => it.track === index).map((it) => it.row ?? 0));
    const pattern = literal(name);
    return prefersName || this.tracks.filter(threadTest(pattern)).length === 1 ? pattern : (id ?? pattern);
  }
}
