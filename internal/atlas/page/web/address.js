// What the reader has chosen, kept in the address so that it can be shared.

import { shortURL } from "map/site.js";

/** @import { Camera, View } from "map/camera.js" */
/** @import { Area, Page, Site } from "map/site.js" */

/**
 * @typedef {object} Choice
 * @property {Page} [page] The selected page, or where a route begins.
 * @property {Page} [to] Where the route ends.
 * @property {boolean} [routing] Whether the next page picked ends a route.
 * @property {Area} [region]
 * @property {boolean} [listing] Whether a narrow screen shows the panel with nothing selected.
 */

/**
 * @param {Site} site
 * @param {Choice} choice
 * @param {string} overlay
 * @param {Camera} camera
 */
export function addressOf(site, { page, to, region }, overlay, camera) {
  const fields = new URLSearchParams();
  if (page) fields.set("page", shortURL(site, page));
  if (to) fields.set("to", shortURL(site, to));
  if (region) fields.set("region", region.name);
  if (overlay) fields.set("overlay", overlay);
  // The span is in map units, so the view looks alike on any screen.
  const span = Math.min(camera.width, camera.height) / camera.scale;
  fields.set("view", [camera.x, camera.y, span].map((value) => value.toFixed(1)).join());
  return `#${fields.toString().replaceAll("%2F", "/").replaceAll("%2C", ",")}`;
}

/**
 * Reads what addressOf wrote. Parts that make no sense for this site are left out.
 * @param {Site} site
 * @param {string} address
 * @returns {{choice: Choice, overlay: string, viewFor?: (camera: Camera) => View}}
 */
export function readAddress(site, address) {
  const fields = new URLSearchParams(address.slice(1));
  const [page, to] = [fields.get("page"), fields.get("to")].map((url) =>
    url ? site.pages.find((other) => other.url === url || other.url === site.root + url) : undefined);
  const region = site.regions.find((other) => other.name === fields.get("region"));
  const read = { choice: page ? { page, to } : { region }, overlay: fields.get("overlay") ?? "" };
  const [x, y, span] = (fields.get("view") ?? "").split(",").map(Number);
  if (!Number.isFinite(x + y + span) || span <= 0) return read;
  return { ...read, viewFor: (camera) => ({ x, y, scale: Math.min(camera.width, camera.height) / span }) };
}
