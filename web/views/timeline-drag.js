// Selecting a span of the timeline, by dragging or with the arrow keys.

import { roundStep } from "../data/activity.js";
import { clamp } from "../data/collections.js";
import { go } from "../ui/address.js";
import { byId, fill, styled } from "../ui/dom.js";

/** @import { Axis } from "../data/activity.js" */
/** @import { Span } from "../data/options.js" */

/** A pointer that moves less, in pixels, has clicked. */
const LEAST_DRAG = 4;

/** The keys move a span by this share of the window. */
const KEY_STEP = 1 / 50;

/**
 * The span between two places, widened to round figures that are about a pixel apart.
 * @type {(axis: Axis, ends: number[], pixel: number) => Span}
 */
function rounded(axis, ends, pixel) {
  const step = Math.max(axis.step, 10 ** Math.floor(Math.log10(pixel)));
  const from = Math.min(Math.floor(Math.min(...ends) / step) * step, axis.length - axis.step);
  const to = Math.max(Math.ceil(Math.max(...ends) / step) * step, from + step);
  return [from, axis.option === "part" ? Math.min(to, axis.length) : to];
}

/**
 * The plot starts `margin` pixels into the frame.
 * @type {(frame: HTMLElement, margin: number, current: () => {axis: Axis, window: Span} | undefined) => void}
 */
export function followDrags(frame, margin, current) {
  const band = byId("band");
  frame.addEventListener("pointerdown", (down) => {
    const [left, width] = [frame.getBoundingClientRect().left + margin, frame.clientWidth - margin];
    const [shown, start] = [current(), down.clientX - left];
    if (!shown || down.button !== 0 || start < 0 || start > width) return;
    const [{ axis, window }, ended] = [shown, new AbortController()];
    const [pixel, options] = [(window[1] - window[0]) / width, { signal: ended.signal, capture: true }];
    /** @type {Span | undefined} */
    let span;
    const end = () => {
      band.hidden = true;
      ended.abort();
    };
    addEventListener(
      "pointermove",
      ({ clientX }) => {
        if (!span && Math.abs(clientX - down.clientX) < LEAST_DRAG) return;
        // The click that follows then goes to the frame, and selects no track.
        frame.setPointerCapture(down.pointerId);
        span = rounded(
          axis,
          [start, clamp(clientX - left, 0, width)].map((x) => window[0] + x * pixel),
          pixel,
        );
        const [from, to] = span.map((place) => clamp((place - window[0]) / pixel, 0, width));
        styled(fill(band, [axis.argument(span)]), {
          left: `${margin + from}px`,
          width: `${to - from}px`,
        }).hidden = false;
      },
      options,
    );
    addEventListener(
      "pointerup",
      () => {
        end();
        if (span) go({ [axis.option]: [axis.argument(span)] });
      },
      options,
    );
    addEventListener("pointercancel", end, options);
    addEventListener(
      "keydown",
      (event) => {
        if (event.key !== "Escape") return;
        event.preventDefault();
        end();
      },
      options,
    );
  });
}

/**
 * Left and Right move the span, and with Shift its end. Without a span, they start one at the left.
 * @type {(event: KeyboardEvent, axis: Axis, window: Span, span: Span | undefined) => Span | undefined}
 */
export function spanAfterKey({ key, shiftKey }, axis, window, span) {
  const sign = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!sign) return undefined;
  const step = Math.max(axis.step, roundStep((window[1] - window[0]) * KEY_STEP));
  if (!span || span[0] >= axis.length) return [window[0], Math.min(window[0] + step, axis.length)];
  const [from, to] = [span[0], Math.min(span[1], axis.length)];
  if (shiftKey) return [from, clamp(to + sign * step, Math.min(to, from + step), axis.length)];
  const shift = clamp(sign * step, -from, axis.length - to);
  return [from + shift, to + shift];
}
