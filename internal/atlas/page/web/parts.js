// The map's data comes in parts: gzipped JSON in base 64, which is either in the
// page or in scripts beside it.

import { element } from "map/dom.js";

export class Parts {
  /** @type {Map<string, Promise<any>>} */
  #asked = new Map();
  #inPage;
  /** Where the other parts are, and which map they must be of. */
  origin = { folder: "", stamp: "" };

  /** @param {Record<string, string>} inPage */
  constructor(inPage) {
    this.#inPage = inPage;
  }

  /**
   * Loads a part once. One that has failed is tried again when it is next asked for.
   * @template Part
   * @param {string} name
   * @param {(json: any) => Part} prepare
   * @returns {Promise<Part>}
   */
  get(name, prepare = (json) => json) {
    let part = this.#asked.get(name);
    if (!part) {
      part = this.#packed(name).then(unpack).then(prepare);
      part.catch(() => this.#asked.delete(name));
      this.#asked.set(name, part);
    }
    return part;
  }

  /**
   * @param {string} name
   * @returns {Promise<string>}
   */
  async #packed(name) {
    const { folder, stamp } = this.origin;
    if (name in this.#inPage) return this.#inPage[name];
    const script = element("script", { src: `${folder}/${name}.js?${stamp}` });
    await new Promise((done) => {
      script.onload = script.onerror = done;
      document.head.append(script);
    });
    script.remove();
    if (!script.dataset.packed) throw new Error(`A part of the map is missing. Keep the folder ${decodeURIComponent(folder)} beside this page.`);
    return script.dataset.packed;
  }
}

/** @param {string} packed */
function unpack(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Turns steps, each from the number before, into the numbers.
 * @param {number[]} steps
 */
export function fromSteps(steps) {
  let number = 0;
  return steps.map((step) => (number += step));
}

/**
 * Returns the index of the last item that passes a test, which all before it pass too; or 0.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} passes
 */
export function lastPassing(items, passes) {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(items[middle])) low = middle;
    else high = middle - 1;
  }
  return low;
}
