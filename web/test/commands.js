// What the other commands print, in the form in which `browser.js` reads a page.

import { run } from "./browser.js";

/** The options for the fields of an address. */
export const optionsOf = (fields) =>
  Object.entries(fields).flatMap(([name, value]) =>
    name === "scope" ? ["--mine"] : [value].flat().flatMap((it) => [`--${name}`, it]),
  );

/** The rows below the first line that matches. Each figure ends where its title does. */
function tableOf(text, titles) {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => titles.test(line));
  if (start < 0) return [];
  const ends = [...lines[start].matchAll(/\S+( \S+)?/g)]
    .filter(([it]) => it !== "function")
    .map((it) => it.index + it[0].length);
  return lines
    .slice(
      start + 1,
      lines.findIndex((line, at) => at > start && /^$|^. marks|^self costs/.test(line)),
    )
    .map((line) => [
      ...ends.map((end, at) => line.slice(ends[at - 1] ?? 0, end).trim()),
      line.slice(ends.at(-1)).trim(),
    ]);
}

/** What the tooltip of a function's row says. */
const titleOf = ({ name, file, object }) =>
  `${name.slice(0, 1000)}\n${[file, object].filter((it) => it && it !== "???").join(" in ")}`.trim();

export function report(words) {
  const { functions } = JSON.parse(run("callgrind-report", "--json", ...words));
  const rows = tableOf(run("callgrind-report", "--all", ...words), /^ *self +%/);
  return rows.map(([self, selfShare, total, totalShare, ...rest], at) => ({
    title: titleOf(functions[at]),
    self,
    "self-share": selfShare,
    // Without calls the report has no totals.
    ...(rest.length > 0 && { total, "total-share": totalShare }),
    calls: rest.length > 1 ? rest[0] : "",
  }));
}

export function neighbours(words, name) {
  const rows = tableOf(run("callgrind-report", "--full-names", "--function", name, ...words), /^ *cost +%/);
  const calls = rows.map((row) => ({
    label: row
      .at(-1)
      .replace(
        / \((recursion|within the cycle|through removed code|through frames that were not recorded)\)$/,
        "",
      ),
    cost: row[0],
    "cost-share": row[1],
    calls: row.length > 3 ? row[2] : "",
  }));
  const middle = calls.findIndex(({ label }) => /^(no )?callees:?$/.test(label));
  return { callers: calls.slice(3, middle), callees: calls.slice(middle + 1) };
}

/** The functions that have changed. `sort` is `self` or `total`. */
export function diff(words, sort) {
  const all = JSON.parse(run("callgrind-diff", "--json", "--sort", sort, ...words)).functions;
  const functions = all.filter((it) => it.change || !it.old || !it.new || it.old.calls !== it.new.calls);
  const rows = tableOf(run("callgrind-diff", "--all", "--sort", sort, ...words), /^ *old \w+ +new /);
  return rows.map(([, cost, change], at) => ({
    title: titleOf(functions[at]),
    [sort]: cost || "0",
    [`${sort}-change`]: change,
    status: !functions[at].old ? "new" : !functions[at].new ? "gone" : "",
  }));
}

/** Each path of `callgrind2folded` with its self cost. */
export const folded = (words) =>
  run("callgrind2folded", "--full-names", ...words)
    .split("\n")
    .filter(Boolean)
    .map((line) => ({
      stack: line.slice(0, line.lastIndexOf(" ")).split(";"),
      cost: Number(line.split(" ").at(-1)),
    }));

/** The same as a tree, perhaps from the bottom up. */
export function treeOf(paths, isUpward) {
  const root = { total: 0, own: 0, children: new Map() };
  for (const { stack, cost } of paths) {
    let node = root;
    root.total += cost;
    for (const name of isUpward ? [...stack].reverse() : stack) {
      if (!node.children.has(name)) node.children.set(name, { total: 0, own: 0, children: new Map() });
      node = node.children.get(name);
      node.total += cost;
    }
    node.own += cost;
  }
  return root;
}
