// Dividing a rectangle into pieces that are as nearly square as their sizes allow.

/** @import { Area } from "./profile.js" */

/**
 * An area for each size, by its corner.
 * @type {(room: Area, sizes: number[]) => Area[]}
 */
export function squarified(room, sizes) {
  const scale = (room.width * room.height) / sizes.reduce((a, b) => a + b, 0);
  const order = [...sizes.keys()].filter((at) => sizes[at] > 0).sort((a, b) => sizes[b] - sizes[a]);
  const areas = sizes.map(() => ({ x: 0, y: 0, width: 0, height: 0 }));
  let { x, y, width, height } = room;
  for (let start = 0, end = 0; start < order.length; start = end) {
    const side = Math.min(width, height);
    let [sum, best] = [0, Infinity];
    for (; end < order.length; end++) {
      const next = sum + sizes[order[end]] * scale;
      const squared = (next / side) ** 2;
      const worst = Math.max((sizes[order[start]] * scale) / squared, squared / (sizes[order[end]] * scale));
      if (worst > best) break;
      [sum, best] = [next, worst];
    }
    const [thickness, isWide] = [sum / side, width > height];
    let offset = 0;
    for (const at of order.slice(start, end)) {
      const length = (sizes[at] * scale) / thickness;
      areas[at] = isWide
        ? { x, y: y + offset, width: thickness, height: length }
        : { x: x + offset, y, width: length, height: thickness };
      offset += length;
    }
    if (isWide) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return areas;
}
