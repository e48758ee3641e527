// The site's pages, links and items, loaded as they are asked for.

import { fromSteps, lastPassing } from "map/parts.js";
import { overlap } from "map/site.js";

/** @import { Camera } from "map/camera.js" */
/** @import { Parts } from "map/parts.js" */
/** @import { Item, Page, Site } from "map/site.js" */
/** @typedef {{targets: number[], sources: number[], items: number[]}} Links */

const leastTilePixels = 260; // across, for a tile's pages to be shown

/** @type {(a: Page, b: Page) => number} */
const byRank = (a, b) => a.rank - b.rank;

export class Atlas {
  /** @type {Map<number, Page>} */
  #loaded = new Map();
  #tilesInView = "";
  /**
   * The pages of the tiles around the view, by rank.
   * @type {Page[]}
   */
  inView = [];
  /**
   * The pages of the first tile, by rank. A map in one file has no others.
   * @type {Page[]}
   */
  foremost = [];

  /**
   * @param {Site} site
   * @param {Parts} parts
   */
  constructor(site, parts) {
    this.site = site;
    this.parts = parts;
  }

  /** @param {Parts} parts */
  static async open(parts) {
    /** @type {Site} */
    const site = await parts.get("site");
    parts.origin = site;
    const atlas = new Atlas(site, parts);
    atlas.foremost = atlas.inView = await atlas.#tile(0);
    return atlas;
  }

  /** @param {number} index */
  #tile(index) {
    return this.parts.get(`pages-${index}`, (/** @type {Page[]} */ pages) => {
      pages.forEach((page, k) => {
        page.id = this.site.tiles[index].first + k;
        this.#loaded.set(page.id, page);
      });
      return pages.sort(byRank);
    });
  }

  /**
   * Brings inView up to date, and reports whether it has changed.
   * @param {Camera} camera
   */
  async lookAround(camera) {
    const view = camera.box(100);
    const wanted = this.site.tiles.flatMap(({ box }, index) =>
      (index === 0 || ((box[2] - box[0]) * camera.scale > leastTilePixels && overlap(box, view)) ? [index] : []));
    const key = wanted.join();
    if (key === this.#tilesInView || !this.site.folder) return false;
    this.#tilesInView = key;
    try {
      const tiles = await Promise.all(wanted.map((index) => this.#tile(index)));
      if (key !== this.#tilesInView) return false;
      this.inView = tiles.flat().sort(byRank);
      return true;
    } catch (error) {
      this.#tilesInView = "";
      throw error;
    }
  }

  /**
   * Loads pages, in the order given.
   * @param {number[]} ids
   */
  async pages(ids) {
    const missing = ids.filter((id) => !this.#loaded.has(id));
    await Promise.all(missing.map((id) => this.#tile(lastPassing(this.site.tiles, ({ first }) => first <= id))));
    return this.atHand(ids);
  }

  /**
   * Returns those of some pages that have been loaded.
   * @param {number[]} ids
   */
  atHand(ids) {
    return ids.flatMap((id) => this.#loaded.get(id) ?? []);
  }

  /**
   * Orders ids by importance. For pages that are yet to be loaded, a low id is the best guess.
   * @param {number[]} ids In ascending order.
   */
  ranked(ids) {
    const top = this.site.tiles[0].count;
    const [known, others] = [ids.filter((id) => id < top), ids.filter((id) => id >= top)];
    return [...this.atHand(known).sort(byRank).map((page) => page.id), ...others];
  }

  /**
   * @param {number} id
   * @returns {Promise<Links>}
   */
  async links(id) {
    const { pagesPerLinks } = this.site;
    /** @type {number[][][]} */
    const part = await this.parts.get(`links-${Math.floor(id / pagesPerLinks)}`);
    const [targets, sources, items] = part[id % pagesPerLinks].map(fromSteps);
    return { targets, sources, items };
  }

  /**
   * Returns the ids of a region's or a group's pages.
   * @param {number} index
   */
  set(index) {
    return this.parts.get(`set-${index}`, (steps) => this.ranked(fromSteps(steps)));
  }

  /** @param {number} number */
  async item(number) {
    const { itemsPerPart } = this.site;
    /** @type {Item[]} */
    const part = await this.parts.get(`items-${Math.floor(number / itemsPerPart)}`);
    return part[number % itemsPerPart];
  }
}
