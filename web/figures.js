// Costs, counts and shares, written as the terminal writes them.

import { classes, element } from "./dom.js";

/** @import { Amount, Name, Row, Sheet } from "./data.js" */

const digits = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

const SCALES = {
  time: { base: 1000, suffixes: ["ns", "µs", "ms", "s"] },
  memory: { base: 1024, suffixes: ["B", "KiB", "MiB", "GiB", "TiB"] },
};

/** @type {(count: number) => string} */
export const separated = (count) => digits.format(count);

/** @type {(value: number) => Amount} */
export const measured = (value) => ({ value, isEstimate: false });

/** @type {(amount: Amount) => string} */
const mark = (amount) => (amount.isEstimate ? "~" : "");

/** @type {(sheet: Sheet, amount: Amount) => string} */
export function costText({ unit: [kind, size] }, amount) {
  if (kind === "count" || amount.value === 0) return mark(amount) + separated(amount.value);
  const { base, suffixes } = SCALES[kind];
  let [value, power] = [amount.value * size, 0];
  while (value >= 999.5 && power + 1 < suffixes.length) [value, power] = [value / base, power + 1];
  const isWhole = (power === 0 && Number.isInteger(value)) || value >= 99.95;
  return `${mark(amount)}${isWhole ? separated(value) : value.toFixed(value < 9.995 ? 2 : 1)} ${suffixes[power]}`;
}

/** @type {(sheet: Sheet, amount: Amount) => string} */
export const shareText = (sheet, amount) =>
  `${mark(amount)}${((100 * Math.min(amount.value, sheet.total)) / Math.max(sheet.total, 1)).toFixed(1)}%`;

/** @type {(sheet: Sheet, amount: Amount) => string} */
export const costAndShare = (sheet, amount) => `${costText(sheet, amount)} (${shareText(sheet, amount)})`;

/** @type {(sheet: Sheet, change: Amount) => string} */
export const changeText = (sheet, change) =>
  mark(change) +
  ["-", "", "+"][Math.sign(change.value) + 1] +
  costText(sheet, measured(Math.abs(change.value)));

/** @type {(sheet: Sheet, count: Amount) => string} */
export const countText = (sheet, count) =>
  sheet.countsCalls && count.value > 0 ? mark(count) + separated(count.value) : "";

/** @type {(sheet: Sheet, row: Row) => string} */
export const callsText = (sheet, { calls, lacksCalls }) =>
  lacksCalls && countText(sheet, calls) ? `≥${separated(calls.value)}` : countText(sheet, calls);

/**
 * A cell with a cost, and its share on a bar.
 * @type {(sheet: Sheet, amount?: Amount) => HTMLElement}
 */
export function costCell(sheet, amount) {
  if (!amount) return element("td");
  const percent = element("span", { class: "percent" }, [shareText(sheet, amount)]);
  percent.style.setProperty("--share", shareText(sheet, measured(amount.value)));
  const text = costText(sheet, amount);
  const title = amount.isEstimate ? `${text}, an estimate` : text;
  return element("td", { title }, [element("span", { class: "amount" }, [text]), percent]);
}

/** @type {(sheet: Sheet, change: Amount) => HTMLElement} */
export const changeCell = (sheet, change) =>
  element("td", { class: classes(change.value > 0 && "worse", change.value < 0 && "better") }, [
    changeText(sheet, change),
  ]);

/** @type {(name: Name) => string} */
export const placeText = ({ file, object }) => [file, object].filter((it) => it !== "???").join(" in ");

/**
 * The heading of a view of one function.
 * @type {(name: Name, lines: HTMLElement[]) => HTMLElement}
 */
export const about = (name, lines) =>
  element("div", { class: "about" }, [
    element("h2", { class: `dot ${name.owner}`, title: name.fullName }, [name.label]),
    element("p", { class: "quiet" }, [placeText(name)]),
    ...lines,
  ]);

/** @type {(columns: (false | [string, string])[]) => HTMLElement} */
export const tableHead = (columns) =>
  element("thead", {}, [
    element(
      "tr",
      {},
      columns.map((it) => it && element("th", { class: it[0], scope: "col" }, [it[1]])),
    ),
  ]);
