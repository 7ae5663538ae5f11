// A cause or an answer, whose `file:line` opens that line.

import { button } from "./dom.js";
import { choose } from "./view.js";

/** @import { Sentence, Site } from "../data/profile.js" */
/** @import { Child } from "./dom.js" */
/** @import { View } from "./view.js" */

/** @type {(view: View, site: Site) => string} */
const addressOf = ({ catalog }, { file, first, last, isOld }) =>
  `${isOld ? "old:" : ""}${catalog.files[file]}:${first}-${last}`;

/** @type {(view: View) => Omit<Site, "text"> | undefined} */
export function markedSite({ address, catalog }) {
  const [, old, path, first, last] = /^(old:)?(.*):(\d+)-(\d+)$/s.exec(address.line) ?? [];
  const file = catalog.files.indexOf(path);
  return file < 0 ? undefined : { file, first: Number(first), last: Number(last), isOld: !!old };
}

/**
 * Shows the line that a sentence names, or else the calls of its function.
 * @type {(view: View, sentence: Sentence) => void}
 */
export function openSentence(view, { function: id, site }) {
  if (id !== null) choose(view, id, site ? { tab: "source", line: addressOf(view, site) } : { tab: "calls" });
}

/** @type {(view: View, sentence: Sentence) => Child[]} */
export function withLink(view, sentence) {
  const { text, site } = sentence;
  const at = site ? text.indexOf(` at ${site.text}`) : -1;
  if (!site || at < 0) return [text];
  const link = button({ class: "link", "data-key": "site" }, [site.text], () => openSentence(view, sentence));
  return [text.slice(0, at + 4), link, text.slice(at + 4 + site.text.length)];
}
