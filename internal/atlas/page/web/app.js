// Keeps the map, the panel and the address in step with what the reader has chosen.

import { readAddress, writeAddress } from "map/address.js";
import { readingScale } from "map/camera.js";
import { announce, byID, notify } from "map/dom.js";
import { Finder } from "map/finder.js";
import { legendOf } from "map/legend.js";
import { Marking } from "map/marks.js";
import { Panel } from "map/panel.js";
import { shortestRoute } from "map/route.js";
import { Scene } from "map/scene.js";
import { Sheets } from "map/sheets.js";
import { boxAround, shorten } from "map/site.js";
import { Worklist } from "map/worklist.js";

/** @import { Choice } from "map/address.js" */
/** @import { Atlas } from "map/atlas.js" */
/** @import { Highlight } from "map/highlight.js" */
/** @import { Box, Item, Overlay, Page } from "map/site.js" */

const sourcesShown = 30; // of an item, that are loaded and brought into view
const sourcesNamed = 5;

export class App {
  /** @type {Choice} */
  choice = {};
  /** @type {Highlight} */
  #highlight = { chosen: [] };
  #marking;
  /** @type {Map<Overlay, Worklist>} */
  #worklists = new Map();
  #showings = 0;
  /** Whether the address is to be left as it is: it is being read, or names what is not there. */
  #holdsAddress = true;
  #sheets = new Sheets(byID("panel", HTMLElement));
  #search = byID("search", HTMLInputElement);
  #legend = byID("legend", HTMLDetailsElement);

