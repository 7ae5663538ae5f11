// Making elements. Text is only ever set as text, so no name can become markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} made
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (child) made.append(child);
  }
  return made;
}

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => HTMLElement} */
export const element = (tag, attributes = {}, children = []) =>
  filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => SVGElement} */
export const shape = (tag, attributes = {}, children = []) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(...names: (string | false | undefined)[]) => string} */
export const classes = (...names) => names.filter(Boolean).join(" ");

/** @type {(attributes: Attributes, children: Child[], act: () => void) => HTMLElement} */
export function button(attributes, children, act) {
  const made = element("button", { type: "button", ...attributes }, children);
  made.addEventListener("click", act);
  return made;
}

/** @type {(text: string) => HTMLElement} */
export const emptiness = (text) => element("p", { class: "empty" }, [text]);

/**
 * Makes a group of items one stop for the Tab key, within which the arrow keys move.
 * @type {(group: Element, items: string) => void}
 */
export function rove(group, items) {
  const all = () => /** @type {HTMLElement[]} */ ([...group.querySelectorAll(items)]);
  const start = all().find((item) => item.matches('[aria-selected="true"], .chosen')) ?? all()[0];
  start?.setAttribute("tabindex", "0");
  group.addEventListener("keydown", (event) => {
    const { key, target } = /** @type {KeyboardEvent} */ (event);
    const list = all();
    const at = list.indexOf(/** @type {HTMLElement} */ (target));
    if (at < 0 || event.defaultPrevented) return;
    /** @type {Record<string, number>} */
    const moves = {
      ArrowUp: at - 1,
      ArrowLeft: at - 1,
      ArrowDown: at + 1,
      ArrowRight: at + 1,
      Home: 0,
      End: list.length - 1,
    };
    const next = list[moves[key]];
    if (next) {
      list[at].setAttribute("tabindex", "-1");
      next.setAttribute("tabindex", "0");
      next.focus();
    } else if (key === "Enter" || key === " ") {
      list[at].dispatchEvent(new MouseEvent("click", { bubbles: true }));
    } else {
      return;
    }
    event.preventDefault();
  });
}

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 * @returns {Map<K, T[]>}
 */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
