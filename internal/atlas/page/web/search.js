// The search box.

import { element } from "map/dom.js";
import { shortURL } from "map/site.js";

/** @import { Page, Site } from "map/site.js" */

const mostShown = 30;

/**
 * Makes text comparable, whatever its case, accents and percent-escapes.
 * @param {string} text
 */
function fold(text) {
  let decoded = text;
  try {
    decoded = decodeURI(text);
  } catch {
    // It is no URL, or its escapes are not UTF-8.
  }
  return decoded.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/**
 * Returns a function that finds the pages with every word of a query. A match
 * of the name comes first, and then the most linked page.
 * @param {Site} site
 */
function finder(site) {
  const entries = site.pages.map((page) => ({
    page, label: fold(page.label), url: fold(page.url), path: fold(shortURL(site, page)), title: fold(page.title),
  }));
  return (/** @type {string} */ typed) => {
    const query = fold(typed).trim();
    const words = query.split(/\s+/);
    const address = query.replace(/#.*/, "");
    /** @type {Page[][]} */
    const tiers = [[], [], [], []];
    for (const { page, label, url, path, title } of entries) {
      if (label === query || url === address || path === address) tiers[0].push(page);
      else if (label.startsWith(query)) tiers[1].push(page);
      else if (label.includes(query)) tiers[2].push(page);
      else if (words.every((word) => title.includes(word) || url.includes(word))) tiers[3].push(page);
    }
    return tiers.flat().slice(0, mostShown);
  };
}

/**
 * @param {Site} site
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 * @param {(page: Page) => void} choose
 */
export function offerSearch(site, input, list, choose) {
  /** @type {ReturnType<typeof finder> | undefined} */
  let find;
  /** @type {Page[]} */
  let found = [];
  let current = 0;

  /** @param {boolean} open */
  const expand = (open) => {
    list.hidden = !open;
    input.ariaExpanded = String(open);
  };
  /** @param {number} index */
  const highlight = (index) => {
    current = (index + found.length) % found.length;
    [...list.children].forEach((item, k) => (item.ariaSelected = String(k === current)));
    list.children[current].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `result-${current}`);
  };
  /** @param {Page} page */
  const finish = (page) => {
    input.value = "";
    input.blur();
    choose(page);
  };
  const update = () => {
    const asked = input.value.trim() !== "";
    found = asked ? (find ??= finder(site))(input.value) : [];
    list.replaceChildren(...found.map((page, k) =>
      element("li", { id: `result-${k}`, role: "option", onclick: () => finish(page) },
        element("span", {}, page.label), element("small", {}, shortURL(site, page)))));
    expand(asked);
    if (found.length > 0) highlight(0);
    else list.append(element("li", { className: "faint" }, "No page matches."));
  };

  input.addEventListener("input", update);
  input.addEventListener("focus", update);
  input.addEventListener("blur", () => expand(false));
  // The box keeps the focus, or the list would close before a click arrives.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    else if (found.length === 0 || event.isComposing) return;
    else if (event.key === "Enter") finish(found[current]);
    else if (event.key === "ArrowDown") highlight(current + 1);
    else if (event.key === "ArrowUp") highlight(current - 1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
