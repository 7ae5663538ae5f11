// Drawing with the page's colours and type.

import { wordStart } from "../data/catalog.js";
import { obtain } from "../data/collections.js";

/** @type {Map<string, string>} */
const colors = new Map();
/** @type {Map<string, number>} */
const widths = new Map();
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

const FONT = "12px system-ui, sans-serif";
export const FONT_OF_TABLES = "13px system-ui, sans-serif";

/** @type {(name: string) => string} */
export const color = (name) =>
  obtain(colors, name, () => getComputedStyle(document.body).getPropertyValue(`--${name}`));

/** @type {(redraw: () => void) => void} */
export function onThemeChange(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    colors.clear();
    redraw();
  });
}

/** @type {(text: string, font?: string) => number} */
export function textWidth(text, font = FONT) {
  let width = 0;
  for (const character of text) {
    width += obtain(widths, character + font, () => {
      ruler.font = font;
      return ruler.measureText(character).width;
    });
  }
  return width;
}

/**
 * A name without its front, as far as it is too wide. Its last word loses its middle instead.
 * @type {(name: string, room: number) => string}
 */
export function fitted(name, room) {
  const fits = (/** @type {string} */ text) => text.length < room / 2 && textWidth(text) <= room;
  if (fits(name)) return name;
  const word = name.slice(wordStart(name));
  const [first, last] = [[...word.slice(0, room / 2)], [...name.slice(-room / 2)]];
  const keepsWord = fits(`…${word}`);
  let [head, tail, left] = ["", "", room - textWidth("…")];
  for (let step = 0; ; step++) {
    const isOfHead = !keepsWord && step % 3 < 2;
    const character = isOfHead ? first.shift() : last.pop();
    if (!character || (left -= textWidth(character)) < 0) return step < 3 ? "" : `${head}…${tail}`;
    if (isOfHead) head += character;
    else tail = character + tail;
  }
}

/**
 * Clears a canvas and gives it a size, in the pixels of the styles.
 * @type {(canvas: HTMLCanvasElement, width: number, height: number) => CanvasRenderingContext2D}
 */
export function cleared(canvas, width, height) {
  const [columns, rows] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) [canvas.width, canvas.height] = [columns, rows];
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  Object.assign(pen, { font: FONT, textBaseline: "middle", globalAlpha: 1 });
  return pen;
}

/** @type {() => HTMLCanvasElement} */
export const newCanvas = () => document.createElement("canvas");
