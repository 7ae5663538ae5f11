// What the flame graph and the map share: a box for a path, its tooltip, and the bar above them.

import { button, byId, classes, element } from "./dom.js";
import { changeText, costAndShare, placeText } from "./figures.js";
import { addressOf, matchedCost } from "./paths.js";
import { go } from "./state.js";

/** @import { Area } from "./data.js" */
/** @import { Path } from "./paths.js" */
/** @import { State } from "./state.js" */

/**
 * A click selects its function, and zooms in on it.
 * @type {(state: State, path: Path, area: Area, style?: string | false) => HTMLElement}
 */
export function box({ sheet, selected, matches }, path, { x, y, width, height }, style) {
  const { name } = path;
  const label = name?.label ?? "all";
  /** @type {(value: number) => string} */
  const cost = (value) => costAndShare(sheet, { value, isEstimate: sheet.hasShares && !!name });
  const marks = classes(
    "box",
    style,
    name?.owner,
    name && matches(name) && "matched",
    name && name === selected?.name && "chosen",
  );
  const attributes = {
    class: marks,
    tabindex: -1,
    "aria-label": `${label}, ${cost(path.total)}`,
    "data-focus": name?.id,
  };
  const made = button(attributes, [width > 24 && height > 14 && element("span", {}, [label])], () =>
    go({ zoom: addressOf(path), ...(name && { selected: String(name.id) }) }),
  );
  Object.assign(made.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  if (sheet.comparison && name) made.style.setProperty("--fill", growthColor(path));
  else if (name) made.style.setProperty("--shade", `${100 - ((name.id * 7) % 4) * 9}%`);

  const lines = () => [
    label,
    `total ${cost(path.total)}${path.own > 0 ? `, self ${cost(path.own)}` : ""}`,
    sheet.comparison && name
      ? `change ${changeText(sheet, { value: path.growth, isEstimate: sheet.hasShares })}`
      : "",
    name ? placeText(name) : "",
  ];
  made.addEventListener("pointermove", (event) => showTooltip(lines(), event.clientX, event.clientY));
  made.addEventListener("focus", () => {
    const { left, bottom } = made.getBoundingClientRect();
    if (made.matches(":focus-visible")) showTooltip(lines(), left, bottom);
  });
  for (const type of ["pointerleave", "blur"]) made.addEventListener(type, hideTooltip);
  return made;
}

/**
 * The full colour stands for twice the old cost, or half of it.
 * @type {(path: Path) => string}
 */
function growthColor({ total, growth }) {
  const strength = Math.min(1, (2 * Math.abs(growth)) / Math.max(total, total - growth, 1));
  return `color-mix(in srgb, var(${growth > 0 ? "--worse" : "--better"}) ${100 * strength}%, var(--system))`;
}

/** @type {(lines: string[], x: number, y: number) => void} */
function showTooltip(lines, x, y) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, [line])));
  tooltip.hidden = false;
  tooltip.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.min(x + 12, innerWidth - width - 8)}px`;
  tooltip.style.top = `${y + height + 24 > innerHeight ? y - height - 12 : y + 16}px`;
}

/** @type {() => void} */
export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/** @type {(state: State, controls: HTMLElement[]) => HTMLElement} */
export function boxesBar(state, controls) {
  const { sheet, address } = state;
  const reset = { class: "plain", disabled: address.zoom ? undefined : "" };
  const matched = () => costAndShare(sheet, { value: matchedCost(state), isEstimate: sheet.hasShares });
  const keys = sheet.comparison
    ? [
        ["--worse", "grew"],
        ["--better", "shrank"],
      ]
    : [
        ["--user", "yours"],
        ["--package", "packages"],
        ["--system", "system"],
      ];
  const legend = keys.map(([color, text]) => {
    const key = element("span", { class: "dot" }, [text]);
    key.style.setProperty("--fill", `var(${color})`);
    return key;
  });
  return element("div", { class: "bar" }, [
    ...controls,
    button(reset, ["Reset zoom"], () => go({ zoom: "" })),
    address.search.trim() && element("span", { id: "matched", role: "status" }, [`Matched: ${matched()}`]),
    element("div", { class: "legend" }, legend),
  ]);
}
