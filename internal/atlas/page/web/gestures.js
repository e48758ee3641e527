// Mouse and touch, turned into moves of the camera.

/** @import { Camera } from "map/camera.js" */

/**
 * @typedef {object} Pointing
 * @property {(left: number, top: number) => () => void} aim Returns what a tap there does.
 * @property {() => void} undo Takes back the last tap, which was the first half of a slow double click.
 * @property {(left: number, top: number) => void} hover
 */

const tapSlack = 8; // pixels that a tap may wander
const doubleTap = { milliseconds: 250, pixels: 30 };

/**
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {Pointing} pointing
 */
export function followGestures(surface, camera, pointing) {
  followPointers(surface, camera, pointing);
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
    // A pinch on a touchpad arrives as small steps with the Control key.
    const factor = 2 ** Math.max(-1, Math.min(-pixels / (event.ctrlKey ? 70 : 200), 1));
    const view = camera.zoomed(factor, event.offsetX, event.offsetY);
    if (Math.abs(pixels) < 50) camera.jump(view);
    else camera.glide(view, 140);
  }, { passive: false });
}

/**
 * Returns what takes a click. It waits to see whether a second makes it a zoom.
 * @param {Camera} camera
 * @param {Pointing} pointing
 */
function tapper(camera, pointing) {
  let waiting = { timer: 0, x: 0, y: 0 };
  return (/** @type {MouseEvent} */ { offsetX: x, offsetY: y, detail: clicks }) => {
    const isSecond = waiting.timer !== 0 && Math.hypot(x - waiting.x, y - waiting.y) < doubleTap.pixels;
    clearTimeout(waiting.timer);
    waiting = { timer: 0, x, y };
    if (isSecond || clicks > 1) {
      if (!isSecond && clicks === 2) pointing.undo();
      camera.glide(camera.zoomed(2, x, y));
      return;
    }
    const act = pointing.aim(x, y);
    waiting.timer = setTimeout(() => {
      waiting.timer = 0;
      act();
    }, doubleTap.milliseconds);
  };
}

/**
 * One pointer drags or taps, and two pinch.
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {Pointing} pointing
 */
function followPointers(surface, camera, pointing) {
  /** @type {Map<number, {x: number, y: number}>} */
  const down = new Map();
  let travelled = 0;
  let speed = { x: 0, y: 0, time: 0 }; // pixels a millisecond, and when that was

  const grip = () => {
    const [a, b = a] = down.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    down.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    travelled = down.size > 1 ? Infinity : 0;
    speed = { x: 0, y: 0, time: event.timeStamp };
    camera.jump(camera);
  });
  surface.addEventListener("pointermove", (event) => {
    if (!down.has(event.pointerId)) {
      pointing.hover(event.offsetX, event.offsetY);
      return;
    }
    const before = grip();
    down.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    const after = grip();
    const [right, lower] = [after.x - before.x, after.y - before.y];
    const elapsed = Math.max(event.timeStamp - speed.time, 8);
    speed = { x: (speed.x + right / elapsed) / 2, y: (speed.y + lower / elapsed) / 2, time: event.timeStamp };
    travelled += Math.hypot(right, lower);
    camera.jump(camera.panned(right, lower));
    if (before.span > 0) camera.jump(camera.zoomed(after.span / before.span, after.x, after.y));
  });
  surface.addEventListener("pointerup", (event) => {
    const flicked = down.delete(event.pointerId) && travelled >= tapSlack && travelled < Infinity && event.timeStamp - speed.time < 50;
    if (flicked) camera.glide(camera.panned(speed.x * 150, speed.y * 150), 450);
  });
  // A click comes after the pointer has gone up. Acting sooner would let it press whatever then appears under the finger.
  const tap = tapper(camera, pointing);
  surface.addEventListener("click", (event) => travelled < tapSlack && tap(event));
  surface.addEventListener("pointercancel", (event) => down.delete(event.pointerId));
  surface.addEventListener("pointerleave", () => pointing.hover(-Infinity, -Infinity));
}
