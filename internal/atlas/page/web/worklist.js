// An overlay's list, to filter and to step through. Its elements last, so it keeps its place.

import { announce, download, element, number } from "map/dom.js";
import { filterItems, itemsAsCSV, ownerOf, positionOf } from "map/items.js";
import { list, paragraph, row } from "map/rows.js";
import { shorten } from "map/site.js";

/** @import { Place } from "map/address.js" */
/** @import { Atlas } from "map/atlas.js" */
/** @import { Item, Overlay, Source } from "map/site.js" */

/**
 * @typedef {object} Listener
 * @property {() => void} filtered
 * @property {() => void} stepped
 * @property {(id: number) => void} picked Is told of a page to select.
 */

const rowsAtOnce = 100;

export class Worklist {
  /**
   * The numbers of the items that pass the filter.
   * @type {number[]}
   */
  #numbers = [];
  /**
   * By their index among those. They are one unbroken run.
   * @type {Map<number, HTMLElement>}
   */
  #rows = new Map();
  #run = { from: 0, to: 0 };
  #index = -1;
  #filtered = { kind: "", filter: "" };
  /** Changes to the list take turns, since each may wait for parts to load. */
  #turn = Promise.resolve();
  /** @type {Item | undefined} */
  current;

  #kindMenu = element("select", { id: "kind", ariaLabel: "Show one kind" });
  #filterBox = element("input", { id: "filter", type: "search", placeholder: "Filter", ariaLabel: "Filter the list", autocomplete: "off" });
  #position = element("span", { id: "position" });
  #list = element("div", { id: "items" });
  #details = element("div", { className: "details" });
  #earlier = element("button", { className: "row more" });
  #later = element("button", { className: "row more" });

