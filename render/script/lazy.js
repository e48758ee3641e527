// Brings out what a page shows only once it is in view, or has been scrolled to.
/* exported reveal, hasNewWatches */

/** @type {Map<IntersectionObserver, Map<Element, boolean>>} Whether each element has been reported. */
const watches = new Map();
/** @type {WeakMap<IntersectionObserver, IntersectionObserverCallback>} */
const callbacks = new WeakMap();
let awaitsSize = false;

window.IntersectionObserver = class extends IntersectionObserver {
  /**
   * @param {IntersectionObserverCallback} callback
   * @param {IntersectionObserverInit} [options]
   */
  constructor(callback, options) {
    super(() => {}, options);
    callbacks.set(this, callback);
  }

  /** @param {Element} element */
  observe(element) {
    const elements = watches.get(this) ?? new Map();
    watches.set(this, elements.set(element, elements.get(element) ?? false));
  }

  /** @param {Element} element */
  unobserve(element) { watches.get(this)?.delete(element); }

  disconnect() { watches.delete(this); }
};
wrap(ResizeObserver.prototype, "observe", (call) => { awaitsSize = true; return call(); });

const hasNewWatches = () => awaitsSize || [...watches.values()].some((elements) => [...elements].some(([e, seen]) => !seen && e.isConnected));

/**
 * @param {Element} target
 * @param {boolean} isIntersecting
 * @returns {IntersectionObserverEntry}
 */
function entryFor(target, isIntersecting) {
  const box = new DOMRectReadOnly(0, 0, innerWidth, innerHeight);
  return {
    target, isIntersecting, intersectionRatio: Number(isIntersecting), time: performance.now(),
    boundingClientRect: box, intersectionRect: box, rootBounds: box,
  };
}

/**
 * Tells the page that everything is in view, and scrolls to its end.
 * @param {boolean} again whether elements are told again, as the end of a list that has grown must be
 */
async function reveal(again) {
  if (awaitsSize) await nativeFrame();
  awaitsSize = false;
  for (const [observer, elements] of [...watches]) {
    const tell = (/** @type {Element[]} */ targets, /** @type {boolean} */ inView) => {
      try {
        if (targets.length) callbacks.get(observer)?.call(observer, targets.map((e) => entryFor(e, inView)), observer);
      } catch (error) { reportError(error); }
    };
    for (const [element, seen] of elements) if (seen && !element.isConnected) elements.delete(element);
    const targets = [...elements.keys()].filter((e) => e.isConnected && (again || !elements.get(e)));
    const seen = targets.filter((e) => elements.get(e));
    if (seen.length) {
      tell(seen, false);
      await calm();
    }
    for (const element of targets) if (elements.has(element)) elements.set(element, true);
    tell(targets.filter((e) => elements.has(e)), true);
  }
  if (listened.has("scroll") || window.onscroll || document.onscroll) {
    const panes = [...scrolledPanes].filter((pane) => pane.isConnected || !scrolledPanes.delete(pane));
    for (const pane of [document.scrollingElement, ...panes]) {
      pane?.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
      (pane === document.scrollingElement ? document : pane)?.dispatchEvent(new Event("scroll", { bubbles: pane === document.scrollingElement }));
    }
  }
}

/** The elements whose own scrolling the page listens to. @type {Set<Element>} */
const scrolledPanes = new Set();
wrap(EventTarget.prototype, "addEventListener", (call, self, [type]) => {
  if (type === "scroll" && self instanceof Element) scrolledPanes.add(self);
  return call();
});
