// Starts the page, and keeps the map, the panel and the address in step.

import { addressOf, readAddress } from "map/address.js";
import { readingScale } from "map/camera.js";
import { byID } from "map/dom.js";
import { followGestures } from "map/gestures.js";
import { mapFonts } from "map/labels.js";
import { makeOverlay } from "map/overlays.js";
import { legendOf, Panel } from "map/panel.js";
import { Scene } from "map/scene.js";
import { offerSearch } from "map/search.js";
import { boxAround, loadSite, shortestRoute } from "map/site.js";
import { saveSnapshot } from "map/snapshot.js";

/** @import { Choice } from "map/address.js" */
/** @import { Highlight } from "map/scene.js" */
/** @import { Page, Site } from "map/site.js" */

class App {
  /** @type {Choice} */
  #choice = {};
  /** @type {Highlight} */
  #highlight = {};
  #overlay;
  #search = byID("search", HTMLInputElement);
  #overlayMenu = byID("overlay", HTMLSelectElement);
  #legend = byID("legend", HTMLDetailsElement);

  /**
   * @param {Site} site
   * @param {HTMLImageElement} relief
   */
  constructor(site, relief) {
    this.site = site;
    this.#overlay = makeOverlay(site, "");
    this.scene = new Scene(site, byID("map", HTMLCanvasElement), relief, () => this.#remember());
    this.panel = new Panel(site, (choice) => this.#go(choice));
  }

  start() {
    const { scene, scene: { camera } } = this;
    followGestures(scene.canvas, camera, { tap: (x, y) => this.#tap(x, y), hover: (x, y) => scene.hover(x, y) });
    offerSearch(this.site, this.#search, byID("results", HTMLElement), (page) => this.#go(this.#withPage(page)));
    this.#overlayMenu.addEventListener("change", () => {
      this.#overlay = makeOverlay(this.site, this.#overlayMenu.value);
      this.#legend.open = true;
      this.#choose(this.#choice);
    });
    for (const [id, action] of Object.entries({
      "zoom-in": () => camera.glide(camera.zoomed(2)),
      "zoom-out": () => camera.glide(camera.zoomed(0.5)),
      "zoom-all": () => camera.fly(camera.whole()),
      list: () => this.#choose({ listing: !this.#choice.listing }),
      save: () => saveSnapshot(scene, this.#overlay),
    })) {
      byID(id, HTMLButtonElement).addEventListener("click", action);
    }
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#choose({});
      if (event.key === "/" && event.target !== this.#search) {
        event.preventDefault();
        this.#search.focus();
      }
    });
    addEventListener("popstate", () => this.#recall());
    this.#legend.open = camera.width > 1400; // where it is unlikely to cover land
    this.#recall();
  }

  /**
   * Returns what picking a page leads to: its selection, or a route to it.
   * @param {Page} page
   * @returns {Choice}
   */
  #withPage(page) {
    return this.#choice.routing ? { page: this.#choice.page, to: page } : { page };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #tap(x, y) {
    const { page, region } = this.scene.pick(x, y);
    if (page && this.#choice.routing) this.#go(this.#withPage(page));
    else if (page) this.#choose({ page });
    else if (region) this.#go({ region });
    else if (!this.#choice.routing) this.#choose({});
  }

  /**
   * Makes a choice and travels to it.
   * @param {Choice} choice
   */
  #go(choice) {
    this.#choose(choice);
    const view = this.#viewOfChoice();
    if (choice.routing) this.#search.focus();
    else if (view) this.scene.camera.fly(view);
  }

  #viewOfChoice() {
    const { camera } = this.scene;
    const { page, to } = this.#choice;
    const pages = this.#highlight.route ?? this.#highlight.members ?? [page, to].filter((end) => end !== undefined);
    if (pages.length === 0) return undefined;
    const view = camera.viewOf(boxAround(pages), 0.7);
    return { ...view, scale: Math.min(view.scale, Math.max(readingScale, camera.whole().scale)) };
  }

  /**
   * Makes a choice, which the browser's Back button undoes.
   * @param {Choice} choice
   */
  #choose(choice) {
    const before = this.#choice;
    if (choice.page !== before.page || choice.to !== before.to || choice.region !== before.region) {
      this.#remember();
      history.pushState(null, "");
    }
    this.#show(choice);
    this.#remember();
  }

  /** @param {Choice} choice */
  #show(choice) {
    const { site } = this;
    const { page, to, region } = choice;
    const index = region ? site.regions.indexOf(region) : -1;
    this.#choice = choice;
    this.#highlight = {
      page,
      route: (page && to && shortestRoute(page, to)) ?? undefined,
      members: region && site.pages.filter((member) => member.region === index),
    };
    const panel = byID("panel", HTMLElement);
    panel.replaceChildren(...this.panel.describe(choice, this.#highlight, this.#overlay));
    panel.scrollTop = 0;
    byID("keys", HTMLElement).replaceChildren(...legendOf(this.#highlight, this.#overlay));
    document.body.classList.toggle("open", Boolean(page ?? region ?? choice.listing));
    this.#search.placeholder = choice.routing ? "Route to which page?" : "Find a page";
    this.scene.measure();
    this.scene.show(this.#highlight, this.#overlay);
  }

  #remember() {
    history.replaceState(null, "", addressOf(this.site, this.#choice, this.#overlay.name, this.scene.camera));
  }

  #recall() {
    const { scene, scene: { camera } } = this;
    const { choice, overlay, viewFor } = readAddress(this.site, location.hash);
    this.#overlay = makeOverlay(this.site, overlay);
    this.#overlayMenu.value = this.#overlay.name;
    if (this.#overlay.dots) this.#legend.open = true;
    camera.jump(viewFor?.(camera) ?? camera.whole());
    this.#show(choice);
    camera.jump(viewFor?.(camera) ?? this.#viewOfChoice() ?? camera.whole());
    scene.sharpen();
  }
}

const status = byID("status", HTMLElement);
try {
  const relief = byID("relief", HTMLImageElement);
  const [site] = await Promise.all([
    loadSite(byID("data", HTMLScriptElement).text), relief.decode(), ...mapFonts.map((font) => document.fonts.load(font)),
  ]);
  new App(site, relief).start();
  status.hidden = true;
} catch (error) {
  status.textContent = `This browser cannot show the map: ${error}`;
  throw error;
}