  /**
   * @param {Atlas} atlas
   * @param {Overlay} overlay
   * @param {Listener} listener
   */
  constructor(atlas, overlay, listener) {
    this.atlas = atlas;
    this.overlay = overlay;
    this.listener = listener;
    this.kinds = overlay.kinds ?? [];
    const present = this.kinds.filter((kind) => kind.count > 0);
    this.#kindMenu.append(new Option(`All (${number(present.reduce((sum, kind) => sum + kind.count, 0))})`, ""),
      ...present.map(({ title, count }) => new Option(`${title} (${number(count)})`, title)));
    this.#kindMenu.onchange = this.#filterBox.oninput = async () => {
      await this.#inTurn(() => this.#filter());
      announce(this.#position.textContent ?? "");
      listener.filtered();
    };
    this.#earlier.onclick = () => this.#inTurn(() => this.#cover(this.#run.from - 1));
    this.#later.onclick = () => this.#inTurn(() => this.#cover(this.#run.to));
    /** @type {(id: string, text: string, title: string, onclick: () => void) => HTMLButtonElement} */
    const button = (id, text, title, onclick) => element("button", { id, title, onclick }, text);
    const filters = element("div", { className: "filters" }, this.#kindMenu, this.#filterBox);
    const steps = element("div", { className: "steps" },
      button("previous", "Previous", "Previous (p)", () => this.step(-1)), button("next", "Next", "Next (n)", () => this.step(1)),
      this.#position, button("save-csv", "Save CSV", "Save the filtered list", () => this.#save()));
    this.root = element("div", { className: "worklist" }, paragraph(overlay.summary ?? "", "summary"));
    if (present.length > 0) this.root.append(filters, steps, this.#earlier, this.#list, this.#later);
    this.ready = this.#inTurn(() => this.#refill());
  }

  /** The index of the only kind that is shown, or -1. */
  get kind() {
    return this.kinds.findIndex(({ title }) => title === this.#filtered.kind);
  }

  /** @returns {Place} */
  get place() {
    return { ...this.#filtered, item: this.#index + 1 };
  }

  /** @param {Place} place */
  restore({ kind, filter, item }) {
    this.#kindMenu.value = kind;
    if (this.#kindMenu.selectedIndex < 0) this.#kindMenu.value = "";
    this.#filterBox.value = filter;
    return this.#inTurn(async () => {
      await this.#filter();
      await this.#select(Math.min(item, this.#numbers.length) - 1);
    });
  }

  /**
   * Makes an item the current one, and lifts the filter if that hides it.
   * @param {number} itemNumber
   */
  async open(itemNumber) {
    await this.ready;
    if (!this.#numbers.includes(itemNumber)) await this.restore({ kind: "", filter: "", item: 0 });
    await this.#inTurn(() => this.#select(this.#numbers.indexOf(itemNumber)));
  }

  /** @param {1 | -1} by */
  async step(by) {
    await this.#inTurn(async () => {
      const { length } = this.#numbers;
      if (length > 0) await this.#select((Math.max(this.#index + by, -1) + length) % length);
    });
    this.listener.stepped();
  }

  /** Scrolls to the current item. */
  reveal() {
    this.#rows.get(this.#index)?.scrollIntoView({ block: "nearest" });
    this.#rows.get(this.#index)?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {() => Promise<void>} change
   * @returns {Promise<void>}
   */
  #inTurn(change) {
    this.#turn = this.#turn.then(change, change);
    return this.#turn;
  }

  async #filter() {
    const wanted = { kind: this.#kindMenu.value, filter: this.#filterBox.value.trim() };
    if (wanted.kind === this.#filtered.kind && wanted.filter === this.#filtered.filter) return;
    this.#filtered = wanted;
    await this.#refill();
  }

  async #refill() {
    const current = this.#numbers[this.#index];
    this.#position.textContent = "…";
    this.#numbers = await filterItems(this.atlas, this.kind < 0 ? this.kinds : [this.kinds[this.kind]], this.#filtered.filter);
    this.#clear(0);
    await this.#cover(0);
    if (this.#numbers.length === 0) this.#list.append(paragraph("Nothing matches the filter.", "faint"));
    await this.#select(this.#numbers.indexOf(current));
  }

  /** @param {number} from */
  #clear(from) {
    this.#rows.clear();
    this.#list.replaceChildren();
    this.#run = { from, to: from };
  }

  /**
   * Adds the batch of rows that has an index. One far from the others replaces them.
   * @param {number} index
   */
  async #cover(index) {
    const from = index - (index % rowsAtOnce);
    const to = Math.min(from + rowsAtOnce, this.#numbers.length);
    if (index < 0 || this.#rows.has(index)) return;
    const items = await Promise.all(this.#numbers.slice(from, to).map((itemNumber) => this.atlas.item(itemNumber)));
    if (from !== this.#run.to && to !== this.#run.from) this.#clear(from);
    const nodes = items.flatMap((item, k) => this.#nodesOf(item, from + k));
    if (from < this.#run.from) this.#list.prepend(...nodes);
    else this.#list.append(...nodes);
    this.#run = { from: Math.min(from, this.#run.from), to: Math.max(to, this.#run.to) };
    const [before, after] = [this.#run.from, this.#numbers.length - this.#run.to];
    Object.assign(this.#earlier, { hidden: before === 0, textContent: `${number(before)} earlier…` });
    Object.assign(this.#later, { hidden: after === 0, textContent: `${number(after)} more…` });
  }

  /**
   * Returns an item's row, after a heading if it is the first of its kind.
   * @param {Item} item
   * @param {number} index
   */
  #nodesOf({ url, detail, sources }, index) {
    const { site } = this.atlas;
    const { kind } = ownerOf(site, this.#numbers[index]);
    const others = sources.length > 1 ? ` and ${number(sources.length - 1)} more` : "";
    const where = sources.length > 0 ? ` · in ${positionOf(site, sources[0])}${others}` : "";
    const entry = element("div", { className: "item" }, row(shorten(site, url), shorten(site, detail) + where, async () => {
      await this.#inTurn(() => this.#select(index));
      this.listener.stepped();
    }));
    this.#rows.set(index, entry);
    if (this.#numbers[index - 1] >= kind.first) return [entry];
    return [element("h3", {}, `${kind.title} (${number(kind.count)})`), paragraph(kind.advice, "advice"), entry];
  }

  /** @param {number} index Or -1 for none. */
  async #select(index) {
    const { atlas } = this;
    await this.#cover(index);
    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.#index = index;
    this.current = index < 0 ? undefined : await atlas.item(this.#numbers[index]);
    const total = number(this.#numbers.length);
    this.#position.textContent = index < 0 ? `${total} in all` : `${number(index + 1)} of ${total}`;
    this.#details.remove();
    if (!this.current) return;

    const { page, sources } = this.current;
    /** @param {number} id */
    const picker = (id) => (id < 0 ? undefined : () => this.listener.picked(id));
    /** @param {Source} source */
    const sourceRow = (source) => row(`In ${positionOf(atlas.site, source)}`, source.text, picker(source.page));
    const own = (await atlas.pages(page < 0 ? [] : [page])).map(({ label }) => row(label, "Select this page", picker(page)));
    const isPlaced = page >= 0 || sources.some((source) => source.page >= 0);
    this.#details.replaceChildren(await list(sources, (some) => some.map(sourceRow), 5), ...own,
      paragraph(isPlaced ? "" : "It has no place on the map.", "faint"));
    this.#rows.get(index)?.firstElementChild?.setAttribute("aria-current", "true");
    this.#rows.get(index)?.append(this.#details);
  }

  async #save() {
    await this.#turn;
    download(await itemsAsCSV(this.atlas, this.#numbers), `${this.overlay.title} of ${this.atlas.site.title}.csv`);
  }
}
