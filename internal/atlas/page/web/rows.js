// The pieces that the panel is made of.

import { element, number } from "map/dom.js";

const firstRows = 12;
const moreRows = 100;

/**
 * @param {string} text
 * @param {string} className
 */
export function paragraph(text, className = "") {
  return element("p", { className, hidden: text === "" }, text);
}

/**
 * Returns a button with a name, and a note under it.
 * @param {string} name
 * @param {string} note
 * @param {(() => void) | undefined} onclick None makes it plain text.
 * @param {string} className Of the name.
 */
export function row(name, note, onclick, className = "") {
  const content = element("div", {}, element("span", { className }, name), element("small", {}, note));
  return onclick ? element("button", { className: "row", title: note, onclick }, content) : element("div", { className: "row" }, content);
}

/**
 * Returns a list that shows more of its items on request.
 * @template Item
 * @param {Item[]} items
 * @param {(some: Item[]) => Promise<Node[]> | Node[]} rowsOf
 */
export async function list(items, rowsOf, first = firstRows) {
  const rows = element("ul", {});
  const more = element("button", { className: "row more" });
  let asked = 0;
  /** @param {number} by */
  const extend = async (by) => {
    if (asked > rows.childElementCount) return undefined; // the last are still loading
    const some = items.slice(asked, asked + by);
    asked += some.length;
    try {
      const added = (await rowsOf(some)).map((content) => element("li", {}, content));
      rows.append(...added);
      return added[0];
    } finally {
      asked = rows.childElementCount;
      more.hidden = asked >= items.length;
      more.textContent = `${number(items.length - asked)} more…`;
    }
  };
  more.onclick = async () => (await extend(moreRows))?.querySelector("button")?.focus({ preventScroll: true });
  await extend(first);
  return element("div", {}, rows, more);
}

/**
 * Returns a heading and a list, or nothing if there are no items.
 * @template Item
 * @param {string} title
 * @param {Item[]} items
 * @param {(some: Item[]) => Promise<Node[]> | Node[]} rowsOf
 */
export async function section(title, items, rowsOf) {
  return items.length > 0 ? [element("h3", {}, `${title} (${number(items.length)})`), await list(items, rowsOf)] : [];
}
