// What the reader has chosen, kept in the address so that it can be shared.

import { shorten } from "map/site.js";

/** @import { Camera, View } from "map/camera.js" */
/** @import { Finder } from "map/finder.js" */
/** @import { Page, Region, Site } from "map/site.js" */

/**
 * @typedef {object} Choice
 * @property {Page} [page] The selected page, or where a route begins.
 * @property {Page} [to] Where the route ends.
 * @property {boolean} [routing] Whether the next page picked ends a route.
 * @property {Region} [region]
 * @property {boolean} [listing] Whether a narrow screen shows the panel with nothing selected.
 * @property {string} [missing] What an address asked for that the map does not have.
 */

/**
 * @typedef {object} Place Where the reader is in an overlay's list.
 * @property {string} kind The title of the only kind that is shown, or "".
 * @property {string} filter
 * @property {number} item From 1 among those that are shown, or 0.
 */

/**
 * @typedef {object} Address
 * @property {Choice} choice
 * @property {string} overlay
 * @property {Place} [place]
 * @property {(camera: Camera) => View} [viewFor]
 */

/**
 * @param {Site} site
 * @param {Address} address
 * @param {Camera} camera
 */
export function writeAddress(site, { choice: { page, to, region }, overlay, place }, camera) {
  // The span is in map units, so the view looks alike on any screen.
  const span = Math.min(camera.width, camera.height) / camera.scale;
  const fields = Object.entries({
    page: page && shorten(site, page.url), to: to && shorten(site, to.url), region: region?.name, overlay, ...place,
    view: [camera.x, camera.y, span].map((value) => value.toFixed(span < 10 ? 2 : 1)).join(),
  });
  const query = new URLSearchParams(fields.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
  return `#${query.toString().replaceAll("%2F", "/").replaceAll("%2C", ",").replaceAll("+", "%20")}`;
}

/**
 * Reads what writeAddress wrote, or a person typed.
 * @param {Finder} finder
 * @param {string} text
 * @returns {Promise<Address>}
 */
export async function readAddress(finder, text) {
  const fields = new URLSearchParams(text.slice(1));
  const opening = "changes"; // a map that has them was made to show them
  const field = (/** @type {string} */ name) => fields.get(name)?.trim() ?? "";
  const place = { kind: field("kind"), filter: field("filter"), item: Math.max(0, parseInt(field("item"), 10) || 0) };
  const literal = new URLSearchParams(text.slice(1).replaceAll("+", "%2B")); // as in C++
  let choice = await readChoice(finder, (name) => literal.get(name)?.trim() ?? "");
  if (choice.missing?.includes("+")) choice = await readChoice(finder, field);
  const wanted = (text.length > 1 ? field("overlay") : opening).toLowerCase();
  const overlay = finder.atlas.site.overlays.find(({ name, title }) => name === wanted || title.toLowerCase() === wanted)?.name ?? "";
  if (!overlay && field("overlay")) choice.missing ??= field("overlay");
  const address = { choice, overlay, place };
  const [x, y, span] = field("view").split(",").map(Number);
  if (!Number.isFinite(x + y + span) || span <= 0) return address;
  return { ...address, viewFor: (camera) => ({ x, y, scale: Math.min(camera.width, camera.height) / span }) };
}

/**
 * @param {Finder} finder
 * @param {(name: string) => string} field
 * @returns {Promise<Choice>}
 */
async function readChoice(finder, field) {
  const { site, foremost } = finder.atlas;
  const [page, to] = await Promise.all(["page", "to"].map((name) => (field(name) ? finder.byAddress(field(name)) : undefined)));
  const region = site.regions.find(({ name }) => name.toLowerCase() === field("region").toLowerCase());
  const missing = (!page && field("page")) || (!to && field("to")) || (!region && field("region")) || undefined;
  if (page) return { page, to, missing };
  if (to && !missing && foremost[0].depth === 0) return { page: foremost[0], to };
  return { page: to, region: to ? undefined : region, missing };
}
