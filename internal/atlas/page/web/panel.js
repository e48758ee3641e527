// What the panel says about the site, a region, a page or a route.

import { count, element, swatch } from "map/dom.js";
import { inColour, outColour } from "map/scene.js";
import { shortURL } from "map/site.js";

/** @import { Choice } from "map/address.js" */
/** @import { Overlay } from "map/overlays.js" */
/** @import { Highlight } from "map/scene.js" */
/** @import { Area, Page, Site } from "map/site.js" */

const firstRows = 12;
const moreRows = 200;
// Only these become links: a crawled URL must never run as a script.
const linkable = /^(https?|ftps?|gophers?|gemini|finger|nntp|news|file):/;

export class Panel {
  /**
   * @param {Site} site
   * @param {(choice: Choice) => void} go
   */
  constructor(site, go) {
    this.site = site;
    this.go = go;
  }

  /**
   * @param {Choice} choice
   * @param {Highlight} highlight
   * @param {Overlay} overlay
   * @returns {Node[]}
   */
  describe({ page, to, routing, region }, { route, members = [] }, overlay) {
    if (page && to) return this.#route(page, to, route);
    if (page && routing) return [this.#heading(`Route from ${page.label}`), paragraph("Now find the other page, or pick it on the map.")];
    if (page) return this.#page(page);
    if (region) {
      return [this.#heading(region.name), paragraph(count(region.size, "page")), ...this.#pages("Most linked first", members)];
    }
    return this.#overview(overlay);
  }

  /** @param {Overlay} overlay */
  #overview(overlay) {
    const { summary, omitted, regions } = this.site;
    const top = [element("div", { className: "heading" }, paragraph(summary, "faint"), this.#close()), paragraph(omitted, "notice")];
    if (overlay.name === "broken" && overlay.legend.every((group) => group.pages.length === 0)) {
      return [...top, paragraph("The crawl found no broken link.")];
    }
    if (overlay.dots) return [...top, ...overlay.legend.flatMap((group) => this.#pages(group.label, group.pages))];
    return [...top, element("h3", {}, "Regions"), list(regions, (region) => this.#regionRow(region), moreRows)];
  }

  /** @param {Page} page */
  #page(page) {
    const { site, go } = this;
    const actions = element("div", { className: "actions" });
    if (linkable.test(page.url)) {
      actions.append(element("a", { id: "open", className: "button", href: page.url, target: "_blank", rel: "noopener noreferrer" }, "Open"));
    }
    actions.append(element("button", { id: "route-to", onclick: () => go({ page, routing: true }) }, "Route to…"));
    const start = site.pages[0];
    if (page.depth > 0 && start.depth === 0) {
      actions.append(element("button", { id: "route-here", onclick: () => go({ page: start, to: page }) }, "Route from the start"));
    }
    const broken = page.targets.filter((target) => target.state === "broken");
    const faults = page.faults ?? [];
    return [
      this.#heading(page.label),
      paragraph(page.title === page.label ? "" : page.title),
      paragraph(page.url, "faint"),
      paragraph(`${stateOf(page)} ${depthOf(page)}`, page.state),
      this.#regionRow(site.regions[page.region]),
      actions,
      ...this.#pages("Broken links", broken),
      ...section("Other broken targets", faults.length, list(faults, ([url, reason]) => paragraph(`${url} (${reason})`, "broken"))),
      ...this.#pages("Links in", page.sources, page.linksIn),
      ...this.#pages("Links out", page.targets.toSorted((a, b) => b.linksIn - a.linksIn), page.linksOut),
    ];
  }

  /**
   * @param {Page} from
   * @param {Page} to
   * @param {Page[]} [route]
   */
  #route(from, to, route) {
    const back = element("div", { className: "actions" },
      element("button", { id: "route-back", onclick: () => this.go({ page: to, to: from }) }, "The way back"));
    const notice = paragraph(this.site.omitted, "notice");
    if (!route) return [this.#heading("No route"), paragraph(`No chain of links leads from ${from.label} to ${to.label}.`), notice, back];
    const steps = element("ol", { id: "route" }, ...route.map((page) => element("li", {}, this.#pageRow(page))));
    return [this.#heading(count(route.length - 1, "click")), paragraph(`The shortest way from ${from.label} to ${to.label}.`), notice, steps, back];
  }

  /** @param {string} text */
  #heading(text) {
    return element("div", { className: "heading" }, element("h2", {}, text), this.#close());
  }

  #close() {
    return element("button", { className: "close", ariaLabel: "Close", onclick: () => this.go({}) }, "×");
  }

  /**
   * @param {string} title
   * @param {Page[]} pages
   * @param {number} total With those that the map omits.
   */
  #pages(title, pages, total = pages.length) {
    return section(title, total, list(pages, (page) => this.#pageRow(page)));
  }

  /** @param {Page} page */
  #pageRow(page) {
    const note = shortURL(this.site, page) + (page.state === "ok" ? "" : ` (${page.reason})`);
    return element("button", { className: "row", title: note, onclick: () => this.go({ page }) },
      element("div", {}, element("span", { className: page.state }, page.label), element("small", {}, note)));
  }

  /** @param {Area} region */
  #regionRow(region) {
    return element("button", { className: "row region", onclick: () => this.go({ region }) },
      swatch(region.colour ?? ""),
      element("div", {}, element("span", { className: "place" }, region.name)),
      element("small", {}, region.size.toLocaleString("en")));
  }
}

/**
 * Returns the items of the legend.
 * @param {Highlight} highlight
 * @param {Overlay} overlay
 */
export function legendOf({ page, route }, overlay) {
  /** @type {[Node, string][]} */
  const keys = overlay.legend.map(({ colour, label, pages }) => [swatch(colour, "dot"), `${label}: ${count(pages.length, "page")}`]);
  if (!overlay.dots) {
    keys.push(
      [swatch("radial-gradient(#2a221e 35%, #fff 45%)", "dot"), "A page, near those it is linked with"],
      [swatch("linear-gradient(90deg, #f0d98c 50%, #a9cf92 50%)"), "Regions of closely linked pages"],
      [swatch("linear-gradient(135deg, #fff 45%, #8d7c78 55%)"), "High ground: many links lead there"],
    );
  }
  if (page && !route) keys.push([swatch(inColour, "line"), "Links in"], [swatch(outColour, "line"), "Links out"]);
  return keys.map((key) => element("li", {}, ...key));
}

/** @param {Page} page */
function stateOf({ state, reason }) {
  return state === "ok" ? "Working." : `${state === "broken" ? "Broken" : "Unverified"}: ${reason}.`;
}

/** @param {Page} page */
function depthOf({ depth }) {
  if (depth < 0) return "No link leads here from a start.";
  return depth === 0 ? "The crawl starts here." : `${count(depth, "click")} from the start.`;
}

/** @param {string} text */
function paragraph(text, className = "") {
  return element("p", { className, hidden: text === "" }, text);
}

/**
 * @param {string} title
 * @param {number} size
 * @param {Node} content
 */
function section(title, size, content) {
  return size > 0 ? [element("h3", {}, `${title} (${size.toLocaleString("en")})`), content] : [];
}

/**
 * Returns a list that shows more of its items on request.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Node} rowOf
 */
function list(items, rowOf, first = firstRows) {
  const rows = element("ul", {});
  const more = element("button", { className: "row faint", onclick: () => extend(moreRows) });
  /** @param {number} by */
  const extend = (by) => {
    const shown = rows.childElementCount;
    rows.append(...items.slice(shown, shown + by).map((item) => element("li", {}, rowOf(item))));
    more.hidden = shown + by >= items.length;
    more.textContent = `${(items.length - shown - by).toLocaleString("en")} more…`;
  };
  extend(first);
  return element("div", {}, rows, more);
}
