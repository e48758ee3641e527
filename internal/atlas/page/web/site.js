// The site as wend describes it, and the questions that can be asked of its links.

/**
 * @typedef {object} Page
 * @property {string} url
 * @property {string} title
 * @property {string} label A short name.
 * @property {"ok" | "broken" | "unverified"} state
 * @property {string} reason Why it is not ok.
 * @property {number} x
 * @property {number} y
 * @property {number} region An index into the regions.
 * @property {number} depth Clicks from a start, or -1 if none leads to it.
 * @property {number} linksIn Counted on the whole site, omitted pages included.
 * @property {number} linksOut Likewise.
 * @property {number[]} steps The indexes of its targets, each less the one before.
 * @property {[url: string, reason: string][]} [faults] Broken targets that are not on the map.
 * @property {Page[]} targets Added on loading.
 * @property {Page[]} sources Added on loading, the most important first.
 */

/**
 * @typedef {object} Area A region or a district.
 * @property {string} name
 * @property {string[]} lines The name, broken for the map.
 * @property {number} size In pages.
 * @property {number} x
 * @property {number} y
 * @property {string} [colour]
 */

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
 * @typedef {object} Site
 * @property {string} title
 * @property {string} root The start that the URLs of working pages share.
 * @property {string} summary
 * @property {string} omitted A notice, if the site has too many pages to hold.
 * @property {Box} frame
 * @property {string} sea
 * @property {number} tick
 * @property {Layer[]} below Drawn under the relief.
 * @property {Layer[]} above
 * @property {Area[]} regions From the largest.
 * @property {Area[]} districts From the largest.
 * @property {Page[]} pages After loading, the starts and then the most linked.
 * @property {number[]} ranked That order, as indexes.
 */

/**
 * @param {string} packed Gzipped JSON in base 64.
 * @returns {Promise<Site>}
 */
export async function loadSite(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  /** @type {Site} */
  const site = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  for (const page of site.pages) {
    let index = 0;
    page.targets = page.steps.map((step) => site.pages[(index += step)]);
    page.sources = [];
  }
  site.pages = site.ranked.map((index) => site.pages[index]);
  for (const page of site.pages) {
    for (const target of page.targets) target.sources.push(page);
  }
  return site;
}

/**
 * Returns a way with the fewest clicks, both ends included, or null if there is none.
 * @param {Page} from
 * @param {Page} to
 */
export function shortestRoute(from, to) {
  /** @type {Map<Page, Page | undefined>} */
  const cameFrom = new Map([[from, undefined]]);
  // A Map's iteration takes in what is added meanwhile, so it serves as the queue.
  for (const page of cameFrom.keys()) {
    if (page === to) {
      const route = [];
      for (let at = /** @type {Page | undefined} */ (to); at; at = cameFrom.get(at)) route.push(at);
      return route.reverse();
    }
    for (const target of page.targets) {
      if (!cameFrom.has(target)) cameFrom.set(target, page);
    }
  }
  return null;
}

/** @param {Page} page */
export function countBrokenLinks(page) {
  return page.targets.filter((target) => target.state === "broken").length + (page.faults?.length ?? 0);
}

/**
 * Returns a page's URL less what all share.
 * @param {Site} site
 * @param {Page} page
 */
export function shortURL(site, page) {
  return (page.url.startsWith(site.root) && page.url.slice(site.root.length)) || page.url;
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
