// The fewest clicks between two pages.

/** @import { Atlas } from "map/atlas.js" */
/** @import { Page } from "map/site.js" */

/**
 * @typedef {object} Front What a search has reached from one end.
 * @property {Map<number, number>} cameFrom An end came from itself.
 * @property {number[]} edge The pages that were reached last.
 * @property {"targets" | "sources"} along
 */

const pagesAtOnce = 32;
const mostLoaded = 1500; // parts of a large map, which come to some tens of megabytes

/**
 * Returns a shortest way with both its ends, "none", or "far" if finding one would load too much.
 * @param {Atlas} atlas
 * @param {Page} from
 * @param {Page} to
 * @returns {Promise<Page[] | "none" | "far">}
 */
export async function shortestRoute(atlas, from, to) {
  if (from === to) return [from];
  /** @type {(end: Page, along: Front["along"]) => Front} */
  const begin = ({ id }, along) => ({ cameFrom: new Map([[id, id]]), edge: [id], along });
  const [out, back] = [begin(from, "targets"), begin(to, "sources")];
  const parts = new Set();
  // The smaller front goes one click further. Until they meet no shorter way exists, so the first meeting will do.
  while (out.edge.length > 0 && back.edge.length > 0) {
    const [front, other] = out.edge.length <= back.edge.length ? [out, back] : [back, out];
    const edge = atlas.ranked(front.edge.sort((a, b) => a - b));
    front.edge = [];
    for (let k = 0; k < edge.length; k += pagesAtOnce) {
      const batch = edge.slice(k, k + pagesAtOnce);
      for (const id of batch) parts.add(Math.floor(id / atlas.site.pagesPerLinks));
      if (parts.size > mostLoaded) return "far";
      for (const [i, links] of (await Promise.all(batch.map((id) => atlas.links(id)))).entries()) {
        for (const id of links[front.along]) {
          if (front.cameFrom.has(id)) continue;
          front.cameFrom.set(id, batch[i]);
          front.edge.push(id);
          if (other.cameFrom.has(id)) return atlas.pages([...wayBack(out, id).reverse(), ...wayBack(back, id).slice(1)]);
        }
      }
    }
  }
  return "none";
}

/**
 * @param {Front} front
 * @param {number} id
 */
function wayBack({ cameFrom }, id) {
  const way = [id];
  for (let at = id; cameFrom.get(at) !== at; way.push(at)) at = cameFrom.get(at) ?? at;
  return way;
}
