// What arrays and maps lack.

/**
 * The value of a key, which is made if there is none yet.
 * @type {<K, V>(map: {get(key: K): V | undefined, set(key: K, value: V): unknown}, key: K, make: () => V) => V}
 */
export function obtain(map, key, make) {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** @type {<T, K>(items: Iterable<T>, keyOf: (item: T) => K) => Map<K, T[]>} */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) obtain(groups, keyOf(item), () => /** @type {unknown[]} */ ([])).push(item);
  return groups;
}

/** @type {<T>(items: Iterable<T>, valueOf: (item: T) => number) => number} */
export function sumOf(items, valueOf) {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}

/**
 * The first item with the highest value.
 * @type {<T>(items: Iterable<T>, valueOf: (item: T) => number) => T | undefined}
 */
export function greatest(items, valueOf) {
  let [best, most] = [/** @type {any} */ (undefined), -Infinity];
  for (const item of items) {
    const value = valueOf(item);
    if (value > most) [best, most] = [item, value];
  }
  return best;
}

/**
 * The first index in a range that is not before what is sought, or else its end.
 * @type {(start: number, end: number, isBefore: (index: number) => boolean) => number}
 */
export function bisect(start, end, isBefore) {
  while (start < end) {
    const middle = (start + end) >>> 1;
    if (isBefore(middle)) start = middle + 1;
    else end = middle;
  }
  return start;
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @type {(a: string, b: string) => number} */
export const compareTexts = (a, b) => Number(a > b) - Number(a < b);

/** Keeps the values of the last few keys, for what is too large to keep for good. @template V */
export class Recent {
  /** @type {Map<string, V>} */
  #values = new Map();
  #most;

  /** @param {number} most */
  constructor(most) {
    this.#most = most;
  }

  /** @param {unknown} key Anything that JSON can hold. @param {() => V} make */
  get(key, make) {
    const text = JSON.stringify(key);
    const value = this.#values.get(text) ?? make();
    this.#values.delete(text);
    this.#values.set(text, value);
    if (this.#values.size > this.#most) this.#values.delete([...this.#values.keys()][0]);
    return value;
  }
}
