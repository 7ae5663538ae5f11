// Unpacking the page's data. `src/render/html/block.rs` describes the bytes.

import { obtain } from "./collections.js";

/** @typedef {{name: string, length: number, width: number, factor: number, hasSteps: boolean}} Column */

export class Block {
  /** @type {Map<string, [Column, Uint8Array]>} */
  #columns = new Map();

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    let at = 4 + new DataView(buffer).getUint32(0, true);
    const head = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, at - 4)));
    this.values = head.values;
    for (const column of head.columns) {
      this.#columns.set(column.name, [column, new Uint8Array(buffer, at, column.length * column.width)]);
      at += column.length * column.width;
    }
  }

  /** Whether any number of a column is above 0. @param {string} name */
  hasAny(name) {
    return this.#column(name)[0].width > 0;
  }

  /** A column of indexes or flags. @param {string} name */
  integers(name) {
    const [{ length, width, factor, hasSteps }, bytes] = this.#column(name);
    const numbers = new Int32Array(length);
    numbers.set(bytes.subarray(0, length));
    for (let byte = 1; byte < width; byte++) {
      for (let at = 0, start = byte * length; at < length; at++)
        numbers[at] |= bytes[start + at] << (8 * byte);
    }
    if (width === 0 || (!hasSteps && factor === 1)) return numbers;
    for (let at = 0, sum = 0; at < length; at++) {
      const number = numbers[at];
      numbers[at] = factor * (hasSteps ? (sum += (number >>> 1) ^ -(number & 1)) : number);
    }
    return numbers;
  }

  /** A column of costs, counts or times. @param {string} name */
  numbers(name) {
    const [{ length, width, factor, hasSteps }, bytes] = this.#column(name);
    const numbers = new Float64Array(length);
    numbers.set(bytes.subarray(0, length));
    for (let byte = 1; byte < width; byte++) {
      const [start, weight] = [byte * length, 256 ** byte];
      for (let at = 0; at < length; at++) numbers[at] += bytes[start + at] * weight;
    }
    if (width === 0 || (!hasSteps && factor === 1)) return numbers;
    for (let at = 0, sum = 0; at < length; at++) {
      const number = numbers[at];
      numbers[at] = factor * (hasSteps ? (sum += (bytes[at] & 1 ? -number - 1 : number) / 2) : number);
    }
    return numbers;
  }

  /** @param {string} name */
  #column(name) {
    const column = this.#columns.get(name);
    if (!column) throw new Error(`the data has no column ${name}`);
    return column;
  }
}

/** @type {(text: string) => Uint8Array<ArrayBuffer>} */
function fromBase85(text) {
  const letters = new TextEncoder().encode(text);
  const words = new DataView(new ArrayBuffer(Math.floor(letters.length / 5) * 4));
  for (let at = 1, place = 0; place < words.byteLength; place += 4) {
    let word = 0;
    for (const end = at + 5; at < end; at++)
      word = (Math.imul(word, 85) + letters[at] - (letters[at] > 60 ? 36 : 35)) | 0;
    words.setInt32(place, word);
  }
  return new Uint8Array(words.buffer, 0, words.byteLength - Number(text[0]));
}

/** @type {(text: string) => Promise<Block>} */
async function unpack(text) {
  const bytes = fromBase85(text);
  const stream = new DecompressionStream("gzip");
  const writer = stream.writable.getWriter();
  const written = writer.write(bytes).then(() => writer.close());
  const [buffer] = await Promise.all([new Response(stream.readable).arrayBuffer(), written]);
  return new Block(buffer);
}

/** The blocks of a page, each unpacked and read when it is first wanted. */
export class Store {
  /** @type {Map<string, Promise<any>>} */
  #read = new Map();
  #elementOf;

  /** @param {(id: string) => {textContent: string | null} | null | undefined} elementOf */
  constructor(elementOf) {
    this.#elementOf = elementOf;
  }

  /** @param {string} name */
  has(name) {
    return !!this.#elementOf(`block-${name}`);
  }

  /** What is not compressed. @param {string} id */
  json(id) {
    return JSON.parse(this.#text(id));
  }

  /** @type {<T>(name: string, read: (block: Block) => T) => Promise<T>} */
  get(name, read) {
    return obtain(this.#read, name, async () => {
      const text = this.#text(`block-${name}`);
      return read(await unpack(text[0] === "=" ? this.#text(`block-${text.slice(1)}`) : text));
    });
  }

  /** @param {string} id */
  #text(id) {
    const text = this.#elementOf(id)?.textContent;
    if (!text) throw new Error(`the file lacks its ${id}`);
    return text;
  }
}
