// Branches as boxes on a canvas, for the flame graph and the map: their colours, tooltips and keys.

import { changeText, costAndShareText, costText } from "../data/format.js";
import { LUMP, ROOT } from "../data/paths.js";
import { cleared, color, fitted, newCanvas } from "./canvas.js";
import { isShortcut } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Branch } from "../data/paths.js" */
/** @import { Area } from "../data/profile.js" */
/** @import { View } from "./view.js" */
/**
 * An area by its corner. A `tag` lies on the first line of a later box, whose text starts at its `indent`.
 * @typedef {Area & {branch: Branch, text?: string, indent?: number, isTag?: boolean}} Box
 *
 * @typedef {object} Picture
 * @property {View} view
 * @property {Box[]} boxes Each after its parent, and before its parent's next child.
 * @property {(branch: Branch) => void} activate
 * @property {(branch: Branch) => string} [remark]
 * @property {boolean} showsChange
 */

export const LINE_HEIGHT = 19;

export class Boxes {
  /** @type {Picture | undefined} */
  #picture;
  /** Where the keyboard is. @type {Box | undefined} */
  #cursor;
  #canvas = newCanvas();
  #frame;

  /** @param {HTMLElement} frame It may scroll. The canvas covers what is in sight. */
  constructor(frame) {
    this.#frame = frame;
    frame.prepend(this.#canvas);
    this.#canvas.addEventListener("pointermove", (event) => {
      const box = this.#boxAt(event);
      this.#canvas.style.cursor = box ? "pointer" : "";
      if (box) this.#describe(box, event.clientX, event.clientY);
      else hideTooltip();
    });
    this.#canvas.addEventListener("pointerleave", hideTooltip);
    this.#canvas.addEventListener("click", (event) => {
      this.#cursor = this.#boxAt(event);
      if (this.#cursor) this.#picture?.activate(this.#cursor.branch);
    });
    frame.addEventListener("scroll", () => this.#draw());
    frame.addEventListener("focus", () => frame.matches(":focus-visible") && this.#moveTo(this.#cursor));
    frame.addEventListener("blur", () => (hideTooltip(), this.#draw()));
    frame.addEventListener("keydown", (event) => {
      if (!isShortcut(event) && this.#takeKey(event.key)) event.preventDefault();
    });
  }

  /** @param {Picture} picture */
  show(picture) {
    const before = this.#cursor?.branch;
    const isSame = (/** @type {Box} */ { branch }) =>
      branch.depth === before?.depth && branch.offset === before.offset;
    this.#picture = picture;
    this.#cursor = picture.boxes.find(isSame) ?? picture.boxes[0];
    this.#draw();
  }

  /** @param {MouseEvent} event */
  #boxAt({ clientX, clientY }) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top + this.#frame.scrollTop];
    const under = this.#picture?.boxes.filter(
      (it) => it.y <= y && y < it.y + it.height && it.x <= x && x < it.x + it.width,
    );
    return under?.find((box) => box.isTag) ?? under?.at(-1);
  }

  /** @param {string} key */
  #takeKey(key) {
    if (!this.#picture || !this.#cursor) return false;
    const [{ boxes, activate }, { branch }] = [this.#picture, this.#cursor];
    const at = boxes.indexOf(this.#cursor);
    const level = boxes.filter((box) => box.branch.depth === branch.depth);
    /** @type {Record<string, () => Box | undefined>} */
    const moves = {
      ArrowUp: () =>
        boxes
          .slice(0, at)
          .reverse()
          .find((box) => box.branch.depth < branch.depth),
      ArrowDown: () => [boxes[at + 1]].find((box) => box?.branch.depth > branch.depth),
      ArrowLeft: () => level[level.indexOf(boxes[at]) - 1],
      ArrowRight: () => level[level.indexOf(boxes[at]) + 1],
      Home: () => level[0],
      End: () => level.at(-1),
    };
    if (key === "Enter" || key === " ") activate(branch);
    else if (key in moves) this.#moveTo(moves[key]() ?? this.#cursor);
    else return false;
    return true;
  }

  /** @param {Box | undefined} box */
  #moveTo(box) {
    if (!box) return;
    const frame = this.#frame;
    this.#cursor = box;
    frame.scrollTop = Math.min(box.y, Math.max(frame.scrollTop, box.y + LINE_HEIGHT - frame.clientHeight));
    this.#draw();
    const { left, top } = frame.getBoundingClientRect();
    this.#describe(box, left + box.x, top + box.y - frame.scrollTop + LINE_HEIGHT / 2);
  }

  /** @param {Box} box @param {number} x @param {number} y */
  #describe({ branch }, x, y) {
    if (!this.#picture) return;
    const { view, remark, showsChange } = this.#picture;
    const [{ catalog, unit, now }, { id, total, old }] = [view, branch];
    const isGuess = id !== ROOT && now.hasShares;
    showTooltip(x, y, [
      id === ROOT ? "All" : id === LUMP ? "Calls that are too narrow to draw" : catalog.labels[id],
      costAndShareText(unit, total, now.total, isGuess),
      showsChange &&
        id !== LUMP &&
        `${changeText(unit, total, old, isGuess)}, from ${costText(unit, old, isGuess)}`,
      remark?.(branch),
      id >= 0 && catalog.place(id),
    ]);
  }

  #draw() {
    if (!this.#picture) return;
    const [{ boxes }, { scrollTop, clientWidth, clientHeight }] = [this.#picture, this.#frame];
    const pen = cleared(this.#canvas, clientWidth, clientHeight);
    pen.translate(0, -scrollTop);
    const inSight = boxes.filter((box) => box.y + box.height > scrollTop && box.y < scrollTop + clientHeight);
    for (const box of inSight) if (!box.isTag) paint(pen, box, this.#picture);
    for (const box of inSight) if (box.isTag) paint(pen, box, this.#picture);
    if (this.#cursor && this.#frame.matches(":focus-visible")) outline(pen, this.#cursor, "accent");
  }
}

/** Lets neighbours differ, and a function look the same wherever it is. @param {number} id */
const shadeOf = (id) => 1 - 0.09 * ((Math.imul(id, 0x9e3779b1) >>> 30) & 3);

/** @type {(pen: CanvasRenderingContext2D, area: Area, name: string) => void} */
function outline(pen, { x, y, width, height }, name) {
  Object.assign(pen, { strokeStyle: color(name), lineWidth: 2 });
  pen.strokeRect(x + 1, y + 1, Math.max(width - 3, 0.1), height - 3);
}

/** @type {(pen: CanvasRenderingContext2D, box: Box, picture: Picture) => void} */
function paint(pen, box, { view: { catalog, matches, chosen }, showsChange }) {
  const { x, y, width, height, branch, indent = 0 } = box;
  const { id, total, old } = branch;
  /** @type {(name: string, strength: number) => void} */
  const cover = (name, strength) => {
    Object.assign(pen, { fillStyle: color(name), globalAlpha: strength });
    pen.fillRect(x, y, width > 2 ? width - 1 : width, height - 1);
    pen.globalAlpha = 1;
  };
  if (height > LINE_HEIGHT || box.isTag) {
    pen.fillStyle = color("page");
    pen.fillRect(x - 1, y - 1, width + 1, height + 1);
  }
  if (id === LUMP) cover("system", 0.45);
  else if (matches?.[id]) cover("match", 1);
  else
    cover(
      id === ROOT || showsChange ? "system" : catalog.owner(id),
      matches || showsChange ? 0.45 : shadeOf(id),
    );
  if (showsChange && total !== old && !matches?.[id]) {
    cover(
      total > old ? "worse" : "better",
      (matches ? 0.45 : 1) * Math.sqrt(Math.abs(total - old) / Math.max(total, old)),
    );
  }
  if (id === chosen) outline(pen, box, "text");
  if (width - indent < 24 || height < 14 || (id === LUMP && !box.text)) return;
  pen.fillStyle = color("text");
  const text = box.text ?? (id === ROOT ? "All" : catalog.labels[id]);
  pen.fillText(fitted(text, width - indent - 8), x + indent + 4, y + Math.min(height, LINE_HEIGHT) / 2);
}
