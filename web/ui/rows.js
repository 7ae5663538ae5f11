// A list of any length, of which only the rows in sight exist. It is one stop for the Tab key.

import { clamp } from "../data/collections.js";
import { closest, element, isShortcut, onResize } from "./dom.js";

/** Browsers cannot scroll much further. A longer list scrolls faster. */
const TALLEST = 8e6;
const SPARE_ROWS = 8;

/**
 * @template R
 * @typedef {object} Content
 * @property {R[]} rows
 * @property {(row: R) => unknown} keyOf What tells that a row is still the same.
 * @property {(row: R) => HTMLElement} draw
 * @property {(row: R, event: MouseEvent | KeyboardEvent) => void} activate
 * @property {(row: R, event: KeyboardEvent, index: number) => boolean} [onKey] Whether it took the key.
 */

/** @template R */
export class Rows {
  /** Stays on top of the rows. */
  head = element("div", { class: "head", role: "row" });
  #body = element("div", { class: "body", role: "rowgroup" });
  /** @type {Content<R> | undefined} */
  #content;
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #cursor = 0;
  #rowHeight;

  /** @param {HTMLElement} frame @param {number} rowHeight @param {() => void} onWidthChange */
  constructor(frame, rowHeight, onWidthChange) {
    this.frame = frame;
    this.#rowHeight = rowHeight;
    frame.classList.add("rows");
    frame.tabIndex = -1;
    frame.style.setProperty("--row", `${rowHeight}px`);
    frame.append(this.head, this.#body);
    frame.addEventListener("scroll", () => this.#draw());
    let width = 0;
    onResize(frame, () => (width === (width = frame.clientWidth) ? this.#draw() : onWidthChange()));
    this.#body.addEventListener("click", (event) => {
      const index = closest(event, "[data-row]")?.dataset.row;
      if (!index || !this.#content) return;
      this.#cursor = Number(index);
      this.#content.activate(this.#content.rows[this.#cursor], event);
    });
    this.#body.addEventListener("keydown", (event) => {
      if (!isShortcut(event) && this.#takeKey(event)) event.preventDefault();
    });
  }

  /** @param {Content<R>} content */
  show(content) {
    const [before, hadFocus] = [this.#content, this.#body.contains(document.activeElement)];
    if (before && this.#cursor < before.rows.length) {
      const key = before.keyOf(before.rows[this.#cursor]);
      const same =
        this.#cursor === 0 && !hadFocus ? 0 : content.rows.findIndex((row) => content.keyOf(row) === key);
      this.#cursor = same < 0 ? this.#cursor : same;
    }
    this.#cursor = clamp(this.#cursor, 0, content.rows.length - 1);
    this.#content = content;
    this.frame.setAttribute("aria-rowcount", String(content.rows.length + 1));
    this.#body.style.height = `${Math.min(TALLEST, content.rows.length * this.#rowHeight)}px`;
    this.#drawn.clear();
    this.#body.replaceChildren();
    this.#draw();
    if (hadFocus) this.#drawn.get(this.#cursor)?.focus({ preventScroll: true });
  }

  /** Brings a row into the middle, unless it is in sight. @param {number} index */
  reveal(index) {
    if (index < 0) return;
    const top = index * this.#rowHeight - this.frame.scrollTop * this.#pace();
    if (top <= -this.#rowHeight || top >= this.#room()) return this.center(index);
    this.#cursor = index;
    this.#draw();
  }

  /** Moves the focus, and scrolls no more than that takes. @param {number} index */
  moveTo(index) {
    this.#cursor = clamp(index, 0, (this.#content?.rows.length ?? 0) - 1);
    const top = this.#cursor * this.#rowHeight;
    this.#scrollTo(clamp(this.frame.scrollTop * this.#pace(), top + this.#rowHeight - this.#room(), top));
    this.#draw();
    this.#drawn.get(this.#cursor)?.focus({ preventScroll: true });
  }

  /** @param {number} index */
  center(index) {
    this.#cursor = index;
    this.#scrollTo(index * this.#rowHeight - this.#room() / 2);
    this.#draw();
  }

  rewind() {
    [this.#cursor, this.frame.scrollTop] = [0, 0];
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #takeKey(event) {
    if (!this.#content) return false;
    const index = (this.#cursor = Number(closest(event, "[data-row]")?.dataset.row));
    const { rows, activate, onKey } = this.#content;
    if (onKey?.(rows[index], event, index)) return true;
    const page = Math.max(1, Math.floor(this.#room() / this.#rowHeight) - 1);
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[
      event.key
    ];
    if (step) this.moveTo(index + step);
    else if (event.key === "Enter" || event.key === " ") activate(rows[index], event);
    else return false;
    return true;
  }

  #room() {
    return this.frame.clientHeight - this.head.offsetHeight;
  }

  /** The pixels of rows that pass for each that is scrolled. */
  #pace() {
    const height = (this.#content?.rows.length ?? 0) * this.#rowHeight;
    return height > TALLEST ? (height - this.#room()) / (TALLEST - this.#room()) : 1;
  }

  /** @param {number} top */
  #scrollTo(top) {
    this.frame.scrollTop = Math.ceil(top / this.#pace());
  }

  #draw() {
    if (!this.#content) return;
    const [{ rows, draw }, height, { scrollTop }] = [this.#content, this.#rowHeight, this.frame];
    const top = scrollTop * this.#pace();
    const first = Math.max(0, Math.floor(top / height) - SPARE_ROWS);
    const end = Math.min(rows.length, Math.ceil((top + this.#room()) / height) + SPARE_ROWS);
    const wanted = new Set(Array.from({ length: end - first }, (_, at) => first + at));
    if (rows.length > 0) wanted.add(this.#cursor);
    for (const [index, row] of this.#drawn) {
      if (wanted.has(index) || row === document.activeElement) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    for (const index of wanted) {
      if (this.#drawn.has(index)) continue;
      const row = draw(rows[index]);
      Object.assign(row, { role: "row", ariaRowIndex: index + 2 }).dataset.row = String(index);
      const next = Math.min(...[...this.#drawn.keys()].filter((other) => other > index));
      this.#body.insertBefore(row, this.#drawn.get(next) ?? null);
      this.#drawn.set(index, row);
    }
    for (const [index, row] of this.#drawn) {
      row.style.top = `${clamp(index * height - top + scrollTop, -height, TALLEST - height)}px`;
      row.tabIndex = index === this.#cursor ? 0 : -1;
    }
  }
}
