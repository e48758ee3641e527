// The canvas: ground, then what is selected, then names.

import { Camera } from "map/camera.js";
import { byID, penFor } from "map/dom.js";
import { Ground } from "map/ground.js";
import { Highlighter, mostLinesDrawn, outColour } from "map/highlight.js";
import { Labels } from "map/labels.js";
import { Marking, radiusOf } from "map/marks.js";
import { holds } from "map/site.js";

/** @import { Atlas } from "map/atlas.js" */
/** @import { Highlight } from "map/highlight.js" */
/** @import { Box, Page, Region } from "map/site.js" */

const restMilliseconds = 120; // of stillness, after which the ground is sharpened
const pickPixels = 14;
const edgePixels = 24; // a page any nearer to the edge is not in view

export class Scene {
  /** @type {Highlight} */
  #highlight = { chosen: [] };
  /** @type {Page | undefined} */
  #hovered;
  #controls = ["tools", "zoom", "legend"].map((id) => byID(id, HTMLElement));
  #frame = 0;
  #rest = 0;
  /** @type {unknown[]} */
  #sharpFor = [];

  /**
   * @param {Atlas} atlas
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLImageElement} relief
   * @param {() => void} rested Called when the view has come to rest.
   */
  constructor(atlas, canvas, relief, rested) {
    this.atlas = atlas;
    this.canvas = canvas;
    this.marking = new Marking(atlas.site);
    this.pen = penFor(canvas);
    this.camera = new Camera(atlas.site.frame, () => {
      this.#hovered = undefined;
      this.#redraw();
      clearTimeout(this.#rest);
      this.#rest = setTimeout(async () => {
        this.sharpen();
        rested();
        await Promise.all([atlas.lookAround(this.camera), this.ground.refine(this.camera)].map(async (loading) => await loading && this.sharpen()));
      }, restMilliseconds);
    });
    this.ground = new Ground(atlas, relief);
    this.labels = new Labels(atlas, this.pen, this.camera);
    this.highlighter = new Highlighter(this.pen, this.camera);
    this.measure();
    const resizes = new ResizeObserver(() => {
      this.measure();
      this.#draw();
    });
    for (const element of [canvas, ...this.#controls]) resizes.observe(element);
    for (const event of ["focus", "blur"]) canvas.addEventListener(event, () => this.#redraw());
  }

  /** Fits the camera to the canvas. */
  measure() {
    this.camera.resize(Math.max(1, this.canvas.clientWidth), Math.max(1, this.canvas.clientHeight));
  }

  /**
   * @param {Highlight} highlight
   * @param {Marking} marking
   */
  show(highlight, marking) {
    this.#highlight = highlight;
    this.marking = marking;
    this.sharpen();
  }

  /** Draws the view at once, in full detail. */
  sharpen() {
    const { x, y, scale, width, height } = this.camera;
    const view = [x, y, scale, width, height, devicePixelRatio, this.marking, this.atlas.inView, this.ground.relief];
    if (view.some((value, k) => value !== this.#sharpFor[k])) this.ground.sharpen(this.camera, this.marking);
    this.#sharpFor = view;
    this.#draw();
  }

  /**
   * Reports whether a page is on the screen, and under no control.
   * @param {Page} page
   */
  shows(page) {
    const [x, y] = this.camera.toScreen(page);
    return holds(this.camera.box(-edgePixels), page) && !this.#covered().some((box) => holds(box, { x, y }));
  }

  /**
   * Returns the page or the region's name at a point of the screen. An overlay's mark goes before any name.
   * @param {number} left
   * @param {number} top
   * @returns {{page?: Page, region?: Region}}
   */
  pick(left, top) {
    const { camera, marking } = this;
    const at = camera.toMap(left, top);
    /** @type {(pages: Page[], reachOf: (page: Page) => number) => Page | undefined} */
    const nearest = (pages, reachOf) => {
      let [found, least] = [/** @type {Page | undefined} */ (undefined), Infinity];
      for (const page of pages) {
        const pixels = Math.hypot(page.x - at.x, page.y - at.y) * camera.scale;
        if (pixels < least && pixels < reachOf(page)) [found, least] = [page, pixels];
      }
      return found;
    };
    const pages = [...this.#highlight.chosen, ...this.atlas.inView];
    const marked = nearest(pages, (page) => {
      const mark = marking.of(page);
      const radius = mark ? radiusOf(mark, camera.scale) : 0;
      // Where every page has a speck, a name could never be clicked.
      return mark && (marking.isSparse || radius >= 3) ? radius + 2 : 0;
    });
    const named = this.labels.at(left, top);
    if (!marked && (named?.page || named?.region)) return named;
    const reach = Math.max(pickPixels, 0.4 * camera.scale);
    return { page: marked ?? nearest(pages, (page) => (marking.of(page) ? pickPixels : 0)) ?? nearest(pages, () => reach) };
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  hover(left, top) {
    const { page, region } = this.pick(left, top);
    this.canvas.style.cursor = page || region ? "pointer" : "";
    const unnamed = this.labels.at(left, top)?.page === page ? undefined : page;
    if (unnamed !== this.#hovered) this.#redraw();
    this.#hovered = unnamed;
  }

  #redraw() {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  #draw() {
    const { atlas, camera, canvas, pen, highlighter, marking } = this;
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.ground.draw(pen, camera);

    const { chosen, isRoute, links, region } = this.#highlight;
    /** @type {Page[]} */
    let favoured = [];
    if (region) {
      const index = atlas.site.regions.indexOf(region);
      favoured = atlas.inView.filter((page) => page.region === index);
      highlighter.rings(favoured, outColour, Math.max(0.8, Math.min(camera.scale / 4, 10)), Math.max(0.8, Math.min(camera.scale / 12, 1.5)));
    }
    if (isRoute) highlighter.route(chosen);
    if (links) {
      const [sources, targets] = [links.sources, links.targets].map((ids) => atlas.atHand(ids.slice(0, mostLinesDrawn)));
      highlighter.links(links.page, sources, "in");
      highlighter.links(links.page, targets, "out");
      favoured = [...targets, ...sources];
    }
    this.labels.draw(this.#highlight, favoured, marking, this.#covered());
    highlighter.chosen(this.#highlight);
    if (canvas.matches(":focus-visible")) highlighter.crosshair();
    if (this.#hovered) this.labels.point(this.#hovered);
  }

  /**
   * Returns the boxes of the controls that lie over the canvas.
   * @returns {Box[]}
   */
  #covered() {
    return this.#controls.map(({ offsetLeft: x, offsetTop: y, offsetWidth, offsetHeight }) => [x, y, x + offsetWidth, y + offsetHeight]);
  }
}
