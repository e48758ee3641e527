// The sea, the land and the pages' dots. They take too long to draw for every
// frame, so a moving view stretches the last drawing, and a still one gets a new one.

import { Camera } from "map/camera.js";
import { penFor } from "map/dom.js";
import { boxAround, overlap } from "map/site.js";

/** @import { Box, Layer, Site } from "map/site.js" */
/** @import { Overlay } from "map/overlays.js" */
/** @typedef {Layer & {outlines: {path: Path2D, box: Box}[]}} Shape */
/** @typedef {{canvas: HTMLCanvasElement, box: Box}} Drawing */

const overscan = 100; // pixels drawn beyond each edge of the screen
const overviewSide = 1400;

export class Ground {
  /** @type {Drawing} */
  #overview = { canvas: document.createElement("canvas"), box: [0, 0, 0, 0] };
  /** @type {Drawing} */
  #detail = { canvas: document.createElement("canvas"), box: [0, 0, 0, 0] };
  /** @type {Overlay | undefined} */
  #overlay;

  /**
   * @param {Site} site
   * @param {HTMLImageElement} relief
   */
  constructor(site, relief) {
    this.site = site;
    this.relief = relief;
    this.below = site.below.map((layer) => shapeOf(layer, site.tick));
    this.above = site.above.map((layer) => shapeOf(layer, site.tick));
  }

  /**
   * Draws the ground afresh for a view.
   * @param {Camera} camera
   * @param {Overlay} overlay
   */
  sharpen(camera, overlay) {
    if (overlay !== this.#overlay) {
      this.#overlay = overlay;
      const whole = new Camera(this.site.frame, () => {});
      whole.width = whole.height = overviewSide;
      whole.jump(whole.whole());
      this.#render(this.#overview, whole, overlay, 1);
    }
    this.#render(this.#detail, camera, overlay, devicePixelRatio);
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
    if (!this.#overlay?.dots) return;
    pen.fillStyle = "#f7f4eca0";
    pen.fillRect(...rectangle);
  }

  /**
   * @param {Drawing} drawing
   * @param {Camera} camera
   * @param {Overlay} overlay
   * @param {number} ratio Device pixels to a pixel.
   */
  #render(drawing, camera, overlay, ratio) {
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
      const plain = overlay.dots && shape.inside;
      paint(pen, plain ? { ...shape, fill: "#f4f0e6", stroke: "" } : shape, drawing.box, camera.scale);
    }
    this.#shade(pen, camera.scale);
    for (const shape of this.above) paint(pen, shape, drawing.box, camera.scale);
    this.#veil(pen, left, top, width, height);
    this.#dot(pen, overlay, drawing.box, camera.scale);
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

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Overlay} overlay
   * @param {Box} box
   * @param {number} scale
   */
  #dot(pen, overlay, box, scale) {
    const ordinary = { colour: "#3a2c2470", pages: this.site.pages };
    for (const { colour, pages } of overlay.dots ?? [ordinary]) {
      const rare = pages.length < 200 ? 3 : 1; // a few dots must show from afar
      const pixels = overlay.dots ? Math.max(rare, Math.min(scale * 0.45, 9)) : Math.min(0.3 + scale / 20, 3);
      const radius = pixels / scale;
      pen.fillStyle = colour;
      for (const { x, y } of pages) {
        if (x < box[0] || x > box[2] || y < box[1] || y > box[3]) continue;
        if (pixels <= 1) {
          pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        } else {
          pen.beginPath();
          pen.arc(x, y, radius, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    }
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
