// Panning and zooming a drawing, by pointer, wheel and keys.

import { button, element } from "./dom.js";

/** @import { Area } from "./data.js" */

/** Below this scale, labels cannot be read. */
const READABLE = 0.6;

/** @type {WeakMap<object, {x: number, y: number, scale: number}>} */
const viewports = new WeakMap();

/**
 * Lets `content` be moved within `frame`, and gives the buttons for it. The position is kept for
 * as long as `subject` is the same, unless that would hide `focus`.
 * @type {(frame: SVGElement, content: SVGElement, subject: object, focus: Area) => HTMLElement}
 */
export function movable(frame, content, subject, focus) {
  const room = frame.getBoundingClientRect();
  const bounds = /** @type {SVGGraphicsElement} */ (content).getBBox();
  const fitting = Math.min(1, (room.width - 24) / bounds.width, (room.height - 24) / bounds.height);
  /** @type {(x: number, y: number, scale: number) => {x: number, y: number, scale: number}} */
  const centred = (x, y, scale) => ({ x: room.width / 2 - x * scale, y: room.height / 2 - y * scale, scale });
  const whole = () => centred(bounds.x + bounds.width / 2, bounds.y + bounds.height / 2, fitting);
  const view =
    viewports.get(subject) ??
    (fitting >= READABLE ? whole() : { ...centred(focus.x, 0, READABLE), y: 12 - bounds.y * READABLE });
  const [x, y] = [view.x + focus.x * view.scale, view.y + focus.y * view.scale];
  if (x < 0 || x > room.width || y < 0 || y > room.height)
    Object.assign(view, centred(focus.x, focus.y, view.scale));
  viewports.set(subject, view);

  /** @type {(change: Partial<typeof view>) => void} */
  const move = (change) => {
    Object.assign(view, change);
    content.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
  };
  /** @type {(factor: number, x?: number, y?: number) => void} */
  const zoom = (factor, x = room.width / 2, y = room.height / 2) => {
    const step = Math.min(4, Math.max(fitting / 2, view.scale * factor)) / view.scale;
    move({ x: x - (x - view.x) * step, y: y - (y - view.y) * step, scale: view.scale * step });
  };
  move({});

  let dragged = 0;
  frame.addEventListener("pointerdown", () => (dragged = 0));
  frame.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (buttons !== 1) return;
    dragged += Math.abs(movementX) + Math.abs(movementY);
    move({ x: view.x + movementX, y: view.y + movementY });
  });
  // The end of a drag is no click.
  frame.addEventListener(
    "click",
    (event) => dragged > 4 && event.detail > 0 && event.stopPropagation(),
    true,
  );
  frame.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      zoom(0.998 ** event.deltaY, event.clientX - room.left, event.clientY - room.top);
    },
    { passive: false },
  );
  content.addEventListener("focusin", ({ target }) => {
    const { left, right, top, bottom } = /** @type {Element} */ (target).getBoundingClientRect();
    if (right < room.left || left > room.right || bottom < room.top || top > room.bottom) {
      move({
        x: view.x + (room.left + room.right - left - right) / 2,
        y: view.y + (room.top + room.bottom - top - bottom) / 2,
      });
    }
  });
  return element("div", { class: "switch", role: "group", "aria-label": "Zoom" }, [
    button({ "aria-label": "Zoom out" }, ["−"], () => zoom(0.8)),
    button({ "aria-label": "Zoom in" }, ["+"], () => zoom(1.25)),
    button({}, ["Fit"], () => move(whole())),
  ]);
}
