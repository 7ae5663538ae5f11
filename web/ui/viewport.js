// Panning and zooming a drawing, by pointer, wheel and buttons.

import { clamp } from "../data/collections.js";
import { button, element } from "./dom.js";

/** @import { Area } from "../data/profile.js" */
/** @typedef {{x: number, y: number, scale: number}} Position */

/** Text of 12 px is then still 11. */
const READABLE = 0.92;
const MARGIN = 14;

export class Viewport {
  /** @type {WeakMap<object, Position>} */
  #positions = new WeakMap();
  /** @type {Position} */
  #position = { x: 0, y: 0, scale: 1 };
  #frame;
  #content;

  /** @param {Element} frame @param {SVGGraphicsElement} content */
  constructor(frame, content) {
    this.#frame = frame;
    this.#content = content;
    let dragged = 0;
    frame.addEventListener("pointerdown", () => (dragged = 0));
    frame.addEventListener("pointermove", (event) => {
      const { buttons, movementX, movementY } = /** @type {PointerEvent} */ (event);
      if (buttons !== 1) return;
      dragged += Math.abs(movementX) + Math.abs(movementY);
      this.#move({ x: this.#position.x + movementX, y: this.#position.y + movementY });
    });
    // The end of a drag is no click.
    frame.addEventListener("click", (event) => dragged > 4 && event.stopPropagation(), true);
    const onWheel = (/** @type {Event} */ event) => {
      const [{ deltaY, clientX, clientY }, { left, top }] = [/** @type {WheelEvent} */ (event), this.#room()];
      event.preventDefault();
      this.#zoom(0.998 ** deltaY, clientX - left, clientY - top);
    };
    frame.addEventListener("wheel", onWheel, { passive: false });
    this.buttons = element("div", { class: "switch", role: "group", "aria-label": "Zoom" }, [
      button({ "aria-label": "Zoom out" }, ["−"], () => this.#zoom(0.8)),
      button({ "aria-label": "Zoom in" }, ["+"], () => this.#zoom(1.25)),
      button({}, ["Fit"], () => this.#place(this.#fitting(), { x: 0, y: 0 })),
    ]);
  }

  /**
   * A drawing stays where it was left. A new one opens round `start`, with text that can be read.
   * @param {object} drawing @param {{x: number, y: number}} start
   */
  open(drawing, start) {
    const known = this.#positions.get(drawing);
    this.#positions.set(drawing, (this.#position = known ?? { ...this.#position }));
    if (known) this.#move({});
    else this.#place(Math.max(READABLE, this.#fitting()), start);
  }

  /** Brings an area into the middle, unless its own middle is in sight. @param {Area} area */
  reveal(area) {
    const [{ x, y, scale }, { width, height }] = [this.#position, this.#room()];
    const [left, top] = [x + area.x * scale, y + area.y * scale];
    if (left < 0 || left > width || top < 0 || top > height) this.#place(Math.max(scale, READABLE), area);
  }

  #room() {
    return this.#frame.getBoundingClientRect();
  }

  #fitting() {
    const [room, { width, height }] = [this.#room(), this.#content.getBBox()];
    return Math.min(1, (room.width - 2 * MARGIN) / width, (room.height - 2 * MARGIN) / height);
  }

  /** Puts a point as near to the middle as leaves no side empty. @param {number} scale @param {{x: number, y: number}} point */
  #place(scale, point) {
    const [room, bounds] = [this.#room(), this.#content.getBBox()];
    /** @type {(axis: "x" | "y", size: "width" | "height") => number} */
    const along = (axis, size) => {
      const [start, end] = [
        MARGIN - bounds[axis] * scale,
        room[size] - MARGIN - (bounds[axis] + bounds[size]) * scale,
      ];
      return end >= start ? (start + end) / 2 : clamp(room[size] / 2 - point[axis] * scale, end, start);
    };
    this.#move({ x: along("x", "width"), y: along("y", "height"), scale });
  }

  /** @param {number} factor */
  #zoom(factor, atX = this.#room().width / 2, atY = this.#room().height / 2) {
    const { x, y, scale } = this.#position;
    const step = clamp(scale * factor, this.#fitting() / 2, 4) / scale;
    this.#move({ x: atX - (atX - x) * step, y: atY - (atY - y) * step, scale: scale * step });
  }

  /** @param {Partial<Position>} change */
  #move(change) {
    const { x, y, scale } = Object.assign(this.#position, change);
    this.#content.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }
}
