// A border between two panes, which a drag or the arrow keys move.

import { clamp } from "../data/collections.js";
import { amend, currentAddress } from "./address.js";
import { isShortcut } from "./dom.js";

const KEY_STEP = 30;

/**
 * Sets `--size` of the pane before the handle. A double click takes that back.
 * @type {(handle: HTMLElement, field: "width" | "height") => void}
 */
export function makeSplitter(handle, field) {
  const pane = /** @type {HTMLElement} */ (handle.previousElementSibling);
  const isUpright = () => handle.offsetHeight > handle.offsetWidth;
  /** @type {(size: number) => void} */
  const resize = (size) => {
    const room = isUpright() ? innerWidth : innerHeight;
    pane.style.setProperty("--size", `${Math.round(clamp(size, isUpright() ? 160 : 50, room - 380))}px`);
    handle.ariaValueNow = String(Math.round((100 * size) / room));
  };
  handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
  handle.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    const { left, top } = pane.getBoundingClientRect();
    if (handle.hasPointerCapture(pointerId)) resize(isUpright() ? clientX - left : clientY - top);
  });
  const note = () => amend({ [field]: pane.style.getPropertyValue("--size").replace("px", "") });
  handle.addEventListener("pointerup", note);
  handle.addEventListener("keyup", note);
  handle.addEventListener("dblclick", () => (pane.style.removeProperty("--size"), note()));
  if (Number(currentAddress()[field]) > 0)
    pane.style.setProperty("--size", `${Number(currentAddress()[field])}px`);
  handle.addEventListener("keydown", (event) => {
    const sign = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!sign || isShortcut(event)) return;
    resize((isUpright() ? pane.offsetWidth : pane.offsetHeight) + sign * KEY_STEP);
    event.preventDefault();
  });
}
