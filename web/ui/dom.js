// Making elements. Text is only ever set as text, so no name can become markup.

import { wordStart } from "../data/catalog.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** @type {<E extends Element>(parent: E, children: Child[]) => E} */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    if (child) parent.append(child);
  }
  return parent;
}

/** @type {<E extends Element>(made: E, attributes: Attributes) => E} */
function withAttributes(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  return made;
}

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => HTMLElement} */
export const element = (tag, attributes = {}, children = []) =>
  fill(withAttributes(document.createElement(tag), attributes), children);

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => SVGElement} */
export const shape = (tag, attributes = {}, children = []) =>
  fill(withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

/**
 * The page's policy allows no `style` attribute, but it does allow this.
 * @type {<E extends HTMLElement | SVGElement>(made: E, styles: Record<string, string>) => E}
 */
export function styled(made, styles) {
  for (const [name, value] of Object.entries(styles)) made.style.setProperty(name, value);
  return made;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const fieldById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(event: Event, selector: string) => HTMLElement | null} */
export const closest = ({ target }, selector) =>
  target instanceof Element ? target.closest(selector) : null;

/** @type {(...names: (string | false | undefined)[]) => string} */
export const classes = (...names) => names.filter(Boolean).join(" ");

/** @type {(attributes: Attributes, children: Child[], act: () => void) => HTMLElement} */
export function button(attributes, children, act) {
  const made = element("button", { type: "button", ...attributes }, children);
  made.addEventListener("click", act);
  return made;
}

/**
 * Buttons of which one is pressed.
 * @type {(name: string, choices: string[][], current: string, choose: (value: string) => void) => HTMLElement}
 */
export const switcher = (name, choices, current, choose) =>
  element(
    "div",
    { class: "switch", role: "group", "aria-label": name },
    choices.map(([value, text]) =>
      button({ "aria-pressed": value === current, "data-key": `${name} ${value}` }, [text], () =>
        choose(value),
      ),
    ),
  );

/** @type {(value: string, text: string) => HTMLElement} */
export const option = (value, text) => element("option", { value }, [text]);

/**
 * A name that loses its front where it lacks room, and then the middle of its last word.
 * @type {(name: string) => HTMLElement}
 */
export function shortened(name) {
  const start = wordStart(name);
  const tail = name.length - start > 20 ? [...name.slice(-20)].slice(-9).join("") : "";
  return element("span", { class: "shortened" }, [
    start > 0 && element("span", { dir: "rtl" }, [element("bdi", { dir: "ltr" }, [name.slice(0, start)])]),
    element("span", {}, [name.slice(start, name.length - tail.length)]),
    tail && element("b", {}, [tail]),
  ]);
}

/** Whether a key is the browser's, as Alt+Left is. @param {KeyboardEvent} event */
export const isShortcut = (event) => event.altKey || event.ctrlKey || event.metaKey;

/**
 * Lets the focus survive that its element is made anew, if that has a `data-key`.
 * @type {(redraw: () => void) => void}
 */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const [key, home] = [focused?.getAttribute("data-key"), focused?.closest("[data-home]")];
  redraw();
  if (!key || !home || focused?.isConnected) return;
  const stops = /** @type {HTMLElement[]} */ ([...home.querySelectorAll("[data-key]")]);
  const next =
    stops.find((it) => it.getAttribute("data-key") === key) ??
    stops[0] ??
    Object.assign(home, { tabIndex: -1 });
  next.focus({ preventScroll: true });
}

/** @type {(watched: Element, redraw: () => void) => void} */
export function onResize(watched, redraw) {
  new ResizeObserver(() => {
    watched.ariaBusy = "true";
    // A redraw may bring a scroll bar, which is another resize.
    requestAnimationFrame(() => {
      watched.ariaBusy = "false";
      if (watched.clientWidth > 0) redraw();
    });
  }).observe(watched);
}
