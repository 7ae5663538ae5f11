// Costs, counts and shares, spelled and rounded as `src/render/figures.rs` does it.

import {
  COST_MAY_BE_HIGH,
  COST_MAY_BE_LOW,
  OWN_MAY_BE_LOW,
  COUNT_IS_ESTIMATE,
  LACKS_CALLS,
} from "./figures.js";

/** @typedef {{unit: "count" | "fraction" | "time" | "memory", factor: number}} Unit */

/** @type {(number: number) => string} */
export const separated = (number) =>
  BigInt(number)
    .toString()
    .replace(/\B(?=(\d{3})+$)/g, ",");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${separated(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Here and below, `isEstimate` is true or false, or the flags of the figure.
 * @type {(text: string, isEstimate: unknown) => string}
 */
export function marked(text, isEstimate) {
  if (isEstimate === COST_MAY_BE_HIGH) return `≤${text}`;
  if (isEstimate === COST_MAY_BE_LOW || isEstimate === OWN_MAY_BE_LOW) return `≥${text}`;
  return isEstimate && text[0] !== "~" ? `~${text}` : text;
}

/**
 * Unlike `toFixed`, Rust rounds an exact half to the even digit.
 * @type {(value: number, decimals: number) => string}
 */
export function fixed(value, decimals) {
  const shifted = value * 10 ** decimals;
  const isHalfAboveEven = Number.isInteger(value * 2 ** (decimals + 1)) && shifted % 2 === 0.5;
  return (isHalfAboveEven ? Math.floor(shifted) / 10 ** decimals : value).toFixed(decimals);
}

/** @type {(part: number, whole: number, isEstimate?: unknown) => string} */
export const shareText = (part, whole, isEstimate) =>
  marked(`${fixed((100 * Math.min(part, whole)) / Math.max(whole, 1), 1)}%`, isEstimate);

/**
 * Three significant digits, and the suffix for their power of `base`.
 * @type {(value: number, base: number, suffixes: string[]) => string}
 */
function scaled(value, base, suffixes) {
  let power = 0;
  for (; value >= 999.5 && power + 1 < suffixes.length; power++) value /= base;
  if (value >= 99.95 || (power === 0 && Number.isInteger(value))) {
    return separated(Math.round(value)) + suffixes[power];
  }
  return fixed(value, value < 9.995 ? 2 : 1) + suffixes[power];
}

/** @type {(unit: Unit, cost: number) => string} */
export function briefText({ unit, factor }, cost) {
  if (cost === 0) return "0";
  if (unit === "time") return scaled(cost * factor, 1000, [" ns", " µs", " ms", " s"]);
  if (unit === "memory") return scaled(cost * factor, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
  const count = unit === "fraction" ? cost / factor : cost;
  if (unit === "fraction" && count < 1) return fixed(count, Math.min(Math.ceil(-Math.log10(count)), 9) + 2);
  return scaled(count, 1000, ["", "k", "M", "G", "T", "P", "E"]);
}

/**
 * A browser rounds numbers above 2^53, so those are marked.
 * @type {(count: number, isEstimate?: unknown) => string}
 */
export const countText = (count, isEstimate) =>
  marked(separated(count), isEstimate || count > Number.MAX_SAFE_INTEGER);

/** @type {(unit: Unit, cost: number, isEstimate?: unknown) => string} */
export const costText = (unit, cost, isEstimate) =>
  unit.unit === "count" ? countText(cost, isEstimate) : marked(briefText(unit, cost), isEstimate);

/** @type {(change: number) => string} */
const signOf = (change) => ["-", "", "+"][Math.sign(change) + 1];

/** @type {Unit} */
export const COUNT = { unit: "count", factor: 1 };

/** @type {(unit: Unit, now: number, old: number, isEstimate?: unknown, spell?: typeof briefText) => string} */
export function changeText(unit, now, old, isEstimate, spell = costText) {
  const size = spell(unit, Math.abs(now - old)).replace("~", "");
  return marked(signOf(now - old) + size, !!isEstimate || Math.max(now, old) > Number.MAX_SAFE_INTEGER);
}

/** @type {(count: number, flags: number) => string} */
export function callsText(count, flags) {
  if (count === 0) return "";
  return flags & LACKS_CALLS ? `≥${separated(count)}` : countText(count, flags & COUNT_IS_ESTIMATE);
}

/**
 * `1,234 (5.0%)`.
 * @type {(unit: Unit, cost: number, whole: number, isEstimate?: unknown) => string}
 */
export const costAndShareText = (unit, cost, whole, isEstimate) =>
  `${costText(unit, cost, isEstimate)} (${shareText(cost, whole, isEstimate)})`;

/** @type {(nanoseconds: number) => string} */
export const durationText = (nanoseconds) => briefText({ unit: "time", factor: 1 }, nanoseconds);

/**
 * `1.25s`, with all the digits that it needs.
 * @type {(nanoseconds: number) => string}
 */
export function secondsText(nanoseconds) {
  const fraction = String(nanoseconds % 1e9).padStart(9, "0");
  return `${`${Math.floor(nanoseconds / 1e9)}.${fraction}`.replace(/\.?0*$/, "")}s`;
}
