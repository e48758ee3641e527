// The site as wend describes it. A page is known by its id until it has been loaded.

/**
 * @typedef {object} Page
 * @property {number} id Added on loading.
 * @property {string} url
 * @property {string} title
 * @property {string} label A short name.
 * @property {"ok" | "broken" | "unverified" | "gone"} state
 * @property {string} [reason] Why it does not work.
 * @property {number} x
 * @property {number} y
 * @property {number} region An index into the regions.
 * @property {number} depth Clicks from a start, or -1 if none leads to it.
 * @property {number} rank The starts come first, and then the most linked.
 * @property {number[]} marks For each overlay, a bit for each group that it is in.
 */

/**
 * @typedef {object} Area A region or a district.
 * @property {string} name
 * @property {string[]} lines The name, broken for the map.
 * @property {number} size In pages.
 * @property {number} x
 * @property {number} y
 */

/** @typedef {Area & {colour: string, box: Box}} Region Its index is that of the set of its pages. */

/**
 * @typedef {object} Layer
 * @property {number[][]} rings Outlines, as steps in x and y, counted in ticks.
 * @property {string} fill Empty for none.
 * @property {string} stroke Empty for none.
 * @property {number} width
 * @property {boolean} inside Whether the stroke is cut to the shape.
 */

/** @typedef {[left: number, top: number, right: number, bottom: number]} Box */

/**
 * @typedef {object} Tile The foremost pages of a square that no larger tile holds.
 * @property {Box} box
 * @property {number} first The id of its first page.
 * @property {number} count
 */

/**
 * @typedef {object} Overlay A way to mark the pages.
 * @property {string} name As in the address.
 * @property {string} title
 * @property {Group[]} groups The most important first.
 * @property {Kind[]} [kinds] Present if it has a list of items to work through.
 * @property {string} [summary] Of that list.
 */

/**
 * @typedef {object} Group
 * @property {string} label
 * @property {string} colour
 * @property {number} size In pages.
 * @property {number} kind The index of the kind of item that it marks.
 * @property {number} set The index of the set of its pages.
 */

/**
 * @typedef {object} Kind The items with one cause or verdict. Items are numbered through all lists.
 * @property {string} name As in wend's JSON.
 * @property {string} title
 * @property {string} advice
 * @property {number} first
 * @property {number} count
 */

/**
 * @typedef {object} Item A problem, a finding or a change.
 * @property {string} url
 * @property {string} detail
 * @property {number} page An id, or -1 if it has no place.
 * @property {Source[]} sources
 */

/**
 * @typedef {object} Source A place that holds a link.
 * @property {string} url
 * @property {number} page The id of a page that shows it, or -1.
 * @property {number} [line]
 * @property {number} [column]
 * @property {string} [place] Such as a PDF file's page.
 * @property {string} text
 */

/**
 * @typedef {object} Site
 * @property {string} title
 * @property {string} root The start that the URLs of working pages share.
 * @property {string} summary
 * @property {"page" | "node"} noun What its places are called. Nodes are those of a graph from a file.
 * @property {boolean} undirected
 * @property {string} folder Where the parts are, or "" if they are in the page.
 * @property {string} stamp Differs between maps.
 * @property {Box} frame
 * @property {string} sea
 * @property {number} tick
 * @property {Layer[]} below Drawn under the relief.
 * @property {Layer[]} above
 * @property {Region[]} regions From the largest.
 * @property {Area[]} districts From the largest.
 * @property {Tile[]} tiles From the largest. The first covers the whole map.
 * @property {Overlay[]} overlays
 * @property {number} pagesPerLinks How many pages' links a part holds.
 * @property {number} itemsPerPart
 */

/**
 * Returns a text less the start that all URLs share, wherever it has that.
 * @param {Site} site
 * @param {string} text
 */
export function shorten({ root }, text) {
  return root ? text.split(" ").map((word) => (word.startsWith(root) && word.slice(root.length)) || word).join(" ") : text;
}

/**
 * @param {{x: number, y: number}[]} places One or more.
 * @returns {Box}
 */
export function boxAround(places) {
  /** @type {Box} */
  let box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of places) {
    box = [Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y)];
  }
  return box;
}

/**
 * @param {Box} a
 * @param {Box} b
 */
export function overlap(a, b) {
  return a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
}

/**
 * @param {Box} box
 * @param {{x: number, y: number}} place
 */
export function holds(box, { x, y }) {
  return box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3];
}
