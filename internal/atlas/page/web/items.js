// An overlay's problems, findings or changes: filtering them, and writing them as CSV.

import { shorten } from "map/site.js";
import { fold } from "map/words.js";

/** @import { Atlas } from "map/atlas.js" */
/** @import { Item, Kind, Site, Source } from "map/site.js" */

const itemsAtOnce = 4000;

/**
 * Returns the overlay and the kind that an item belongs to.
 * @param {Site} site
 * @param {number} number
 */
export function ownerOf(site, number) {
  for (const overlay of site.overlays) {
    const kind = overlay.kinds?.find(({ first, count }) => first <= number && number < first + count);
    if (kind) return { overlay, kind };
  }
  throw new Error(`no list has item ${number}`);
}

/**
 * Returns where in its document a link is, such as "index.html:3:12".
 * @param {Site} site
 * @param {Source} source
 */
export function positionOf(site, { url, line, column, place }) {
  return [shorten(site, url), line, column].filter(Boolean).join(":") + (place ? ` (${place})` : "");
}

/**
 * @param {Atlas} atlas
 * @param {number[]} numbers
 * @returns {AsyncGenerator<[number, Item]>}
 */
async function* eachItem(atlas, numbers) {
  for (let k = 0; k < numbers.length; k += itemsAtOnce) {
    const some = numbers.slice(k, k + itemsAtOnce);
    const items = await Promise.all(some.map((number) => atlas.item(number)));
    for (const [i, item] of items.entries()) yield [some[i], item];
  }
}

/**
 * Returns the numbers of the items of some kinds that have every word of a filter.
 * @param {Atlas} atlas
 * @param {Kind[]} kinds
 * @param {string} filter
 */
export async function filterItems(atlas, kinds, filter) {
  const numbers = kinds.flatMap(({ first, count }) => Array.from({ length: count }, (_, k) => first + k));
  const words = fold(filter).split(/[\s"“”„«»]+/).filter(Boolean);
  if (words.length === 0) return numbers;
  const kept = [];
  for await (const [number, { url, detail, sources }] of eachItem(atlas, numbers)) {
    const { kind } = ownerOf(atlas.site, number);
    const texts = [url, detail, kind.title, kind.name, ...sources.flatMap((source) => [source.url, source.text])];
    // The root is in every URL, so it counts only for one who types it.
    const text = texts.map((part) => fold(filter.includes("://") ? part : shorten(atlas.site, part))).join("\n");
    if (words.every((word) => text.includes(word))) kept.push(number);
  }
  return kept;
}

/**
 * Returns items as CSV, with a row for each place that holds a link.
 * @param {Atlas} atlas
 * @param {number[]} numbers
 */
export async function itemsAsCSV(atlas, numbers) {
  /** @param {(string | number | undefined)[]} cells */
  const line = (cells) => `${cells.map((value) => csvCell(String(value ?? ""))).join()}\r\n`;
  const lines = [line(["kind", "url", "detail", "source", "line", "column", "place", "text"])];
  for await (const [number, { url, detail, sources }] of eachItem(atlas, numbers)) {
    const { kind } = ownerOf(atlas.site, number);
    for (const at of sources.length > 0 ? sources : [undefined]) {
      lines.push(line([kind.name, url, detail, at?.url, at?.line, at?.column, at?.place, at?.text]));
    }
  }
  return new Blob(lines, { type: "text/csv;charset=utf-8" });
}

/**
 * Quotes a cell, and keeps a spreadsheet from running it as a formula.
 * @param {string} text
 */
function csvCell(text) {
  const safe = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
