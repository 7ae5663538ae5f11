// A function with its callers and callees, and why it is called so often.

import { names } from "./data.js";
import { button, element, emptiness, rove } from "./dom.js";
import {
  about,
  callsText,
  changeText,
  costAndShare,
  costCell,
  countText,
  measured,
  separated,
  tableHead,
} from "./figures.js";
import { select } from "./state.js";

/** @import { Call, Row, Sheet } from "./data.js" */
/** @import { State } from "./state.js" */

/** More are made on request. */
const FIRST_CALLS = 25;

/** @type {(state: State, panel: HTMLElement) => void} */
export function showCalls({ sheet, subject }, panel) {
  if (!subject) return panel.append(emptiness("The profile has no functions."));
  const { id } = subject.name;
  const hasCalls = sheet.edges.length > 0;
  const answer = hasCalls
    ? (sheet.answers[id] ?? sheet.otherAnswer)
    : "The profile records no calls, only the cost of each function.";
  panel.append(
    element("div", { class: "scroller" }, [
      about(subject.name, [
        element("p", { id: "summary" }, [summary(sheet, subject)]),
        element("p", { id: "why" }, [subject.isGone ? "It is only in the old profile." : answer]),
      ]),
      ...(hasCalls ? neighbours(sheet, "caller", sheet.callers.get(id) ?? []) : []),
      ...(hasCalls ? neighbours(sheet, "callee", sheet.callees.get(id) ?? []) : []),
    ]),
  );
}

/** @type {(sheet: Sheet, row: Row) => string} */
function summary(sheet, row) {
  const calls = callsText(sheet, row);
  const old = row.old?.total ?? measured(0);
  const change = { value: row.total.value - old.value, isEstimate: row.total.isEstimate || old.isEstimate };
  const pieces = [
    `total ${costAndShare(sheet, row.total)}`,
    `self ${costAndShare(sheet, measured(row.own))}`,
    calls && `${calls} ${calls === "1" ? "call" : "calls"}`,
    sheet.comparison && `change of the total ${changeText(sheet, change)}`,
  ];
  return pieces.filter(Boolean).join(" · ");
}

/** @type {(sheet: Sheet, side: "caller" | "callee", calls: Call[]) => HTMLElement[]} */
function neighbours(sheet, side, calls) {
  const title = side === "caller" ? "Called by" : "Calls";
  if (calls.length === 0) return [element("h3", { class: "quiet" }, [`No ${side}s`])];
  /** @type {(call: Call) => HTMLElement} */
  const callRow = (call) => {
    const name = names[call[side]];
    const remark =
      !call.cost || call.caller === call.callee
        ? " (recursion)"
        : call.isIndirect
          ? " (through removed code)"
          : "";
    const row = element("tr", { class: name.owner, tabindex: -1 }, [
      element("td", { class: "name dot", title: name.fullName }, [
        name.label,
        element("span", { class: "quiet" }, [remark]),
      ]),
      costCell(sheet, call.cost),
      sheet.countsCalls && element("td", {}, [countText(sheet, call.count)]),
    ]);
    row.addEventListener("click", () => select(name.id));
    return row;
  };
  const body = element("tbody", {}, calls.slice(0, FIRST_CALLS).map(callRow));
  const more = button({ class: "plain more" }, [`Show all ${separated(calls.length)} ${side}s`], () => {
    const rows = calls.slice(FIRST_CALLS).map(callRow);
    body.append(...rows);
    rows[0].focus();
    more.remove();
  });
  more.hidden = calls.length <= FIRST_CALLS;
  const head = tableHead([["name", side], ["cost", "cost"], sheet.countsCalls && ["count", "calls"]]);
  const table = element("table", { id: `${side}s`, class: "figures", role: "grid", "aria-label": title }, [
    head,
    body,
  ]);
  rove(table, "tbody tr");
  return [element("h3", {}, [title]), table, more];
}
