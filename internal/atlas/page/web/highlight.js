// What is selected, drawn over the ground. It is never red, which is left to what is broken.

/** @import { Camera } from "map/camera.js" */
/** @import { Page, Region } from "map/site.js" */

/**
 * @typedef {object} Highlight
 * @property {Page[]} chosen Pages that are named in any case.
 * @property {boolean} [isRoute] Whether they are the steps of a route.
 * @property {{page: Page, sources: number[], targets: number[]}} [links] The most important first.
 * @property {Region} [region]
 */

export const outColour = "#1c2430";
export const inColour = "#1463c4";
export const chosenRadius = 11;
export const mostLinesDrawn = 600; // in each direction

const pale = "#fffdf5";

/**
 * Returns a link's ends on the screen, and between them the point that it bends
 * towards. It bends to its left, so the two directions part.
 * @param {Camera} camera
 * @param {Page} from
 * @param {Page} to
 */
function curveBetween(camera, from, to) {
  const [[x0, y0], [x1, y1]] = [camera.toScreen(from), camera.toScreen(to)];
  return [x0, y0, (x0 + x1) / 2 + (y1 - y0) / 7, (y0 + y1) / 2 - (x1 - x0) / 7, x1, y1];
}

/**
 * Returns where on the screen the arrow of a route's step is, and its angle.
 * @param {Camera} camera
 * @param {Page} from
 * @param {Page} to
 */
export function arrowBetween(camera, from, to) {
  const [x0, y0, bendX, bendY, x1, y1] = curveBetween(camera, from, to);
  return [(x0 + 2 * bendX + x1) / 4, (y0 + 2 * bendY + y1) / 4, Math.atan2(y1 - y0, x1 - x0)];
}

export class Highlighter {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  constructor(pen, camera) {
    this.pen = pen;
    this.camera = camera;
  }

  /**
   * @param {Page} from
   * @param {Page} to
   */
  #trace(from, to) {
    const [x0, y0, bendX, bendY, x1, y1] = curveBetween(this.camera, from, to);
    this.pen.beginPath();
    this.pen.moveTo(x0, y0);
    this.pen.quadraticCurveTo(bendX, bendY, x1, y1);
  }

  /**
   * Draws a page's links in one direction: dashed if they lead in.
   * @param {Page} page
   * @param {Page[]} others
   * @param {"in" | "out"} direction
   */
  links(page, others, direction) {
    const { pen } = this;
    const colour = direction === "in" ? inColour : outColour;
    pen.save();
    pen.strokeStyle = colour;
    pen.setLineDash(direction === "in" ? [6, 4] : []);
    pen.lineWidth = others.length > 40 ? 1 : 1.5;
    pen.globalAlpha = Math.max(0.15, Math.min(4 / Math.sqrt(others.length), 0.8));
    for (const other of others) {
      if (direction === "in") this.#trace(other, page);
      else this.#trace(page, other);
      pen.stroke();
    }
    pen.restore();
    this.rings(others, colour, Math.max(1.6, Math.min(this.camera.scale / 8, 4.5)), 1.6);
  }

  /**
   * Draws the lines of a route, each with an arrow at its middle.
   * @param {Page[]} route
   */
  route(route) {
    const { pen } = this;
    pen.lineJoin = "round";
    for (let k = 1; k < route.length; k++) {
      this.#trace(route[k - 1], route[k]);
      this.#strokeWithHalo(3);
      const [middleX, middleY, angle] = arrowBetween(this.camera, route[k - 1], route[k]);
      pen.save();
      pen.translate(middleX, middleY);
      pen.rotate(angle);
      pen.beginPath();
      for (const [x, y] of [[8, 0], [-6, 7], [-3, 0], [-6, -7]]) pen.lineTo(x, y);
      pen.closePath();
      this.#strokeWithHalo(1);
      pen.fillStyle = outColour;
      pen.fill();
      pen.restore();
    }
  }

  /** @param {number} width */
  #strokeWithHalo(width) {
    const { pen } = this;
    for (const [colour, extra] of /** @type {const} */ ([[pale, 3.5], [outColour, 0]])) {
      pen.strokeStyle = colour;
      pen.lineWidth = width + extra;
      pen.stroke();
    }
  }

  /**
   * Rings the chosen pages, or numbers the steps of a route.
   * @param {Highlight} highlight
   */
  chosen({ chosen, isRoute }) {
    const { pen } = this;
    chosen.forEach((page, step) => {
      const [x, y] = this.camera.toScreen(page);
      pen.beginPath();
      pen.arc(x, y, chosenRadius - 1, 0, 2 * Math.PI);
      this.#strokeWithHalo(2.5);
      if (!isRoute) return;
      pen.fillStyle = outColour;
      pen.fill();
      Object.assign(pen, { font: "bold 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: "#fff" });
      pen.fillText(String(step + 1), x, y + 0.5);
    });
  }

  /**
   * Draws rings, through which an overlay's marks still show.
   * @param {Page[]} pages
   * @param {string} colour
   * @param {number} radius
   * @param {number} width
   */
  rings(pages, colour, radius, width) {
    const { pen, camera } = this;
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    for (const page of pages) {
      const [x, y] = camera.toScreen(page);
      if (x < 0 || y < 0 || x > camera.width || y > camera.height) continue;
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  /** Marks the middle of the view, where Enter picks. */
  crosshair() {
    const { pen, camera } = this;
    const [x, y] = [camera.width / 2, camera.height / 2];
    pen.beginPath();
    for (const [right, down] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
      pen.moveTo(x + 6 * right, y + 6 * down);
      pen.lineTo(x + 14 * right, y + 14 * down);
    }
    this.#strokeWithHalo(1.5);
  }
}
