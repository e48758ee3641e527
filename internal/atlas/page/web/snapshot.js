// Saving the view as a picture.

import { download, element, penFor } from "map/dom.js";
import { keyText } from "map/legend.js";
import { drawMark } from "map/marks.js";

/** @import { Mark } from "map/marks.js" */
/** @import { Scene } from "map/scene.js" */
/** @typedef {{text: string, font: string, x: number, y: number, mark?: Mark}} Piece */

const margin = 14;
const markWidth = 19;
const titleStyle = { font: "bold 22px Atlas, serif", height: 26, gap: 5 };
const textStyle = { font: "italic 14px Atlas, serif", height: 19, gap: 3.5 };

/** Lines of text that wrap at a width. */
class Caption {
  /** @type {Piece[]} */
  pieces = [];
  bottom = margin / 2;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   */
  constructor(pen, width) {
    this.pen = pen;
    this.right = width - margin;
  }

  /**
   * Adds a paragraph of runs, each of which is cut only if it is longer than a line.
   * @param {{text: string, mark?: Mark}[]} runs
   * @param {typeof textStyle} style
   */
  add(runs, { font, height, gap }) {
    this.pen.font = font;
    let x = Infinity;
    for (const run of runs) {
      const indent = run.mark ? markWidth : 0;
      this.#cut(run.text, this.right - margin - indent).forEach((text, k) => {
        const width = indent + this.pen.measureText(text).width;
        if (x + width > this.right) [x, this.bottom] = [margin, this.bottom + height];
        this.pieces.push({ text, font, x: x + indent, y: this.bottom, mark: k === 0 ? run.mark : undefined });
        x += width + (run.mark ? margin : gap);
      });
    }
  }

  /**
   * @param {string} text
   * @param {number} width
   */
  #cut(text, width) {
    const lines = [""];
    for (const character of text) {
      if (this.pen.measureText(lines[lines.length - 1] + character).width > width) lines.push("");
      lines[lines.length - 1] += character;
    }
    return lines;
  }
}

/**
 * Downloads what is on screen as a PNG file, with a caption as tall as it needs to be.
 * @param {Scene} scene
 */
export function saveSnapshot(scene) {
  const { atlas: { site }, camera: { width, height }, marking } = scene;
  scene.sharpen();
  const sheet = element("canvas", { width: scene.canvas.width });
  const pen = penFor(sheet);
  const caption = new Caption(pen, width);
  const words = (/** @type {string} */ text) => text.split(" ").map((word) => ({ text: word }));
  caption.add(words(site.title), titleStyle);
  caption.add(words(marking.overlay ? `${marking.overlay.title}. ${marking.overlay.summary ?? site.summary}` : site.summary), textStyle);
  caption.add(marking.legend.map((mark) => ({ text: keyText(site, mark), mark })), textStyle);

  sheet.height = scene.canvas.height + (caption.bottom + margin) * devicePixelRatio;
  pen.fillStyle = "#faf6ec";
  pen.fillRect(0, 0, sheet.width, sheet.height);
  pen.drawImage(scene.canvas, 0, 0);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "#2a221e";
  for (const { text, font, x, y, mark } of caption.pieces) {
    if (mark) drawMark(pen, mark, x - markWidth + 7, height + y - 4, 5.5);
    pen.font = font;
    pen.fillText(text, x, height + y);
  }
  sheet.toBlob((blob) => blob && download(blob, `Map of ${site.title}.png`));
}
