// Telling what is new since a view was last drawn, so that it scrolls only for a reason.

/**
 * Gives a test of whether its arguments differ from those of the call before.
 * @type {() => (...values: unknown[]) => boolean}
 */
export function changeTest() {
  /** @type {unknown[] | undefined} */
  let before;
  return (...values) => {
    const hasChanged = values.some((value, at) => !before || value !== before[at]);
    before = values;
    return hasChanged;
  };
}

/**
 * Gives a function that makes a value anew only if what that depends on has changed.
 * @type {() => <V>(depends: unknown[], make: () => V) => V}
 */
export function lastValue() {
  const hasChanged = changeTest();
  /** @type {any} */
  let value;
  return (depends, make) => (hasChanged(...depends) ? (value = make()) : value);
}
