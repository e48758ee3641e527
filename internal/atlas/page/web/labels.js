// Names on the map. They are placed afresh for every view, the most important
// first, and one that would touch another is left out.

import { arrowBetween, chosenRadius, outColour } from "map/highlight.js";
import { radiusOf } from "map/marks.js";
import { holds, overlap } from "map/site.js";

/** @import { Atlas } from "map/atlas.js" */
/** @import { Camera } from "map/camera.js" */
/** @import { Highlight } from "map/highlight.js" */
/** @import { Marking } from "map/marks.js" */
/** @import { Area, Box, Page, Region } from "map/site.js" */
/** @typedef {{box: Box, page?: Page, region?: Region}} Placed */
/** @typedef {{font: string, size: number, colour: string, halo: number}} Style */

/** The fonts that must be loaded before text is measured. */
export const mapFonts = ["bold 20px Atlas", "italic 20px Atlas"];

const ink = "#2a221e";
const mostTried = 1200; // pages in view whose names are tried
const fewMarks = 25; // in view, which are then all named, before the regions
const mostReserved = 600;
const directions = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];
const measuredSize = 100;
/** @type {Style} */
const pageStyle = { font: "normal SIZE system-ui, sans-serif", size: 12, colour: ink, halo: 3 };
/** @type {Style} */
const chosenStyle = { font: "bold SIZE system-ui, sans-serif", size: 14, colour: outColour, halo: 5 };
/** @type {Style} */
const districtStyle = { font: "italic SIZE Atlas, Georgia, serif", size: 15, colour: "#553624", halo: 3 };
/** @type {Style} */
const regionStyle = { font: "bold SIZE Atlas, Georgia, serif", size: 0, colour: ink, halo: 3.5 };

/**
 * @param {number[]} centre
 * @param {number} half
 * @returns {Box}
 */
function squareAt([x, y], half) {
  return [x - half, y - half, x + half, y + half];
}

export class Labels {
  /** @type {Placed[]} */
  #placed = [];
  /** @type {Map<string, number>} */
  #widths = new Map();

  /**
   * @param {Atlas} atlas
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  constructor(atlas, pen, camera) {
    this.atlas = atlas;
    this.pen = pen;
    this.camera = camera;
  }

  /**
   * Returns what is named at a point of the screen.
   * @param {number} x
   * @param {number} y
   */
  at(x, y) {
    return this.#placed.find(({ box }) => overlap(box, [x, y, x, y]));
  }

