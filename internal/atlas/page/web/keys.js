// The keyboard. Its keys work wherever the focus is, except in a box that takes text.

/** @import { Camera } from "map/camera.js" */

const keyStep = 140; // pixels

/**
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {Record<string, () => void>} commands By key. That for Enter holds only on the map itself.
 */
export function followKeys(surface, camera, commands) {
  // One who has reached a menu with Tab chooses in it with the up and down arrows.
  let tabbing = false;
  document.addEventListener("pointerdown", () => (tabbing = false));
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    tabbing ||= key === "Tab";
    const inMenu = target instanceof HTMLSelectElement && tabbing && (key === "ArrowUp" || key === "ArrowDown");
    const onControl = key === "Enter" && target !== surface && target !== document.body;
    if (target instanceof HTMLInputElement || inMenu || onControl || event.ctrlKey || event.metaKey || event.altKey) return;
    const view = viewAfterKey(camera, key);
    if (view) camera.glide(view);
    else if (Object.hasOwn(commands, key)) commands[key]();
    else return;
    event.preventDefault();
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
