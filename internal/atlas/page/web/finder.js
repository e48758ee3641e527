// Finding pages by what people type: words, a dotted name, a path or a URL.

import { shorten } from "map/site.js";
import { fold, WordIndex, wordsOf } from "map/words.js";

/** @import { Atlas } from "map/atlas.js" */
/** @import { Page } from "map/site.js" */

/**
 * @typedef {object} Entry A page's texts, folded. Name and path are words with a space before each.
 * @property {string} label
 * @property {string} name
 * @property {string} path Without an extension.
 * @property {string} all
 */

/** @typedef {{pages: Page[], total: number, approximate: boolean}} Found */

const pageEnding = /(\/index)?\.(html?|md|php)$|\/$/;
const noMatch = Infinity;

/** @param {string[]} words */
const spaced = (words) => words.map((word) => ` ${word}`).join("");

export class Finder {
  /** @type {Map<Page, Entry>} */
  #entries = new Map();
  #index;

  /** @param {Atlas} atlas */
  constructor(atlas) {
    this.atlas = atlas;
    this.#index = atlas.site.folder ? new WordIndex(atlas.parts) : undefined;
  }

  /**
   * Returns the page at an address, which may be whole, or relative to the site's root or to its host.
   * @param {string} typed
   */
  async byAddress(typed) {
    const urls = spellingsOf(typed, this.atlas.site.root);
    const index = this.#index;
    const pages = index ? await this.atlas.pages((await Promise.all(urls.map((url) => index.withURL(url)))).flat()) : this.atlas.foremost;
    const wanted = new Set(urls);
    return pages.filter((page) => wanted.has(page.url)).sort((a, b) => urls.indexOf(a.url) - urls.indexOf(b.url)).at(0);
  }

  /**
   * Returns the best matches, and among equals the most linked. Typos are allowed for if nothing matches as typed.
   * @param {string} typed
   * @param {number} most
   * @returns {Promise<Found>}
   */
  async search(typed, most) {
    const query = typed.trim().replace(/^["'“‘„«](.+?)["'”’“»]?$/, "$1");
    const folded = fold(query);
    const words = wordsOf(folded);
    const ids = this.#index && words.length > 0 ? await this.#index.withWords(words) : undefined;
    const pages = ids ? await this.atlas.pages(ids.slice(0, most)) : this.atlas.foremost;
    const addressed = await this.byAddress(query);

    let matches = this.#best(pages, exactScorer(folded, words)).filter((page) => page !== addressed);
    const approximate = matches.length === 0 && !addressed && words.length > 0;
    if (approximate) matches = this.#best(pages, typoScorer(words));
    if (addressed) matches.unshift(addressed);
    return { pages: matches.slice(0, most), total: matches.length + (ids ? ids.length - pages.length : 0), approximate };
  }

  /**
   * @param {Page[]} pages
   * @param {(entry: Entry) => number} scoreOf Lower is better.
   */
  #best(pages, scoreOf) {
    const scored = pages.map((page) => ({ page, score: scoreOf(this.#entryOf(page)) })).filter(({ score }) => score < noMatch);
    return scored.sort((a, b) => a.score - b.score || a.page.rank - b.page.rank).map(({ page }) => page);
  }

  /** @param {Page} page */
  #entryOf(page) {
    let entry = this.#entries.get(page);
    if (!entry) {
      const [label, path] = [fold(page.label), fold(shorten(this.atlas.site, page.url))];
      const all = `${label} ${fold(page.title)} ${path}`;
      entry = { label, name: spaced(wordsOf(label)), path: spaced(wordsOf(path.replace(pageEnding, ""))), all };
      this.#entries.set(page, entry);
    }
    return entry;
  }
}

/**
 * Returns the URLs that an address may stand for, the likeliest first.
 * @param {string} typed
 * @param {string} root
 */
function spellingsOf(typed, root) {
  const urls = [typed, root + typed];
  // An address's parameters read a plus sign as a space.
  for (const text of new Set([typed, typed.replace(/#.*/, ""), typed.replaceAll(" ", "+")])) {
    for (const reference of [`./${text.replace(/^\//, "")}`, text]) {
      const url = URL.canParse(reference, root || undefined) && new URL(reference, root || undefined).href;
      if (!url) continue;
      const stem = url.replace(pageEnding, "");
      urls.push(url, ...["", "/", "/index.html", ".html", ".md"].map((ending) => stem + ending));
    }
  }
  return [...new Set(urls)];
}

/**
 * @param {string} query Folded.
 * @param {string[]} words
 * @returns {(entry: Entry) => number}
 */
function exactScorer(query, words) {
  const phrase = spaced(words);
  if (words.length === 0) return ({ all }) => (all.includes(query) ? 0 : noMatch);
  return ({ label, name, path, all }) => {
    if (!words.every((word) => all.includes(word))) return noMatch;
    // A path that ends in all the words makes "java.util.List" find java/util/List.html.
    const signs = [
      label === query, name === phrase, words.length > 1 && path.endsWith(phrase), `${name} `.startsWith(`${phrase} `),
      name.startsWith(phrase), `${name} `.includes(`${phrase} `), name.includes(phrase), label.includes(query), true,
    ];
    return signs.indexOf(true);
  };
}

/**
 * @param {string[]} words
 * @returns {(entry: Entry) => number}
 */
function typoScorer(words) {
  const counters = words.map((word) => {
    const allowed = /\d/.test(word) ? 0 : Math.min(Math.floor(word.length / 4), 2);
    /** @type {Map<string, number>} */
    const known = new Map();
    return (/** @type {string} */ other) => {
      if (Math.abs(other.length - word.length) > allowed) return noMatch;
      const typos = known.get(other) ?? editDistance(word, other);
      known.set(other, typos);
      return typos <= allowed ? typos : noMatch;
    };
  });
  /** @param {string[]} others */
  const typosAmong = (others) => counters.reduce((sum, count) => sum + Math.min(...others.map(count)), 0);
  return ({ name, path }) => {
    const [named, onPath] = [name.split(" "), path.split(" ")];
    // A name with few other words comes first, and a match that needs the path last.
    return Math.min(typosAmong(named) + named.length / 100, typosAmong([...named, ...onPath]) + 0.5 + onPath.length / 100);
  };
}

/**
 * Counts the letters to add, drop, replace or swap to make one word of another.
 * @param {string} a
 * @param {string} b
 */
function editDistance(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const [above, row] = [rows[i - 1], [i]];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? rows[i - 2][j - 2] + 1 : Infinity;
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + Number(a[i - 1] !== b[j - 1]), swapped);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}
