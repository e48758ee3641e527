// An overlay's marks. Each group has a shape of its own, so that no meaning rests on colour.

import { element, penFor } from "map/dom.js";

/** @import { Group, Overlay, Page, Site } from "map/site.js" */
/** @typedef {Group & {path: Path2D, hollow: boolean, least: number}} Mark Least is its radius from afar, in pixels. */

const shapes = [
  "M1 0A1 1 0 1 1-1 0A1 1 0 1 1 1 0Z", // disc
  "M0-1.3L1.25.9H-1.25Z", // triangle
  "M-.88-.88H.88V.88H-.88Z", // square
  "M0-1.3L1.1 0L0 1.3L-1.1 0Z", // diamond
  "M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4Z", // plus
  "M0 1.3L1.25-.9H-1.25Z", // triangle on its tip
  "M0-1.4L.38-.5L1.33-.43L.6.2L.82 1.13L0 .63L-.82 1.13L-.6.2L-1.33-.43L-.38-.5Z", // star
  "M-1.3-.5H1.3V.5H-1.3Z", // bar
];

/** How the pages are marked at the moment. */
export class Marking {
  #index;
  #shown = 0;

  /**
   * @param {Site} site
   * @param {Overlay} [overlay] None for the regions' own colours.
   * @param {number} [kind] The only kind of item to mark, or -1.
   */
  constructor(site, overlay, kind = -1) {
    this.overlay = overlay;
    this.#index = overlay ? site.overlays.indexOf(overlay) : -1;
    /** Whether the marks are exceptions, which matter more than the other pages. */
    this.isSparse = Boolean(overlay?.kinds);
    /** @type {Mark[]} */
    this.marks = (overlay?.groups ?? []).map((group, k) => {
      const crowd = group.size * (this.isSparse ? 1 : 10);
      const least = crowd < 200 ? 5 : crowd < 2000 ? 3 : 1.6;
      return { ...group, path: new Path2D(shapes[k % shapes.length]), hollow: k >= shapes.length, least };
    });
    /** The marks that some page has. */
    this.legend = this.marks.filter((mark) => mark.size > 0 && (kind < 0 || mark.kind === kind));
    for (const mark of this.legend) this.#shown |= 1 << this.marks.indexOf(mark);
  }

  /**
   * Returns the most important of a page's marks.
   * @param {Page} page
   * @returns {Mark | undefined}
   */
  of(page) {
    const bits = page.marks[this.#index] & this.#shown;
    return bits ? this.marks[31 - Math.clz32(bits & -bits)] : undefined;
  }
}

/**
 * Returns a mark's radius in pixels.
 * @param {Mark} mark
 * @param {number} scale
 */
export function radiusOf({ least }, scale) {
  return Math.max(least, Math.min(scale * 0.4, 8));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Mark} mark
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function drawMark(pen, { path, hollow, colour }, x, y, radius) {
  pen.save();
  pen.transform(radius, 0, 0, radius, x, y);
  pen.fillStyle = hollow ? "#fff" : colour;
  pen.strokeStyle = hollow ? colour : "#2a221e";
  pen.lineWidth = hollow ? 0.4 : 0.12;
  pen.fill(path);
  pen.stroke(path);
  pen.restore();
}

/**
 * Returns a mark as an element, for a legend.
 * @param {Mark} mark
 */
export function markIcon(mark) {
  const side = 48;
  const canvas = element("canvas", { className: "mark", width: side, height: side, ariaHidden: "true" });
  drawMark(penFor(canvas), mark, side / 2, side / 2, side / 3.2);
  return canvas;
}
