// Made-up recordings that are larger in every way than what a page could once hold.

/** Gives whole numbers below a bound, the same for the same seed. */
export function chance(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  return Object.assign(below, { of: (items) => items[below(items.length)] });
}

const range = (count) => [...Array(count).keys()];
const LIBRARY = ["qsort", "memcpy", "malloc"];

/**
 * The text of `perf script` for 2 seconds of 200 threads. It has 10,500 functions `leaf_N`, a `hub` with 300
 * callees, a recursion 700 deep, and a library that calls back. Run 2 lacks some functions and has others.
 */
export function largeRun(run) {
  const random = chance(run);
  const leaves = range(10_500).map((it) => `leaf_${it + (run - 1) * 700}`);
  const step = () => (random(6) ? `step_${random(40)}` : random.of(LIBRARY));
  const stacks = [
    ...leaves.map((leaf) => [...range(1 + random(3)).map(step), leaf]),
    ...range(3000).map(() => range(1 + random(6)).map(step)),
    ...range(1500).map((it) => ["hub", `spoke_${it % 300}`]),
    ...range(30).map((it) => [
      ...range(700 - it * 20).map((depth) => (depth % 2 ? "pong" : "ping")),
      "bottom",
    ]),
    ...range(run === 1 ? 2000 : 3).map(() => ["step_1", "made_cheap"]),
  ];
  const samples = stacks.map((stack) => ({ stack, order: random(1e9) })).sort((a, b) => a.order - b.order);
  const lines = samples.map(({ stack }, at) => {
    const [thread, time] = [random(2) ? random(200) : random(4), 100 + (2 * at) / samples.length];
    const frames = ["main", ...stack].reverse().map((name) => {
      return `\t1000 ${name}+0x1 (${LIBRARY.includes(name) ? "/usr/lib/libc.so.6" : "/opt/app"})\n`;
    });
    const period = 1000 + random(9000) + (stack.length > 50 ? 300_000 : 0);
    return `pool-${thread} 7/${1000 * run + thread} ${time.toFixed(6)}: ${period} cycles:\n${frames.join("")}\n`;
  });
  return lines.join("");
}

/** A selection of `largeRun`, as the fields of an address. */
export function randomSelection(random) {
  const from = random(1500);
  const ways = {
    scope: "mine",
    thread: random.of([["pool-1"], ["pool-1*", "pool-2"], ["pool-?"], [`pool-${random(200)}`, "pool-0"]]),
    time: `${from}ms..${from + 100 + random(900)}ms`,
    focus: random.of([["hub", "ping"], [`step_${random(40)}`], ["libc.so*"], ["leaf_1*", "qsort"]]),
    ignore: random.of([["qsort"], ["step_?"], ["spoke_2*", "bottom"]]),
  };
  return Object.fromEntries(Object.entries(ways).filter(() => random(2)));
}
