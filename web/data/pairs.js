// The figures of a run without stacks. They stand in tables, and those of several parts are added up.

import { bisect, greatest, obtain } from "./collections.js";
import {
  COST_IS_ESTIMATE,
  GETS_LESS,
  GETS_MORE,
  addCall,
  noCall,
  noFigures,
  shapeIndexes,
} from "./figures.js";
import { Forest } from "./forest.js";
import { Chains, Weighed } from "./weighed.js";

/** @import { Block } from "./blocks.js" */
/** @import { Between, Call, Figures, Line } from "./figures.js" */

/** One scope, event and set of parts. `src/render/html/runs.rs` has its columns. */
export class Table {
  /** @param {Block} block @param {number} functionCount */
  constructor(block, functionCount) {
    /** @type {Pick<Figures, "total" | "isTotalEstimate" | "countsCalls" | "hasShares">} */
    this.head = block.values;
    this.functions = block.integers("functions");
    this.own = block.numbers("own");
    this.inclusive = block.numbers("inclusive");
    this.calls = block.numbers("calls");
    this.flags = block.integers("flags");

    /** The calls of the lines follow these in the next four. */
    this.callers = block.integers("callers");
    this.callees = block.integers("callees");
    this.callCosts = block.numbers("callCosts");
    this.callCounts = block.numbers("callCounts");
    this.callFlags = block.integers("callFlags");

    this.lineFunctions = block.integers("lineFunctions");
    this.lineFiles = block.integers("lineFiles");
    this.lines = block.numbers("lines");
    this.lineOwn = block.numbers("lineOwn");
    /** By line: its first call. */
    this.lineStarts = new Int32Array(this.lines.length + 1).fill(this.callers.length);
    block
      .integers("lineCalls")
      .forEach((count, at) => (this.lineStarts[at + 1] = this.lineStarts[at] + count));

    const ids = block.integers("pathFunctions");
    const forest = new Forest(block.integers("rises"), functionCount, (node) => ids[node - 1]);
    this.tree = new Weighed(
      new Chains(
        forest,
        ids.map((_, at) => at + 1),
      ),
      block.numbers("pathOwn"),
    );
  }

  /** @param {number} at @param {number} caller @returns {Call} */
  call(at, caller = this.callers[at]) {
    const [cost, count, flags] = [this.callCosts[at], this.callCounts[at], this.callFlags[at]];
    return { caller, callee: this.callees[at], cost, count, flags };
  }
}

/** @implements {Figures} */
export class PairFigures {
  #tables;

  /** @param {Table[]} tables @param {number} functionCount */
  constructor(tables, functionCount) {
    const { has, own, inclusive, calls, flags } = noFigures(functionCount);
    for (const table of tables) {
      table.functions.forEach((id, at) => {
        has[id] = 1;
        own[id] += table.own[at];
        inclusive[id] += table.inclusive[at];
        calls[id] += table.calls[at];
        flags[id] |= table.flags[at];
        // The same cost may then be in its total in two dumps.
        if (flags[id] & GETS_MORE && flags[id] & GETS_LESS) flags[id] |= COST_IS_ESTIMATE;
      });
    }
    this.#tables = tables;
    this.total = tables.reduce((sum, { head }) => sum + head.total, 0);
    this.isTotalEstimate = tables.some(({ head }) => head.isTotalEstimate);
    this.countsCalls = tables.some(({ head }) => head.countsCalls);
    this.hasCalls = tables.some(({ callers }) => callers.length > 0);
    this.hasShares = tables.some(({ head }) => head.hasShares);
    this.has = has;
    this.own = own;
    this.inclusive = inclusive;
    this.calls = calls;
    this.flags = flags;
    this.trees = tables.map((table) => table.tree);
  }

  /**
   * The calls added up by new numbers for their ends. Those that get none are left out.
   * @param {(caller: number, callee: number) => [number, number] | undefined} endsOf
   */
  #calls(endsOf) {
    /** @type {Map<number, Call>} */
    const sums = new Map();
    for (const table of this.#tables) {
      table.callers.forEach((caller, at) => {
        const ends = endsOf(caller, table.callees[at]);
        if (ends)
          addCall(
            obtain(sums, ends[0] * 2 ** 26 + ends[1], () => noCall(...ends)),
            table.call(at),
          );
      });
    }
    return [...sums.values()];
  }

  /** @param {number} id */
  callsOf(id) {
    const calls = this.#calls((caller, callee) =>
      caller === id || callee === id ? [caller, callee] : undefined,
    );
    return {
      callers: calls.filter((it) => it.callee === id),
      callees: calls.filter((it) => it.caller === id),
    };
  }

  /** A line may come several times. @param {number} id */
  linesOf(id) {
    /** @type {Line[]} */
    const lines = [];
    for (const table of this.#tables) {
      const { lineFunctions: ids, lineStarts: starts } = table;
      for (let at = bisect(0, ids.length, (at) => ids[at] < id); ids[at] === id; at++) {
        const calls = Array.from({ length: starts[at + 1] - starts[at] }, (_, it) =>
          table.call(starts[at] + it, id),
        );
        lines.push({ file: table.lineFiles[at], line: table.lines[at], own: table.lineOwn[at], calls });
      }
    }
    return lines;
  }

  /** Pairs give only direct calls, and for a cycle only a guess. @param {number[][]} members @returns {Between} */
  between(members) {
    const shapeOf = shapeIndexes(members, this.has.length);
    const shapes = members.map((ids) => {
      const id = greatest(ids, (id) => this.inclusive[id]) ?? 0;
      return { total: this.inclusive[id], flags: this.flags[id] | (ids.length > 1 ? COST_IS_ESTIMATE : 0) };
    });
    const links = this.#calls((caller, callee) =>
      shapeOf[caller] >= 0 && shapeOf[callee] >= 0 ? [shapeOf[caller], shapeOf[callee]] : undefined,
    );
    return { shapes, links };
  }
}
