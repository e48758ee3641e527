// The search box.

import { announce, element, number } from "map/dom.js";
import { shorten } from "map/site.js";

/** @import { Finder, Found } from "map/finder.js" */
/** @import { Page } from "map/site.js" */

const rowsAtOnce = 30;
const typingMilliseconds = 200; // that a large map waits, since each search loads parts of it

/**
 * @param {Finder} finder
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 * @param {(page: Page) => void} choose
 */
export function offerSearch(finder, input, list, choose) {
  const { site } = finder.atlas;
  let searches = 0;
  let searching = Promise.resolve();
  let current = 0;
  /** @type {HTMLElement[]} */
  let options = [];

  /** @param {boolean} open */
  const expand = (open) => {
    list.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    if (!open) input.removeAttribute("aria-activedescendant");
  };
  /** @param {number} index */
  const highlight = (index) => {
    current = (index + options.length) % options.length;
    options.forEach((option, k) => option.setAttribute("aria-selected", String(k === current)));
    options[current].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", options[current].id);
  };
  /** @param {Page} page */
  const finish = (page) => {
    input.value = "";
    options = [];
    input.blur();
    choose(page);
  };
  /**
   * @param {Found} found
   * @param {number} most
   */
  const show = ({ pages, total, approximate }, most) => {
    options = pages.map((page) =>
      element("li", { onclick: () => finish(page) }, element("span", {}, page.label), element("small", {}, shorten(site, page.url))));
    const counted = `${number(total)} ${total === 1 ? "match" : "matches"}${approximate ? " for a similar spelling" : ""}`;
    if (total > pages.length) {
      options.push(element("li", { className: "more", onclick: () => update(most + rowsAtOnce) }, `${number(pages.length)} of ${counted}. Show more`));
    } else if (total === 0) {
      options.push(element("li", { className: "faint", ariaDisabled: "true" }, `No ${site.noun} matches.`));
    }
    options.forEach((option, k) => Object.assign(option, { id: `result-${k}`, role: "option" }));
    list.replaceChildren(...options);
    expand(document.activeElement === input);
    highlight(Math.min(most - rowsAtOnce, options.length - 1));
    announce(counted);
  };
  const update = (most = rowsAtOnce) => {
    const search = ++searches;
    searching = (async () => {
      if (site.folder) await new Promise((done) => setTimeout(done, typingMilliseconds));
      if (search !== searches) return;
      const found = input.value.trim() ? await finder.search(input.value, most) : undefined;
      if (search !== searches) return;
      options = [];
      if (found) show(found, most);
      else expand(false);
    })();
  };

  input.addEventListener("input", () => update());
  input.addEventListener("focus", () => update());
  input.addEventListener("blur", () => expand(false));
  // The box keeps the focus, or the list would close before a click arrives.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing || !["Escape", "Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") return input.blur();
    await searching;
    if (options.length === 0) return;
    if (event.key === "Enter") options[current].click();
    else highlight(current + (event.key === "ArrowDown" ? 1 : -1));
  });
}