  /**
   * @param {Atlas} atlas
   * @param {HTMLImageElement} relief
   */
  constructor(atlas, relief) {
    this.atlas = atlas;
    this.site = atlas.site;
    this.finder = new Finder(atlas);
    this.#marking = new Marking(this.site);
    this.scene = new Scene(atlas, byID("map", HTMLCanvasElement), relief, () => this.#rested());
    this.panel = new Panel(atlas, { go: (choice) => this.go(choice), openList: (overlay, item) => this.openList(overlay, item) });
  }

  /** The list of the overlay that is shown, if it has one. */
  get worklist() {
    const { overlay } = this.#marking;
    return overlay && this.#worklists.get(overlay);
  }

  /**
   * Selects a page that was found or picked, or ends a route at it.
   * @param {Page} page
   */
  goToPage(page) {
    return this.go(this.choice.routing ? { page: this.choice.page, to: page } : { page });
  }

  /**
   * Returns what a tap at a point of the screen does.
   * @param {number} x
   * @param {number} y
   * @returns {() => void}
   */
  actionAt(x, y) {
    const { camera } = this.scene;
    const { page, region } = this.scene.pick(x, y);
    if (this.choice.routing && page) return () => this.goToPage(page);
    if (this.choice.routing) return () => region && camera.fly(this.#viewOf(region.box));
    if (region) return () => this.go({ region });
    if (!page) return () => this.choose({});
    return async () => {
      await this.choose({ page });
      if (!this.scene.shows(page)) camera.glide({ x: page.x, y: page.y, scale: camera.scale }, 400);
    };
  }

  /**
   * Makes a choice and travels to it.
   * @param {Choice} choice
   */
  async go(choice) {
    if (!await this.choose(choice)) return;
    const view = this.#viewOfHighlight();
    if (choice.routing) this.#search.focus();
    else if (view && (choice.page ?? choice.region ?? choice.listing)) this.scene.camera.fly(view);
  }

  /**
   * Makes a choice, which the browser's Back button undoes. It reports whether that is still the latest.
   * @param {Choice} choice
   */
  async choose(choice) {
    const isNew = this.#keyOf(choice) !== this.#keyOf(this.choice) || this.choice.missing !== undefined;
    if (isNew) this.#beginEntry();
    this.#holdsAddress = false;
    const isLatest = await this.#show(choice, !isNew || !(choice.page ?? choice.region));
    this.#remember();
    return isLatest;
  }

  /** @param {Overlay | undefined} overlay */
  async chooseOverlay(overlay) {
    const isNew = overlay !== this.#marking.overlay;
    if (isNew) this.#beginEntry();
    const choice = isNew && overlay?.kinds ? {} : { ...this.choice, missing: undefined }; // a selection would hide the list
    this.choice = choice;
    this.#mark(overlay);
    this.#legend.open = !isNarrow() || !overlay?.kinds;
    await this.choose({ ...choice, listing: this.choice.listing || Boolean(overlay?.kinds) });
  }

  /**
   * Shows an overlay's list, at an item if one is given.
   * @param {Overlay} overlay
   * @param {number} [item]
   */
  async openList(overlay, item) {
    this.#beginEntry();
    this.#mark(overlay);
    this.choice = {};
    if (item !== undefined) await this.worklist?.open(item);
    this.#mark(overlay);
    this.#legend.open = !isNarrow();
    await this.#stepped();
  }

  async #stepped() {
    await this.go({ listing: true });
    const { worklist } = this;
    worklist?.reveal();
    if (worklist?.current) announce(shorten(this.site, `${worklist.place.item}. ${worklist.current.url} ${worklist.current.detail}`));
  }

  /** @param {Overlay | undefined} overlay */
  #mark(overlay) {
    if (overlay?.kinds && !this.#worklists.has(overlay)) {
      this.#worklists.set(overlay, new Worklist(this.atlas, overlay, {
        filtered: () => this.#marking.overlay === overlay && this.chooseOverlay(overlay),
        stepped: () => this.#stepped(),
        picked: async (id) => this.go({ page: (await this.atlas.pages([id]))[0] }),
      }));
    }
    this.#marking = new Marking(this.site, overlay, overlay && this.#worklists.get(overlay)?.kind);
    byID("overlay", HTMLSelectElement).value = overlay?.name ?? "";
  }

  /**
   * Returns a name for the sheet that a choice shows.
   * @param {Choice} choice
   */
  #keyOf({ page, to, routing, region }) {
    return page || region ? [page?.id, to?.id, routing, region?.name].join() : this.#marking.overlay?.name ?? "regions";
  }

  /**
   * @param {Choice} choice
   * @param {boolean} asLeft Whether a sheet that was shown before comes back as it was left.
   */
  async #show(choice, asLeft) {
    const showing = ++this.#showings;
    const { page, region, routing, listing, missing } = choice;
    const key = this.#keyOf(choice);
    this.choice = choice;
    this.#search.placeholder = routing ? `Route to which ${this.site.noun}?` : `Find a ${this.site.noun}`;
    const { highlight, describe } = await this.#lookUp(choice);
    const nodes = asLeft && this.#sheets.has(key) ? undefined : await describe();
    if (showing !== this.#showings) return false;

    this.#highlight = highlight;
    document.body.classList.toggle("open", Boolean(page ?? region ?? listing));
    document.body.classList.toggle("selected", Boolean(page ?? region));
    const isSelection = Boolean(nodes && (page ?? region));
    this.#sheets.show(key, nodes, isSelection && document.activeElement === document.body);
    if (isSelection) announce(byID("panel", HTMLElement).querySelector("h2")?.textContent ?? "");
    if (isSelection && isNarrow()) this.#legend.open = false;
    notify(missing === undefined ? "" : `“${missing}” is not on this map.`);
    byID("keys", HTMLElement).replaceChildren(...legendOf(this.site, highlight, this.#marking));
    this.scene.measure();
    this.scene.show(highlight, this.#marking);
    return true;
  }

  /**
   * Loads what a choice shows on the map, and returns that with a way to describe it.
   * @param {Choice} choice
   * @returns {Promise<{highlight: Highlight, describe: () => Promise<Node[]> | Node[]}>}
   */
  async #lookUp({ page, to, routing, region }) {
    const { atlas, panel, worklist } = this;
    if (page && to) {
      const route = await shortestRoute(atlas, page, to);
      const highlight = Array.isArray(route) ? { chosen: route, isRoute: true } : { chosen: [page, to] };
      return { highlight, describe: () => panel.route(page, to, route) };
    }
    if (page) {
      const { sources, targets } = await atlas.links(page.id);
      const links = { page, sources: this.site.undirected ? [] : atlas.ranked(sources), targets: atlas.ranked(targets) };
      return { highlight: { chosen: [page], links }, describe: () => (routing ? panel.routing(page) : panel.page(page)) };
    }
    if (region) return { highlight: { chosen: [], region }, describe: () => panel.region(region) };
    if (!worklist) return { highlight: { chosen: [] }, describe: () => panel.overview(this.#marking) };
    await worklist.ready;
    return { highlight: await this.#highlightOf(worklist.current), describe: () => [panel.heading(worklist.overlay.title), worklist.root] };
  }

  /**
   * @param {Item | undefined} item
   * @returns {Promise<Highlight>}
   */
  async #highlightOf(item) {
    if (!item) return { chosen: [] };
    const sources = [...new Set(item.sources.map((source) => source.page))].filter((id) => id >= 0 && id !== item.page);
    const [[page], shown] = await Promise.all([this.atlas.pages(item.page < 0 ? [] : [item.page]), this.atlas.pages(sources.slice(0, sourcesShown))]);
    const chosen = shown.slice(0, sourcesNamed);
    return page ? { chosen: [page, ...chosen], links: { page, sources, targets: [] } } : { chosen };
  }

  /** @param {Box} box */
  #viewOf(box) {
    const { camera } = this.scene;
    const view = camera.viewOf(box, 0.7);
    return { ...view, scale: Math.min(view.scale, Math.max(readingScale, camera.whole().scale)) };
  }

  #viewOfHighlight() {
    const { chosen, region } = this.#highlight;
    if (region) return this.#viewOf(region.box);
    return chosen.length > 0 ? this.#viewOf(boxAround(chosen)) : undefined;
  }

  #rested() {
    const { camera, canvas } = this.scene;
    this.#remember();
    if (!canvas.matches(":focus-visible")) return;
    const { page, region } = this.scene.pick(camera.width / 2, camera.height / 2);
    announce(page ? `${page.label}, in ${this.site.regions[page.region].name}` : region?.name ?? `No ${this.site.noun} in the middle`);
  }

  /** Leaves what is shown in the browser's history. */
  #beginEntry() {
    this.#remember();
    history.pushState({}, "");
  }

  #remember() {
    if (this.#holdsAddress) return;
    const address = { choice: this.choice, overlay: this.#marking.overlay?.name ?? "", place: this.worklist?.place };
    const hash = writeAddress(this.site, address, this.scene.camera);
    history.replaceState({ hash, listing: this.choice.listing }, "", hash);
  }

  /** Shows what the address says. */
  async recall() {
    const { scene, scene: { camera } } = this;
    this.#holdsAddress = true;
    const { hash } = location;
    const isOwn = history.state?.hash === hash; // and not typed or shared
    const { choice, overlay: name, place, viewFor } = await readAddress(this.finder, hash);
    if (hash !== location.hash) return;
    const overlay = this.site.overlays.find((other) => other.name === name);
    this.#mark(overlay);
    if (place) await this.worklist?.restore(place);
    this.#mark(overlay);
    if (overlay) this.#legend.open = !isNarrow() || !overlay.kinds;
    if (!await this.#show({ ...choice, listing: isOwn ? history.state.listing : Boolean(overlay?.kinds) }, true)) return;

    const chosenView = this.#viewOfHighlight();
    camera.jump(viewFor?.(camera) ?? chosenView ?? camera.whole());
    if (!isOwn && chosenView && !this.#highlight.chosen.every((page) => scene.shows(page))) camera.jump(chosenView);
    if (!isOwn) this.worklist?.reveal();
    await this.atlas.lookAround(camera);
    scene.sharpen();
    this.#holdsAddress = choice.missing !== undefined && this.choice.missing !== undefined;
    this.#remember();
  }
}

/** Reports whether the panel and the legend take room from the map, as page.css has it. */
function isNarrow() {
  return matchMedia("(max-width: 700px)").matches;
}
