// What the panel says about the site, a region, a page or a route.

import { count, element, number, swatch } from "map/dom.js";
import { ownerOf } from "map/items.js";
import { list, paragraph, row, section } from "map/rows.js";
import { shorten } from "map/site.js";

/** @import { Choice } from "map/address.js" */
/** @import { Atlas } from "map/atlas.js" */
/** @import { Marking } from "map/marks.js" */
/** @import { Overlay, Page, Region } from "map/site.js" */

/**
 * @typedef {object} Actions
 * @property {(choice: Choice) => void} go
 * @property {(overlay: Overlay, item?: number) => void} openList
 */

// Only these become links: a crawled URL must never run as a script.
const linkable = /^(https?|ftps?|gophers?|gemini|finger|nntp|news|file):/;

export class Panel {
  /**
   * @param {Atlas} atlas
   * @param {Actions} actions
   */
  constructor(atlas, actions) {
    this.atlas = atlas;
    this.site = atlas.site;
    this.actions = actions;
  }

  /**
   * @param {string} text
   * @returns {HTMLElement}
   */
  heading(text) {
    const close = element("button", { className: "close", ariaLabel: "Close", onclick: () => this.actions.go({}) }, "×");
    return element("div", { className: "heading" }, element("h2", { tabIndex: -1 }, text), close);
  }

  /** @param {Marking} marking One that has no list. */
  async overview({ overlay, legend }) {
    const { site, atlas } = this;
    const top = [this.heading(overlay?.title ?? "Overview"), paragraph(site.summary, "faint")];
    if (overlay) {
      const sections = await Promise.all(legend.map(async ({ label, set }) => this.#pages(label, await atlas.set(set))));
      return [...top, ...sections.flat()];
    }
    const lists = site.overlays.filter(({ kinds }) => kinds).map((other) =>
      row(other.title, other.summary?.replace(/\. .*/, ".") ?? "", () => this.actions.openList(other), "place"));
    return [...top, ...lists, element("h3", {}, "Regions"), await list(site.regions, (some) => some.map((region) => this.#regionRow(region)), 200)];
  }

  /** @param {Region} region */
  async region(region) {
    const members = await this.atlas.set(this.site.regions.indexOf(region));
    return [this.heading(region.name), paragraph(count(region.size, this.site.noun)), ...await this.#pages("Most linked first", members)];
  }

  /** @param {Page} page */
  async page(page) {
    const { site, atlas } = this;
    const { targets, sources, items } = await atlas.links(page.id);
    const sections = await Promise.all([
      ...site.overlays.map((overlay) => this.#items(overlay, items)),
      site.undirected ? [] : this.#pages("Links in", atlas.ranked(sources)),
      this.#pages(site.undirected ? "Links" : "Links out", atlas.ranked(targets)),
    ]);
    return [
      this.heading(page.label),
      paragraph(page.title === page.label ? "" : page.title),
      paragraph(page.url === page.label ? "" : page.url, "faint"),
      paragraph(site.noun === "page" ? stateOf(page) : "", page.state),
      this.#buttonsOf(page),
      this.#regionRow(site.regions[page.region]),
      ...sections.flat(),
    ];
  }

  /** @param {Page} page */
  #buttonsOf(page) {
    const { go } = this.actions;
    const buttons = element("div", { className: "actions" });
    if (linkable.test(page.url)) {
      buttons.append(element("a", { id: "open", className: "button", href: page.url, target: "_blank", rel: "noopener noreferrer" }, "Open"));
    }
    buttons.append(element("button", { id: "route-to", onclick: () => go({ page, routing: true }) }, "Route to…"));
    const start = this.atlas.foremost[0];
    if (page.depth > 0 && start.depth === 0) {
      buttons.append(element("button", { id: "route-here", onclick: () => go({ page: start, to: page }) }, "Route from the start"));
    }
    return buttons;
  }

  /** @param {Page} page */
  routing(page) {
    return [this.heading(`Route from ${page.label}`), paragraph(`Now find the other ${this.site.noun}, or pick it on the map.`)];
  }

  /**
   * @param {Page} from
   * @param {Page} to
   * @param {Page[] | "none" | "far"} route
   */
  route(from, to, route) {
    const ends = `from ${from.label} to ${to.label}`;
    const back = element("div", { className: "actions" },
      element("button", { id: "route-back", onclick: () => this.actions.go({ page: to, to: from }) }, "The way back"));
    if (route === "none") return [this.heading("No route"), paragraph(`No chain of links leads ${ends}.`), back];
    if (route === "far") return [this.heading("No short route"), paragraph(`Finding the way ${ends} would load too much of this map.`), back];
    const steps = element("ol", { id: "route" }, ...route.map((page) => element("li", {}, this.#pageRow(page))));
    return [this.heading(count(route.length - 1, this.site.noun === "page" ? "click" : "step")), paragraph(`The shortest way ${ends}.`), steps, back];
  }

  /**
   * Lists those of a page's items that an overlay has.
   * @param {Overlay} overlay
   * @param {number[]} numbers
   */
  #items(overlay, numbers) {
    const { site, atlas } = this;
    const own = numbers.filter((itemNumber) => ownerOf(site, itemNumber).overlay === overlay);
    return section(overlay.title, own, (some) => Promise.all(some.map(async (itemNumber) => {
      const [{ url, detail, sources }, { kind }] = [await atlas.item(itemNumber), ownerOf(site, itemNumber)];
      const [name, note] = sources.length > 0 ? [url, `${kind.name}: ${detail}`] : [kind.title, detail];
      return row(shorten(site, name), shorten(site, note), () => this.actions.openList(overlay, itemNumber), kind.name === "broken" ? "broken" : "");
    })));
  }

  /**
   * @param {string} title
   * @param {number[]} ids
   */
  #pages(title, ids) {
    return section(title, ids, async (some) => (await this.atlas.pages(some)).map((page) => this.#pageRow(page)));
  }

  /** @param {Page} page */
  #pageRow(page) {
    const note = page.url === page.label ? "" : shorten(this.site, page.url);
    return row(page.label, note + (page.state === "ok" ? "" : ` (${page.reason ?? page.state})`), () => this.actions.go({ page }), page.state);
  }

  /** @param {Region} region */
  #regionRow(region) {
    return element("button", { className: "row region", onclick: () => this.actions.go({ region }) },
      swatch(region.colour), element("div", {}, element("span", { className: "place" }, region.name)), element("small", {}, number(region.size)));
  }
}

/** @param {Page} page */
function stateOf({ state, reason, depth }) {
  if (state === "gone") return "Gone since the earlier crawl.";
  const health = state === "ok" ? "Working." : `${state === "broken" ? "Broken" : "Unverified"}: ${reason}.`;
  if (depth < 0) return `${health} No link leads here from a start.`;
  return `${health} ${depth === 0 ? "The crawl starts here." : `${count(depth, "click")} from the start.`}`;
}
