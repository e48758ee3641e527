// Words, and the index of them that a large map has. index.go makes the same keys.

import { fromSteps, lastPassing } from "map/parts.js";

/** @import { Parts } from "map/parts.js" */

const keyBytes = 12;
const mostShards = 8; // that are loaded for one word
const shortestStem = 3;
const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const wordPattern = new RegExp(String.raw`(?=[\p{L}\p{N}])[${unspaced}]|(?:(?![${unspaced}])[\p{L}\p{N}])+`, "gu");

/**
 * Makes text comparable, whatever its case, accents and percent-escapes.
 * @param {string} text
 */
export function fold(text) {
  let decoded = text;
  try {
    decoded = decodeURIComponent(text);
  } catch {
    // It is no URL, or its escapes are not UTF-8.
  }
  return decoded.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ς", "σ");
}

/**
 * Returns the runs of letters and digits. In scripts that have no spaces, each character is a word.
 * @param {string} folded
 * @returns {string[]}
 */
export function wordsOf(folded) {
  return folded.match(wordPattern) ?? [];
}

/** @param {string} word */
function wordKey(word) {
  return [...new TextEncoder().encode(word).slice(0, keyBytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @param {"fe" | "ff"} kind A label's words, or a URL.
 * @param {string} text
 */
function hashKey(kind, text) {
  const hash = new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5); // FNV-1a
  return kind + (hash >>> 0).toString(16).padStart(8, "0");
}

export class WordIndex {
  /** @param {Parts} parts */
  constructor(parts) {
    this.parts = parts;
  }

  /**
   * Returns the ids under a key, and those under the keys that begin with it.
   * @param {string} key
   */
  async #lookUp(key) {
    /** @type {string[]} */
    const firstKeys = await this.parts.get("shards-0");
    const [first, last] = [key, `${key}~`].map((bound) => lastPassing(firstKeys, (other) => other <= bound));
    const numbers = Array.from({ length: Math.min(last - first + 1, mostShards) }, (_, k) => first + k);
    /** @type {Record<string, number[]>[]} */
    const shards = await Promise.all(numbers.map((number) => this.parts.get(`words-${number}`)));
    return {
      whole: fromSteps(shards[0][key] ?? []),
      begun: shards.flatMap((shard) => Object.keys(shard).filter((other) => other.startsWith(key)).flatMap((other) => fromSteps(shard[other]))),
    };
  }

  /**
   * Returns the ids of the pages that may have a URL.
   * @param {string} url
   */
  async withURL(url) {
    return (await this.#lookUp(hashKey("ff", url))).whole;
  }

  /**
   * Returns the ids of the pages that may have all the words, the likeliest first.
   * @param {string[]} words One or more.
   */
  async withWords(words) {
    const [named, ...found] = await Promise.all([this.#lookUp(hashKey("fe", words.join(" "))), ...words.map((word) => this.#nearest(word))]);
    /** @param {number[][]} lists */
    const inAll = (lists) => lists.sort((a, b) => a.length - b.length).reduce((kept, list) => {
      const wanted = new Set(kept);
      return list.filter((id) => wanted.has(id));
    });
    const [whole, begun] = [inAll(found.map((ids) => ids.whole)), inAll(found.map((ids) => ids.begun))];
    return [...new Set([...named.whole, ...whole, ...begun.sort((a, b) => a - b)])];
  }

  /**
   * Looks up a word, or in case of a typo the longest start of it that some word has.
   * @param {string} word
   */
  async #nearest(word) {
    let ids = await this.#lookUp(wordKey(word));
    for (let length = Math.min(word.length - 1, keyBytes); ids.begun.length === 0 && length >= shortestStem; length--) {
      ids = await this.#lookUp(wordKey(word.slice(0, length)));
    }
    return ids;
  }
}
