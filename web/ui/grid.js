// A table with a name and some figures in each row. Where room is short, figures go before the name shrinks.

import { FONT_OF_TABLES, textWidth } from "./canvas.js";
import { button, classes, element, fill, styled } from "./dom.js";
import { Rows } from "./rows.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { Content } from "./rows.js" */
/**
 * @template R
 * @typedef {object} Column
 * @property {string} id
 * @property {string} title
 * @property {string} widest A text that no cell is wider than.
 * @property {(row: R) => string} text
 * @property {number} [spare] It may go for lack of room, the one with the highest number first.
 * @property {(row: R) => number} [share] From 0 to 1, for a bar below the text.
 * @property {(row: R) => number} [change] Its sign gives the colour.
 * @property {string} [order] What a click on its title sorts by.
 */
/**
 * @template R
 * @typedef {object} Listing
 * @property {string} title Of the names.
 * @property {Column<R>[]} columns
 * @property {(row: R, room: number) => Child[]} name
 * @property {(row: R) => Attributes} [attributes]
 * @property {string} empty What to say if there are no rows.
 * @property {boolean} [figuresFirst]
 * @property {number} [leastForNames] In pixels, as is the next.
 * @property {number} [widestName] Set if names are not shortened, and the table scrolls sideways instead.
 * @property {{order: string, isAscending: boolean, by: (order: string) => void}} [sorting]
 */

const ROW_HEIGHT = 22;
const CELL_PADDING = 12;

/** About 34 letters. */
const LEAST_FOR_NAMES = 250;

/** @template R */
export class Grid {
  /** @type {Listing<R> & Omit<Content<R>, "draw"> | undefined} */
  #listing;
  #empty = element("p", { class: "empty" });

  /** @param {HTMLElement} frame */
  constructor(frame) {
    /** @type {Rows<R>} */
    this.rows = new Rows(frame, ROW_HEIGHT, () => this.#listing && this.show(this.#listing));
    frame.append(this.#empty);
    frame.dataset.home = "";
  }

  /** @param {Listing<R> & Omit<Content<R>, "draw">} listing */
  show(listing) {
    const { rows, name, attributes, figuresFirst } = (this.#listing = listing);
    const { frame, head } = this.rows;
    const all = listing.columns.map((column) => ({ ...column, width: widthOf(column) }));
    const least = Math.min(listing.leastForNames ?? LEAST_FOR_NAMES, frame.clientWidth * 0.48);
    const kept = new Set();
    let room = frame.clientWidth;
    for (const column of [...all].sort((a, b) => (a.spare ?? 0) - (b.spare ?? 0))) {
      if (column.spare && room - column.width < least) continue;
      kept.add(column);
      room -= column.width;
    }
    const columns = all.filter((column) => kept.has(column));
    frame.style.setProperty("--least-width", `${frame.clientWidth - room + (listing.widestName ?? 0)}px`);
    /** @type {<T>(ofName: T, ofFigures: T[]) => T[]} */
    const inOrder = (ofName, ofFigures) => (figuresFirst ? [...ofFigures, ofName] : [ofName, ...ofFigures]);
    frame.style.setProperty(
      "--columns",
      inOrder(
        "minmax(0, 1fr)",
        columns.map((it) => `${it.width}px`),
      ).join(" "),
    );
    const titles = inOrder(
      { id: "name", title: listing.title, order: /** @type {string | undefined} */ ("name") },
      columns.map(({ id, title, order }) => ({ id, title, order })),
    );
    const sortedBy = titles.find(({ order }) => order === listing.sorting?.order);
    fill(
      head,
      titles.map((title) => heading(title, title === sortedBy, listing.sorting)),
    );
    fill(this.#empty, [listing.empty]).hidden = rows.length > 0;

    /** @type {(row: R) => HTMLElement} */
    const draw = (row) => {
      const first = element(
        "div",
        { role: "gridcell", class: "name", "data-column": "name" },
        name(row, room),
      );
      return element(
        "div",
        attributes?.(row),
        inOrder(
          first,
          columns.map((column) => cell(column, row)),
        ),
      );
    };
    this.rows.show({ ...listing, draw });
  }
}

/** @type {<R>(column: Column<R>) => number} */
function widthOf({ widest, title, order }) {
  const texts = [widest.replace(/\d/g, "0"), order ? `${title}▾` : title];
  return Math.ceil(Math.max(...texts.map((text) => textWidth(text, FONT_OF_TABLES)))) + CELL_PADDING;
}

/** @type {(column: {id: string, title: string, order?: string}, isSorted: boolean, sorting: Listing<unknown>["sorting"]) => HTMLElement} */
function heading({ id, title, order }, isSorted, sorting) {
  const direction = isSorted && sorting && (sorting.isAscending ? "ascending" : "descending");
  const attributes = { role: "columnheader", class: id === "name" ? "name" : "figure", "data-column": id };
  const label = sorting && order ? button({ "data-key": id }, [title], () => sorting.by(order)) : title;
  return element("div", { ...attributes, "aria-sort": direction || undefined }, [label]);
}

/** @type {<R>(column: Column<R>, row: R) => HTMLElement} */
function cell({ id, text, share, change }, row) {
  const tone = ["better", "", "worse"][Math.sign(change?.(row) ?? 0) + 1];
  const attributes = {
    role: "gridcell",
    class: classes("figure", tone, share && "share"),
    "data-column": id,
  };
  const made = element("div", attributes, [text(row)]);
  return share ? styled(made, { "--share": String(Math.min(1, share(row))) }) : made;
}