  /**
   * @param {Highlight} highlight
   * @param {Page[]} favoured Pages to name before others.
   * @param {Marking} marking
   * @param {Box[]} hidden What the controls cover.
   */
  draw(highlight, favoured, marking, hidden) {
    const { camera, atlas: { site, inView } } = this;
    const named = new Set(highlight.chosen);
    this.#placed = hidden.map((box) => ({ box }));
    this.#placeChosen(highlight);

    // From afar, pages' names keep their distance, so that the land shows.
    const gap = Math.max(2, Math.min(30 - camera.scale / 2, 22));
    const view = camera.box(60);
    /** @type {(pages: Page[], most: number, gap: number) => void} */
    const placePages = (pages, most, gap) => {
      for (const page of pages) {
        if (!holds(view, page) || named.has(page)) continue;
        if (most <= 0) return;
        most--;
        named.add(page);
        const mark = marking.of(page);
        const placed = this.#placePage(page, gap, mark ? Math.max(5, radiusOf(mark, camera.scale) + 1) : 5);
        if (placed && !mark) this.#mark(page);
      }
    };

    const marked = marking.isSparse ? inView.filter((page) => holds(view, page) && marking.of(page)) : [];
    const near = camera.scale > 40;
    const marksFirst = near || marked.length <= fewMarks;
    if (marksFirst) this.#reserveMarks(marked, marking);
    if (marked.length <= fewMarks) {
      for (const page of marked.filter((other) => !named.has(other))) {
        named.add(page);
        this.#insist(page, page.label, pageStyle, 8);
      }
    }
    if (near) placePages(marked, mostTried, 1);
    if (near) placePages([...favoured, ...inView], mostTried, gap);
    for (const region of site.regions.length > 1 ? site.regions : []) {
      const size = Math.min(10 + this.#breadth(region) / 11, 26);
      if (this.#breadth(region) > 9 && !this.#placeArea(region, { ...regionStyle, size }, 2, region)) {
        this.#placeArea(region, { ...regionStyle, size: Math.max(11, 0.75 * size) }, 2, region);
      }
    }
    if (near) return;
    if (!marksFirst) this.#reserveMarks(marked, marking);
    placePages(marked, 300, 1);
    placePages(favoured, 300, gap / 3);
    // The name of a sound page beside a mark would be taken for that mark's.
    const others = marked.length > 0 ? [] : inView;
    if (camera.scale > 2.5) placePages(others, 25, gap);
    for (const district of site.districts) {
      if (this.#breadth(district) > 48) this.#placeArea(district, districtStyle, 10);
    }
    placePages(others, Math.min(4 * camera.scale ** 2, mostTried), gap);
  }

  /**
   * Keeps other names off the marks.
   * @param {Page[]} pages
   * @param {Marking} marking
   */
  #reserveMarks(pages, marking) {
    for (const page of pages.slice(0, mostReserved)) {
      const mark = marking.of(page);
      if (mark) this.#placed.push({ box: squareAt(this.camera.toScreen(page), radiusOf(mark, this.camera.scale) - 2), page });
    }
  }

  /**
   * Names every chosen page that is on the screen.
   * @param {Highlight} highlight
   */
  #placeChosen({ chosen, isRoute }) {
    const { camera } = this;
    chosen.forEach((page, step) => {
      this.#placed.push({ box: squareAt(camera.toScreen(page), chosenRadius), page });
      if (isRoute && step > 0) this.#placed.push({ box: squareAt(arrowBetween(camera, chosen[step - 1], page), 8) });
    });
    chosen.forEach((page, step) => this.#insist(page, isRoute ? `${step + 1}. ${page.label}` : page.label, chosenStyle, chosenRadius));
  }

  /**
   * Names a page even in a crowd. A name with no room beside it moves away, on a line.
   * @param {Page} page
   * @param {string} text
   * @param {Style} style
   * @param {number} radius Of the page's mark.
   */
  #insist(page, text, style, radius) {
    const { camera, pen } = this;
    if (!holds(camera.box(0), page)) return;
    const [x, y] = camera.toScreen(page);
    const [half, rise] = [this.#measure(text, style) / 2, style.size / 2 + 1];
    const spots = [0, 1, 2, 3, 5, 8].flatMap((ring) => directions.map(([right, down]) => {
      const reach = radius + 2 + 18 * ring;
      const textX = Math.max(half + 2, Math.min(x + right * (reach + half), camera.width - half - 2));
      const textY = Math.max(rise, Math.min(y + down * (reach + rise), camera.height - rise));
      return { box: /** @type {Box} */ ([textX - half, textY - rise, textX + half, textY + rise]), isAway: ring > 0 };
    }));
    const { box, isAway } = spots.find((spot) => this.#isClear(spot.box)) ?? spots[0];
    this.#placed.push({ box, page });
    if (isAway) {
      const [endX, endY] = [Math.max(box[0], Math.min(x, box[2])), Math.max(box[1], Math.min(y, box[3]))];
      const share = radius / Math.hypot(endX - x, endY - y);
      pen.beginPath();
      pen.moveTo(x + (endX - x) * share, y + (endY - y) * share);
      pen.lineTo(endX, endY);
      Object.assign(pen, { strokeStyle: style.colour, lineWidth: 0.8 }).stroke();
    }
    this.#write(text, style, box[0] + half, box[1] + rise);
  }

  /**
   * Names a page on top of everything else.
   * @param {Page} page
   */
  point(page) {
    const [x, y] = this.camera.toScreen(page);
    const half = this.#measure(page.label, chosenStyle) / 2;
    this.#mark(page);
    this.#write(page.label, { ...chosenStyle, halo: 10 }, Math.max(half, Math.min(x, this.camera.width - half)), y - 16);
  }

  /** @param {Area} area */
  #breadth(area) {
    return Math.sqrt(area.size) * this.camera.scale;
  }

  /**
   * @param {string} text
   * @param {Style} style
   */
  #measure(text, { font, size }) {
    let width = this.#widths.get(font + text);
    if (width === undefined) {
      this.pen.font = font.replace("SIZE", `${measuredSize}px`);
      width = this.pen.measureText(text).width / measuredSize;
      this.#widths.set(font + text, width);
    }
    return width * size;
  }

