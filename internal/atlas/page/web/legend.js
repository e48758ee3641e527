// What the map's colours, shapes and lines mean.

import { count, element, swatch } from "map/dom.js";
import { inColour, outColour } from "map/highlight.js";
import { markIcon } from "map/marks.js";

/** @import { Highlight } from "map/highlight.js" */
/** @import { Mark, Marking } from "map/marks.js" */
/** @import { Site } from "map/site.js" */

/**
 * @param {Site} site
 * @param {Mark} mark
 */
export function keyText({ noun }, { label, size }) {
  return `${label}: ${count(size, noun)}`;
}

/**
 * Returns the items of the legend.
 * @param {Site} site
 * @param {Highlight} highlight
 * @param {Marking} marking
 */
export function legendOf(site, { links, region }, marking) {
  /** @type {[Node, string][]} */
  const keys = marking.legend.map((mark) => [markIcon(mark), keyText(site, mark)]);
  const dashes = `repeating-linear-gradient(90deg, ${inColour} 0 5px, transparent 0 8px)`;
  if (!marking.overlay) {
    keys.push(
      [swatch("radial-gradient(#2a221e 35%, #fff 45%)", "dot"), `A ${site.noun}, near those it is linked with`],
      [swatch("linear-gradient(90deg, #f0d98c 50%, #a9cf92 50%)"), `Regions of closely linked ${site.noun}s`],
      [swatch("linear-gradient(135deg, #fff 45%, #8d7c78 55%)"), "High ground: many links lead there"],
    );
  }
  if (region) keys.push([swatch(`radial-gradient(#fff 30%, ${outColour} 35%)`, "dot"), `In ${region.name}`]);
  if (links?.sources.length) keys.push([swatch(dashes, "line"), "Links in"]);
  if (links?.targets.length) keys.push([swatch(outColour, "line"), site.undirected ? "Links" : "Links out"]);
  if (keys.length === 0) keys.push([element("i", {}), "Nothing is marked"]);
  return keys.map((key) => element("li", {}, ...key));
}
