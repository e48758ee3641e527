// Mouse, touch and keyboard, turned into moves of the camera.

/** @import { Camera } from "map/camera.js" */

/**
 * @typedef {object} Pointing
 * @property {(left: number, top: number) => void} tap
 * @property {(left: number, top: number) => void} hover
 */

const tapSlack = 6; // pixels that a tap may wander
const keyStep = 140; // pixels

/**
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {Pointing} pointing
 */
export function followGestures(surface, camera, pointing) {
  followPointers(surface, camera, pointing);
  surface.addEventListener("dblclick", (event) => camera.glide(camera.zoomed(2, event.offsetX, event.offsetY)));
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
    // A pinch on a touchpad arrives as small steps with the Control key.
    const factor = 2 ** Math.max(-1, Math.min(-pixels / (event.ctrlKey ? 70 : 200), 1));
    const view = camera.zoomed(factor, event.offsetX, event.offsetY);
    if (Math.abs(pixels) < 50) camera.jump(view);
    else camera.glide(view, 140);
  }, { passive: false });

  document.addEventListener("keydown", (event) => {
    const onMap = event.target === surface || event.target === document.body;
    const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (typing || event.ctrlKey || event.metaKey || event.altKey || (!onMap && event.key.startsWith("Arrow"))) return;
    if (event.key === "Enter" && onMap) pointing.tap(camera.width / 2, camera.height / 2);
    const view = viewAfterKey(camera, event.key);
    if (view) {
      event.preventDefault();
      camera.glide(view);
    }
  });
}

/**
 * @param {Camera} camera
 * @param {string} key
 */
function viewAfterKey(camera, key) {
  switch (key) {
    case "ArrowLeft": return camera.panned(keyStep, 0);
    case "ArrowRight": return camera.panned(-keyStep, 0);
    case "ArrowUp": return camera.panned(0, keyStep);
    case "ArrowDown": return camera.panned(0, -keyStep);
    case "+": case "=": return camera.zoomed(2);
    case "-": return camera.zoomed(0.5);
    case "0": return camera.whole();
    default: return null;
  }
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
    if (!down.delete(event.pointerId)) return;
    if (travelled < tapSlack) {
      pointing.tap(event.offsetX, event.offsetY);
    } else if (travelled < Infinity && event.timeStamp - speed.time < 50) {
      camera.glide(camera.panned(speed.x * 150, speed.y * 150), 450);
    }
  });
  surface.addEventListener("pointercancel", (event) => down.delete(event.pointerId));
  surface.addEventListener("pointerleave", () => pointing.hover(-Infinity, -Infinity));
}
