// The sea, the land and the pages' dots. They take too long to draw for every
// frame, so a moving view stretches the last drawing, and a still one gets a new one.

import { Camera } from "map/camera.js";
import { element, penFor } from "map/dom.js";
import { drawMark, radiusOf } from "map/marks.js";
import { boxAround, holds, overlap } from "map/site.js";

/** @import { Atlas } from "map/atlas.js" */
/** @import { Marking } from "map/marks.js" */
/** @import { Box, Layer, Page } from "map/site.js" */
/** @typedef {Layer & {outlines: {path: Path2D, box: Box}[]}} Shape */
/** @typedef {{canvas: HTMLCanvasElement, box: Box}} Drawing */

const overscan = 100; // pixels drawn beyond each edge of the screen
const overviewSide = 1400;

export class Ground {
  /** @type {Drawing} */
  #overview = { canvas: document.createElement("canvas"), box: [0, 0, 0, 0] };
  /** @type {Drawing} */
  #detail = { canvas: document.createElement("canvas"), box: [0, 0, 0, 0] };
  /** @type {Marking | undefined} */
  #marking;
  #isFine = false;

  /**
   * @param {Atlas} atlas
   * @param {HTMLImageElement} relief
   */
  constructor(atlas, relief) {
    const { site } = atlas;
    this.atlas = atlas;
    this.site = site;
    this.relief = relief;
    this.below = site.below.map((layer) => shapeOf(layer, site.tick));
    this.above = site.above.map((layer) => shapeOf(layer, site.tick));
  }

  /**
   * Loads the finer relief and the lines of a large map, once the view is near enough for them to show.
   * It reports whether it has just done so.
   * @param {Camera} camera
   */
  async refine(camera) {
    if (!this.site.folder || this.#isFine || camera.scale < 1.5 * camera.whole().scale) return false;
    /** @type {{above: Layer[], relief: string}} */
    const { above, relief } = await this.atlas.parts.get("detail-0");
    const image = element("img", { src: `data:image/png;base64,${relief}` });
    await image.decode();
    this.relief = image;
    this.above = above.map((layer) => shapeOf(layer, this.site.tick));
    this.#isFine = true;
    return true;
  }

  /**
   * Draws the ground afresh for a view.
   * @param {Camera} camera
   * @param {Marking} marking
   */
  sharpen(camera, marking) {
    if (marking !== this.#marking) {
      this.#marking = marking;
      const whole = new Camera(this.site.frame, () => {});
      whole.width = whole.height = overviewSide;
      whole.jump(whole.whole());
      this.#render(this.#overview, whole, this.atlas.foremost, marking, 1);
    }
    this.#render(this.#detail, camera, this.atlas.inView, marking, devicePixelRatio);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  draw(pen, camera) {
    pen.fillStyle = this.site.sea;
    pen.fillRect(0, 0, camera.width, camera.height);
    this.#veil(pen, 0, 0, camera.width, camera.height);
    for (const { canvas, box } of [this.#overview, this.#detail]) {
      const [left, top] = camera.toScreen({ x: box[0], y: box[1] });
      pen.drawImage(canvas, left, top, (box[2] - box[0]) * camera.scale, (box[3] - box[1]) * camera.scale);
    }
  }

  /**
   * Pales the land, so that an overlay's colours stand out.
   * @param {CanvasRenderingContext2D} pen
   * @param {[x: number, y: number, width: number, height: number]} rectangle
   */
  #veil(pen, ...rectangle) {
    if (!this.#marking?.overlay) return;
    pen.fillStyle = "#f7f4eca0";
    pen.fillRect(...rectangle);
  }

  /**
   * @param {Drawing} drawing
   * @param {Camera} camera
   * @param {Page[]} pages
   * @param {Marking} marking
   * @param {number} ratio Device pixels to a pixel.
   */
  #render(drawing, camera, pages, marking, ratio) {
    const { canvas } = drawing;
    const [left, top] = camera.box(Math.round(overscan * ratio) / ratio);
    const zoom = camera.scale * ratio;
    canvas.width = (camera.width + 2 * overscan) * ratio;
    canvas.height = (camera.height + 2 * overscan) * ratio;
    const [width, height] = [canvas.width / zoom, canvas.height / zoom];
    drawing.box = [left, top, left + width, top + height];

    const pen = penFor(canvas);
    pen.fillStyle = this.site.sea;
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.setTransform(zoom, 0, 0, zoom, -left * zoom, -top * zoom);
    pen.lineJoin = "bevel";
    for (const shape of this.below) {
      const plain = marking.overlay && shape.inside;
      paint(pen, plain ? { ...shape, fill: "#f4f0e6", stroke: "" } : shape, drawing.box, camera.scale);
    }
    this.#shade(pen, camera.scale);
    for (const shape of this.above) paint(pen, shape, drawing.box, camera.scale);
    this.#veil(pen, left, top, width, height);
    drawPages(pen, pages.filter((page) => holds(drawing.box, page)), marking, camera.scale);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} scale
   */
  #shade(pen, scale) {
    const [left, top, right, bottom] = this.site.frame;
    // The relief is the one part that is not outlines. It fades before it would look blurred.
    const magnified = (scale * (right - left)) / this.relief.naturalWidth;
    pen.globalAlpha = Math.max(0.2, Math.min(1, Math.sqrt(2 / magnified)));
    pen.imageSmoothingQuality = "high";
    pen.drawImage(this.relief, left, top, right - left, bottom - top);
    pen.globalAlpha = 1;
  }
}

