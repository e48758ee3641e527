// Saving the view as a picture.

import { element, penFor } from "map/dom.js";

/** @import { Overlay } from "map/overlays.js" */
/** @import { Scene } from "map/scene.js" */

const footHeight = 62;
const margin = 14;

/**
 * Downloads what is on screen as a PNG file, with a caption.
 * @param {Scene} scene
 * @param {Overlay} overlay
 */
export function saveSnapshot(scene, overlay) {
  const { site, camera: { width, height } } = scene;
  scene.sharpen();
  const sheet = element("canvas", { width: scene.canvas.width, height: scene.canvas.height + footHeight * devicePixelRatio });
  const pen = penFor(sheet);
  pen.fillStyle = "#faf6ec";
  pen.fillRect(0, 0, sheet.width, sheet.height);
  pen.drawImage(scene.canvas, 0, 0);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "#2a221e";
  pen.font = "bold 22px Atlas, serif";
  pen.fillText(site.title, margin, height + 28, width - 2 * margin);
  pen.font = "italic 14px Atlas, serif";
  if (!overlay.dots) pen.fillText(site.summary, margin, height + 49, width - 2 * margin);
  let left = margin;
  for (const { colour, label } of overlay.legend) {
    pen.fillStyle = colour;
    pen.fillRect(left, height + 39, 11, 11);
    pen.fillStyle = "#2a221e";
    pen.fillText(label, left + 15, height + 49);
    left += pen.measureText(label).width + 28;
  }
  sheet.toBlob((blob) => {
    if (!blob) return;
    const href = URL.createObjectURL(blob);
    element("a", { href, download: `Map of ${site.title}.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
