// The one box of details that follows the pointer, or the keyboard's place in a picture.

import { clamp } from "../data/collections.js";
import { byId, element, fill, styled } from "./dom.js";

const tooltip = byId("tooltip");

/** @type {(x: number, y: number, lines: (string | false | undefined)[]) => void} */
export function showTooltip(x, y, lines) {
  fill(
    tooltip,
    lines.map((line) => line && element("p", {}, [line.slice(0, 400)])),
  ).hidden = false;
  const { offsetWidth: width, offsetHeight: height } = styled(tooltip, { left: "0", top: "0" });
  const top = y + 18 + height > innerHeight ? y - 24 - height : y + 18;
  styled(tooltip, { left: `${clamp(x + 12, 0, innerWidth - width - 4)}px`, top: `${Math.max(0, top)}px` });
}

export function hideTooltip() {
  tooltip.hidden = true;
}
