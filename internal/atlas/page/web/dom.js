// Elements are only ever built from nodes and strings, so crawled text cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byID(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

/** @param {HTMLCanvasElement} canvas */
export function penFor(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}

/**
 * @param {string} paint A CSS background.
 * @param {"" | "dot" | "line"} shape
 */
export function swatch(paint, shape = "") {
  const made = element("i", { className: `swatch ${shape}` });
  made.style.background = paint;
  return made;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} n */
export function number(n) {
  return n.toLocaleString("en");
}

/**
 * Tells a screen reader what has happened.
 * @param {string} text
 */
export function announce(text) {
  byID("announcer", HTMLElement).textContent = text;
}

/**
 * Shows a notice over the map, or with "" takes it away.
 * @param {string} text
 */
export function notify(text) {
  byID("notice", HTMLElement).textContent = text;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