/**
 * Draws a dot for each page, and over those the marks, the most important last.
 * @param {CanvasRenderingContext2D} pen
 * @param {Page[]} pages
 * @param {Marking} marking
 * @param {number} scale
 */
function drawPages(pen, pages, marking, scale) {
  const pixels = Math.min(0.3 + scale / 20, 3);
  const radius = pixels / scale;
  const marked = new Map(marking.legend.toReversed().map((mark) => [mark, /** @type {Page[]} */ ([])]));
  pen.fillStyle = marking.overlay ? "#3a2c2440" : "#3a2c2470";
  for (const page of pages) {
    const [{ x, y }, mark] = [page, marking.of(page)];
    if (mark) {
      marked.get(mark)?.push(page);
    } else if (pixels <= 1) {
      pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    } else {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  for (const [mark, members] of marked) {
    for (const { x, y } of members) drawMark(pen, mark, x, y, radiusOf(mark, scale) / scale);
  }
}

/**
 * @param {Layer} layer
 * @param {number} tick
 * @returns {Shape}
 */
function shapeOf(layer, tick) {
  const outlines = layer.rings.map((steps) => {
    const path = new Path2D();
    const corners = [];
    for (let k = 0, x = 0, y = 0; k < steps.length; k += 2) {
      x += steps[k] * tick;
      y += steps[k + 1] * tick;
      path.lineTo(x, y);
      corners.push({ x, y });
    }
    path.closePath();
    return { path, box: boxAround(corners) };
  });
  return { ...layer, outlines };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Shape} shape
 * @param {Box} box
 * @param {number} scale
 */
function paint(pen, shape, box, scale) {
  const path = new Path2D();
  for (const outline of shape.outlines) {
    if (overlap(outline.box, box)) path.addPath(outline.path);
  }
  if (shape.fill) {
    pen.fillStyle = shape.fill;
    pen.fill(path);
  }
  if (shape.stroke) {
    pen.save();
    if (shape.inside) pen.clip(path);
    pen.strokeStyle = shape.stroke;
    pen.lineWidth = (shape.width * Math.max(0.5, Math.min(Math.sqrt(scale / 10), 1.8))) / scale;
    pen.stroke(path);
    pen.restore();
  }
}
