// A selection, and the options that stand for it on the command line.

import { Refusal } from "./figures.js";
import { secondsText } from "./format.js";

/**
 * Each option with its values as they are typed. Those of one option are alternatives.
 * @typedef {Record<Option, string[]>} Selection
 * @typedef {"thread" | "time" | "label" | "part" | "focus" | "ignore"} Option
 * @typedef {[from: number, to: number]} Span
 */

/** @type {Option[]} */
export const OPTIONS = ["thread", "time", "label", "part", "focus", "ignore"];

/** @type {Selection} */
export const EVERYTHING = { thread: [], time: [], label: [], part: [], focus: [], ignore: [] };

/** @type {(selection: Selection) => boolean} */
export const isNarrowed = (selection) => OPTIONS.some((option) => selection[option].length > 0);

/** @type {Record<string, number>} */
const NANOSECONDS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, "": 1e9, min: 60e9 };

/**
 * In nanoseconds.
 * @type {(text: string) => Span}
 */
export function parseTime(text) {
  const ends = text.split("..").map((end, at) => {
    if (!end.trim()) return at === 0 ? 0 : Infinity;
    const [, number, unit] = /^\s*([\d.]+(?:e[-+]?\d+)?)\s*(\p{L}*)\s*$/u.exec(end) ?? [];
    return Math.round(Number(number) * NANOSECONDS[unit]);
  });
  if (ends.length !== 2 || text.includes("...") || !(ends[0] < ends[1])) {
    throw new Refusal(`--time ${text}: expected FROM..TO with a later TO, such as 1.2s..1.4s or 300ms..`);
  }
  return [ends[0], ends[1]];
}

/** @type {(span: Span) => string} */
export const timeText = ([from, to]) => `${secondsText(from)}..${to === Infinity ? "" : secondsText(to)}`;

/**
 * Each span holds its last row too.
 * @type {(text: string) => Span[]}
 */
export const parseRows = (text) =>
  text.split(",").map((item) => {
    const [, first, last = first] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(item) ?? [];
    if (!(1 <= +first && +first <= +last)) throw new Refusal(`--part ${text}: expected rows such as 3,25-33`);
    return [+first, +last];
  });

/**
 * `1-3,7`, for rows in order.
 * @type {(rows: number[]) => string}
 */
export function rowsText(rows) {
  const firsts = rows.filter((row, at) => rows[at - 1] !== row - 1);
  const lasts = rows.filter((row, at) => rows[at + 1] !== row + 1);
  return firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`)).join(",");
}

/** @type {(text: string) => [key: string, pattern: string]} */
export function parseLabel(text) {
  const at = text.indexOf("=");
  if (at < 1) throw new Refusal(`--label ${text}: expected KEY=PATTERN, such as 'route=/cart*'`);
  return [text.slice(0, at), text.slice(at + 1)];
}

/** @type {(word: string) => string} */
const quoted = (word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/**
 * As a shell takes them.
 * @type {(selection: Selection, isMine: boolean, event: string) => string}
 */
export function optionsText(selection, isMine, event) {
  /** @type {(option: string, value: string) => string} */
  const spelled = (option, value) => `--${option}${value[0] === "-" ? "=" : " "}${quoted(value)}`;
  const selecting = OPTIONS.flatMap((option) => selection[option].map((value) => spelled(option, value)));
  return [isMine && "--mine", event && spelled("event", event), ...selecting].filter(Boolean).join(" ");
}

/** @type {(text: string) => string[]} */
function wordsOf(text) {
  const piece = /'([^']*)'|"([^"]*)"|\\(.)|([^\s'"\\]+)/g;
  if (text.replace(piece, "").trim()) throw new Refusal("a quote is not closed");
  const words = text.match(new RegExp(`(?:${piece.source})+`, "g")) ?? [];
  return words.map((word) => word.replace(piece, "$1$2$3$4"));
}

/** @type {(text: string) => {selection: Selection, isMine: boolean, event: string}} */
export function parseOptions(text) {
  const parsed = { selection: structuredClone(EVERYTHING), isMine: false, event: "" };
  for (let words = wordsOf(text), word; (word = words.shift()) !== undefined;) {
    const [, name, attached] = /^--([a-z]+)(?:=(.*))?$/.exec(word) ?? [];
    const option = OPTIONS.find((option) => option === name);
    if (word === "--mine") {
      parsed.isMine = true;
    } else if (option || name === "event") {
      const value = attached ?? words.shift();
      if (!value) throw new Refusal(`--${name} needs a value`);
      if (option) parsed.selection[option].push(value);
      else parsed.event = value;
    } else {
      throw new Refusal(`${word}: the page takes --${OPTIONS.join(", --")}, --event and --mine`);
    }
  }
  const { time, part, label } = parsed.selection;
  time.forEach(parseTime);
  part.forEach(parseRows);
  label.forEach(parseLabel);
  return parsed;
}
