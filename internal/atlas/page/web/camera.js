// Which part of the map is in view, and smooth ways to change it.

/** @import { Box } from "map/site.js" */

/**
 * @typedef {object} View
 * @property {number} x The middle, in map units.
 * @property {number} y
 * @property {number} scale Pixels to a unit.
 */

/** A scale at which most pages have room for their names. */
export const readingScale = 64;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  width = 1;
  height = 1;
  #animation = 0;
  /**
   * Where a move will end. A further step starts from there, so that quick steps add up.
   * @type {View | undefined}
   */
  #goal;

  /**
   * @param {Box} frame
   * @param {() => void} moved
   */
  constructor(frame, moved) {
    this.frame = frame;
    this.moved = moved;
  }

  /**
   * @param {{x: number, y: number}} place
   * @returns {[number, number]}
   */
  toScreen({ x, y }) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  toMap(left, top) {
    return { x: (left - this.width / 2) / this.scale + this.x, y: (top - this.height / 2) / this.scale + this.y };
  }

  /**
   * Returns what is in view, or within a margin in pixels.
   * @param {number} margin
   * @returns {Box}
   */
  box(margin) {
    const from = this.toMap(-margin, -margin);
    const to = this.toMap(this.width + margin, this.height + margin);
    return [from.x, from.y, to.x, to.y];
  }

  /**
   * @param {Box} box
   * @param {number} share How much of the screen the box may fill.
   * @returns {View}
   */
  viewOf([left, top, right, bottom], share = 1) {
    const scale = share * Math.min(this.width / (right - left), this.height / (bottom - top));
    return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
  }

  whole() {
    return this.viewOf(this.frame);
  }

  /** @param {number} scale */
  #limit(scale) {
    const whole = this.whole().scale;
    return Math.max(whole * 0.7, Math.min(scale, Math.max(2.2 * readingScale, 8 * whole)));
  }

  /** @param {View} view */
  #set({ x, y, scale }) {
    const [left, top, right, bottom] = this.frame;
    this.x = Math.max(left, Math.min(x, right));
    this.y = Math.max(top, Math.min(y, bottom));
    this.scale = this.#limit(scale);
    this.moved();
  }

  /** @param {View} view */
  jump(view) {
    cancelAnimationFrame(this.#animation);
    this.#goal = undefined;
    this.#set(view);
  }

  /**
   * Fits a new size. The whole map stays whole, and any other view stays where it is on the screen.
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    if (width === this.width && height === this.height) return;
    const showedAll = this.scale === this.whole().scale;
    const { x, y } = this.toMap(width / 2, height / 2);
    [this.width, this.height] = [width, height];
    this.#set(showedAll ? this.whole() : { x, y, scale: this.scale });
  }

  /**
   * Returns the view after a shift in pixels.
   * @param {number} right
   * @param {number} down
   * @returns {View}
   */
  panned(right, down) {
    const { x, y, scale } = this.#goal ?? this;
    return { x: x - right / scale, y: y - down / scale, scale };
  }

  /**
   * Returns the view after a zoom that keeps one point of the screen still.
   * @param {number} factor
   * @returns {View}
   */
  zoomed(factor, left = this.width / 2, top = this.height / 2) {
    const from = this.#goal ?? this;
    const scale = this.#limit(from.scale * factor);
    const shift = 1 / from.scale - 1 / scale;
    return { x: from.x + (left - this.width / 2) * shift, y: from.y + (top - this.height / 2) * shift, scale };
  }

  /**
   * Moves quickly at first, in answer to a key, a button or a flick.
   * @param {View} view
   */
  glide(view, milliseconds = 220) {
    this.#animate(view, milliseconds, (t) => 1 - (1 - t) ** 3, 0);
  }

  /**
   * Travels to a view, rising on the way if it is far.
   * @param {View} view
   */
  fly(view) {
    const distance = Math.hypot(view.x - this.x, view.y - this.y);
    const rise = Math.max(0, distance / Math.min(this.width, this.height) - 1 / Math.min(this.scale, view.scale));
    this.#animate(view, rise > 0 ? 1000 : 700, (t) => t * t * (3 - 2 * t), rise);
  }

  /**
   * @param {View} to
   * @param {number} milliseconds
   * @param {(t: number) => number} ease
   * @param {number} rise Extra units to a pixel, half way.
   */
  #animate(to, milliseconds, ease, rise) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.jump(to);
      return;
    }
    cancelAnimationFrame(this.#animation);
    this.#goal = { ...to, scale: this.#limit(to.scale) };
    const { x, y, scale } = this;
    const began = performance.now();
    const step = () => {
      const t = ease(Math.min(1, (performance.now() - began) / milliseconds));
      // With the inverse of the scale in step with the middle, a zoom's fixed point stays still.
      const unitsPerPixel = (1 - t) / scale + t / this.#limit(to.scale) + 4 * t * (1 - t) * rise;
      this.#set({ x: x + (to.x - x) * t, y: y + (to.y - y) * t, scale: 1 / unitsPerPixel });
      if (t < 1) this.#animation = requestAnimationFrame(step);
      else this.jump(to);
    };
    this.#animation = requestAnimationFrame(step);
  }
}