  /**
   * @param {Box} box
   * @param {Page} [own] A page whose mark the box may cover.
   */
  #isClear(box, own) {
    return !this.#placed.some((other) => overlap(other.box, box) && (!own || other.page !== own));
  }

  /**
   * Takes a box if it is clear of all others by a gap.
   * @param {Placed} placed
   * @param {number} gap
   */
  #claim(placed, gap) {
    const [left, top, right, bottom] = placed.box;
    /** @type {Box} */
    const wide = [left - gap, top - gap, right + gap, bottom + gap];
    if (!overlap(wide, [0, 0, this.camera.width, this.camera.height])) return false;
    if (!this.#isClear(wide, placed.page)) return false;
    this.#placed.push(placed);
    return true;
  }

  /**
   * @param {Area} area
   * @param {Style} style
   * @param {number} gap
   * @param {Region} [region] What a click on the name selects.
   */
  #placeArea(area, style, gap, region) {
    const half = Math.max(...area.lines.map((line) => this.#measure(line, style))) / 2;
    const height = area.lines.length * style.size;
    const reach = 4 + this.#breadth(area) * 0.4;
    const [middleX, middleY] = this.camera.toScreen(area);
    // The name of an area that is in view is not cut by the edge.
    const { width } = this.camera;
    const inward = (/** @type {number} */ x) => (middleX > 0 && middleX < width ? Math.max(half + 3, Math.min(x, width - half - 3)) : x);
    for (const [right, down] of [[0, 0], [0, -0.4], [0, 0.4], [-0.5, 0], [0.5, 0], [0, -0.9], [0, 0.9]]) {
      const [x, top] = [inward(middleX + right * reach), middleY + down * reach - height / 2];
      if (this.#claim({ box: [x - half, top, x + half, top + height], region }, gap)) {
        area.lines.forEach((line, k) => this.#write(line, style, x, top + (k + 0.55) * style.size));
        return true;
      }
    }
    return false;
  }

  /**
   * @param {Page} page
   * @param {number} gap
   * @param {number} dot The room that the page's mark needs on each side.
   */
  #placePage(page, gap, dot) {
    const [x, y] = this.camera.toScreen(page);
    const [half, rise] = [this.#measure(page.label, pageStyle) / 2, pageStyle.size / 2];
    const spots = [[0, -dot - rise], [0, dot + rise], [dot + half, 0], [-dot - half, 0]];
    for (const [right, down] of spots) {
      const [textX, textY] = [x + right, y + down];
      if (textX < half || textX > this.camera.width - half) continue;
      /** @type {Box} */
      const box = [
        Math.min(textX - half, x - dot), Math.min(textY - rise, y - dot),
        Math.max(textX + half, x + dot), Math.max(textY + rise, y + dot),
      ];
      if (this.#claim({ box, page }, gap)) {
        this.#write(page.label, pageStyle, textX, textY);
        return true;
      }
    }
    return false;
  }

  /** @param {Page} page */
  #mark(page) {
    const { pen } = this;
    pen.beginPath();
    pen.arc(...this.camera.toScreen(page), 2.8, 0, 2 * Math.PI);
    pen.fillStyle = ink;
    pen.strokeStyle = "#fffdf5";
    pen.lineWidth = 1.2;
    pen.fill();
    pen.stroke();
  }

  /**
   * @param {string} text
   * @param {Style} style
   * @param {number} x The middle of the text.
   * @param {number} y
   */
  #write(text, { font, size, colour, halo }, x, y) {
    const { pen } = this;
    // Whole sizes let the browser reuse glyphs during a zoom.
    pen.font = font.replace("SIZE", `${Math.floor(size)}px`);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    pen.lineWidth = halo;
    pen.strokeStyle = halo > 4 ? "#fffdf5" : "#fffdf5c0";
    pen.fillStyle = colour;
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}
