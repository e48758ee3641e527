// Ways to colour the pages, each with its legend.

import { count } from "map/dom.js";
import { countBrokenLinks } from "map/site.js";

/** @import { Page, Site } from "map/site.js" */
/** @typedef {{label: string, colour: string, pages: Page[]}} Group */

/**
 * @typedef {object} Overlay
 * @property {string} name As in the address; empty for the regions' own colours.
 * @property {Group[]} [dots] In the order of drawing.
 * @property {Group[]} legend
 */

const depthColours = ["#d7191c", "#f9d423", "#8ccf4d", "#28ae80", "#26828e", "#39568c", "#440154"];
const hostColours = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#6a3d9a", "#8c6d31"];
const grey = "#98928a";

/**
 * @param {Site} site
 * @param {string} name
 * @returns {Overlay}
 */
export function makeOverlay({ pages }, name) {
  /** @param {Group[]} groups The most important first. */
  const overlay = (groups) => ({ name, legend: groups, dots: groups.toReversed() });
  switch (name) {
    case "broken": return overlay(byHealth(pages));
    case "depth": return overlay(byDepth(pages));
    case "host": return overlay(byKey(pages, (page) => /^[^:]+:\/\/(?:[^/@]*@)?([^/?]+)/.exec(page.url)?.[1] ?? "No host"));
    case "scheme": return overlay(byKey(pages, (page) => /^[a-z][a-z0-9+.-]*(?=:)/.exec(page.url)?.[0] ?? "No scheme"));
    default: return { name: "", legend: [] };
  }
}

/** @param {Page[]} pages */
function byHealth(pages) {
  return [
    { label: "Broken", colour: "#c4161c", pages: pages.filter((page) => page.state === "broken") },
    { label: "Has broken links", colour: "#f09a1a", pages: pages.filter((page) => countBrokenLinks(page) > 0) },
    { label: "Unverified", colour: "#6a5acd", pages: pages.filter((page) => page.state === "unverified") },
  ];
}

/** @param {Page[]} pages */
function byDepth(pages) {
  const last = depthColours.length - 1;
  const groups = depthColours.map((colour, depth) => ({
    label: depth === 0 ? "Start" : count(depth, "click") + (depth === last ? " or more" : ""),
    colour,
    pages: pages.filter((page) => Math.min(page.depth, last) === depth),
  }));
  groups.push({ label: "No link leads there", colour: grey, pages: pages.filter((page) => page.depth < 0) });
  return groups.filter((group) => group.pages.length > 0);
}

/**
 * @param {Page[]} pages
 * @param {(page: Page) => string} keyOf
 */
function byKey(pages, keyOf) {
  /** @type {Map<string, Page[]>} */
  const lists = new Map();
  for (const page of pages) {
    const key = keyOf(page);
    if (!lists.get(key)?.push(page)) lists.set(key, [page]);
  }
  const largest = [...lists].sort(([, a], [, b]) => b.length - a.length);
  const groups = largest.slice(0, hostColours.length).map(([label, pages], k) => ({ label, colour: hostColours[k], pages }));
  const rest = largest.slice(hostColours.length);
  if (rest.length > 0) groups.push({ label: count(rest.length, "other"), colour: grey, pages: rest.flatMap(([, list]) => list) });
  return groups;
}
