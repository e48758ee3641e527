// The canvas: ground, then what is selected, then names.

import { Camera } from "map/camera.js";
import { byID, penFor } from "map/dom.js";
import { Ground } from "map/ground.js";
import { Labels } from "map/labels.js";

/** @import { Overlay } from "map/overlays.js" */
/** @import { Box, Page, Site } from "map/site.js" */

/**
 * @typedef {object} Highlight
 * @property {Page} [page] Shown with its links.
 * @property {Page[]} [route]
 * @property {Page[]} [members] The pages of a region.
 */

export const outColour = "#b3261e";
export const inColour = "#17508f";

const restMilliseconds = 120; // of stillness, after which the ground is sharpened
const mostLinesDrawn = 600; // in each direction
const pickPixels = 14;

export class Scene {
  /** @type {Highlight} */
  #highlight = {};
  /** @type {Overlay} */
  #overlay = { name: "", legend: [] };
  /** @type {Page | undefined} */
  #hovered;
  #controls = ["tools", "zoom", "legend"].map((id) => byID(id, HTMLElement));
  #frame = 0;
  #rest = 0;
  #sharpFor = "";

  /**
   * @param {Site} site
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLImageElement} relief
   * @param {() => void} rested Called when the view has come to rest.
   */
  constructor(site, canvas, relief, rested) {
    this.site = site;
    this.canvas = canvas;
    this.pen = penFor(canvas);
    this.camera = new Camera(site.frame, () => {
      this.#hovered = undefined;
      this.#redraw();
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => {
        this.sharpen();
        rested();
      }, restMilliseconds);
    });
    this.ground = new Ground(site, relief);
    this.labels = new Labels(site, this.pen, this.camera);
    this.measure();
    const resizes = new ResizeObserver(() => {
      this.measure();
      this.#draw();
    });
    for (const element of [canvas, ...this.#controls]) resizes.observe(element);
  }

  /** Fits the camera to the canvas, keeping the view. */
  measure() {
    const { camera, canvas } = this;
    const [width, height] = [Math.max(1, canvas.clientWidth), Math.max(1, canvas.clientHeight)];
    if (width === camera.width && height === camera.height) return;
    const showedAll = camera.scale === camera.whole().scale;
    camera.width = width;
    camera.height = height;
    camera.jump(showedAll ? camera.whole() : camera);
  }

  /**
   * @param {Highlight} highlight
   * @param {Overlay} overlay
   */
  show(highlight, overlay) {
    this.#highlight = highlight;
    this.#overlay = overlay;
    this.sharpen();
  }

  /** Draws the view at once, in full detail. */
  sharpen() {
    const { x, y, scale, width, height } = this.camera;
    const view = [x, y, scale, width, height, devicePixelRatio, this.#overlay.name].join();
    if (view !== this.#sharpFor) this.ground.sharpen(this.camera, this.#overlay);
    this.#sharpFor = view;
    this.#draw();
  }

  /**
   * Returns the page or the region's name at a point of the screen.
   * @param {number} left
   * @param {number} top
   */
  pick(left, top) {
    const named = this.labels.at(left, top);
    if (named?.page || named?.region) return named;
    const { x, y } = this.camera.toMap(left, top);
    let page;
    let least = Math.max(pickPixels / this.camera.scale, 0.4) ** 2;
    for (const other of this.site.pages) {
      const distance = (other.x - x) ** 2 + (other.y - y) ** 2;
      if (distance < least) [page, least] = [other, distance];
    }
    return { page, region: undefined };
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  hover(left, top) {
    const { page, region } = this.pick(left, top);
    this.canvas.style.cursor = page || region ? "pointer" : "";
    const unnamed = this.labels.at(left, top)?.page ? undefined : page;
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
    const { camera, canvas, pen } = this;
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.ground.draw(pen, camera);

    const { page, route, members } = this.#highlight;
    const chosen = route ?? (page ? [page] : []);
    let favoured = members ?? (this.#overlay.name === "broken" ? this.#overlay.legend[0].pages : []);
    if (members) this.#drawDots(members, outColour, Math.max(1.2, Math.min(camera.scale / 5, 5)));
    if (route) {
      this.#drawRoute(route);
    } else if (page) {
      this.#drawLinks(page.sources, (source) => [source, page], inColour);
      this.#drawLinks(page.targets, (target) => [page, target], outColour);
      favoured = [...page.targets, ...page.sources];
    }
    this.labels.draw(chosen, favoured, this.#covered());
    this.#drawDots(chosen, "#fffdf5", 9);
    this.#drawDots(chosen, outColour, 6.5);
    if (this.#hovered) this.labels.point(this.#hovered);
  }

  /**
   * Returns the boxes of the controls that lie over the canvas.
   * @returns {Box[]}
   */
  #covered() {
    return this.#controls.map(({ offsetLeft: x, offsetTop: y, offsetWidth, offsetHeight }) => [x, y, x + offsetWidth, y + offsetHeight]);
  }

  /**
   * Adds a link to the path. It bends to its left, so the two directions part.
   * @param {Page} from
   * @param {Page} to
   */
  #arc(from, to) {
    const [[x0, y0], [x1, y1]] = [this.camera.toScreen(from), this.camera.toScreen(to)];
    this.pen.moveTo(x0, y0);
    this.pen.quadraticCurveTo((x0 + x1) / 2 + (y1 - y0) / 7, (y0 + y1) / 2 - (x1 - x0) / 7, x1, y1);
  }

  /**
   * @param {Page[]} others
   * @param {(other: Page) => [from: Page, to: Page]} ends
   * @param {string} colour
   */
  #drawLinks(others, ends, colour) {
    const { pen } = this;
    pen.strokeStyle = colour;
    pen.lineWidth = others.length > 40 ? 1 : 1.5;
    pen.globalAlpha = Math.max(0.15, Math.min(4 / Math.sqrt(others.length), 0.8));
    for (const other of others.slice(0, mostLinesDrawn)) {
      pen.beginPath();
      this.#arc(...ends(other));
      pen.stroke();
    }
    pen.globalAlpha = 1;
    this.#drawDots(others, colour, Math.max(others.length > mostLinesDrawn ? 0.8 : 2, Math.min(this.camera.scale / 8, 4.5)));
  }

  /** @param {Page[]} route */
  #drawRoute(route) {
    const { pen } = this;
    pen.beginPath();
    for (let k = 1; k < route.length; k++) this.#arc(route[k - 1], route[k]);
    pen.lineWidth = 7;
    pen.strokeStyle = "#fffdf5";
    pen.stroke();
    pen.lineWidth = 3.5;
    pen.strokeStyle = outColour;
    pen.stroke();
  }

  /**
   * @param {Page[]} pages
   * @param {string} colour
   * @param {number} radius
   */
  #drawDots(pages, colour, radius) {
    const { pen, camera } = this;
    pen.fillStyle = colour;
    for (const page of pages) {
      const [x, y] = camera.toScreen(page);
      if (x < 0 || y < 0 || x > camera.width || y > camera.height) continue;
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}
