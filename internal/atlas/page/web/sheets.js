// The panel shows one sheet at a time, and keeps the recent ones as they were left.

/** @typedef {{nodes: Node[], scroll: number, focused: Element | null}} Sheet */

const mostKept = 50;

export class Sheets {
  /** @type {Map<string, Sheet>} */
  #kept = new Map();
  #key = "";

  /** @param {HTMLElement} panel */
  constructor(panel) {
    this.panel = panel;
    // A hidden panel has no scroll position, so it is noted while there is one.
    panel.addEventListener("scroll", () => this.#noteScroll());
    panel.addEventListener("focusin", () => Object.assign(this.#kept.get(this.#key) ?? {}, { focused: document.activeElement }));
  }

  #noteScroll() {
    const sheet = this.#kept.get(this.#key);
    if (sheet && this.panel.clientHeight > 0) sheet.scroll = this.panel.scrollTop;
  }

  /** @param {string} key */
  has(key) {
    return this.#kept.has(key);
  }

  /**
   * Shows a new sheet, or without nodes the one that is kept. Whoever was in the panel stays in it.
   * @param {string} key
   * @param {Node[] | undefined} nodes
   * @param {boolean} takesFocus
   */
  show(key, nodes, takesFocus) {
    const { panel } = this;
    if (key === this.#key && !nodes) {
      panel.scrollTop = this.#kept.get(key)?.scroll ?? 0; // it may have been hidden when it was put in
      return;
    }
    this.#noteScroll();
    const wasInside = panel.contains(document.activeElement);
    const sheet = (!nodes && this.#kept.get(key)) || { nodes: nodes ?? [], scroll: 0, focused: null };
    this.#key = key;
    this.#kept.delete(key);
    this.#kept.set(key, sheet);
    if (this.#kept.size > mostKept) this.#kept.delete([...this.#kept.keys()][0]);
    panel.replaceChildren(...sheet.nodes);
    panel.scrollTop = sheet.scroll;
    const target = sheet.focused?.isConnected ? sheet.focused : panel.querySelector("h2");
    if ((wasInside || takesFocus) && target instanceof HTMLElement) target.focus({ preventScroll: true });
  }
}
