// Brings out what a page shows only once it is in view, or has been scrolled to.
// The tab is never drawn, so the browser itself tells observers nothing.
/* exported reveal, isLazy, hasNewWatches */

/** @type {Map<IntersectionObserver, Map<Element, boolean>>} Whether each element has been reported. */
const watches = new Map();
/** @type {WeakMap<IntersectionObserver, IntersectionObserverCallback>} */
const callbacks = new WeakMap();
/** @type {Map<ResizeObserver, {tell: ResizeObserverCallback, elements: Set<Element>}>} Those that await a size. */
const unmeasured = new Map();

Object.defineProperties(Document.prototype, {
  hidden: { get: () => false }, visibilityState: { get: () => "visible" }, hasFocus: { value: () => true },
});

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

window.ResizeObserver = class extends ResizeObserver {
  #tell;

  /** @param {ResizeObserverCallback} callback */
  constructor(callback) {
    super(() => {});
    this.#tell = callback;
  }

  /** @param {Element} element */
  observe(element) {
    const elements = unmeasured.get(this)?.elements ?? new Set();
    unmeasured.set(this, { tell: this.#tell, elements: elements.add(element) });
  }

  /** @param {Element} element */
  unobserve(element) { unmeasured.get(this)?.elements.delete(element); }

  disconnect() { unmeasured.delete(this); }
};

function tellSizes() {
  for (const [observer, { tell, elements }] of [...unmeasured]) {
    unmeasured.delete(observer);
    const entries = [...elements].map((target) => {
      const { width, height } = target.getBoundingClientRect(), size = [{ inlineSize: width, blockSize: height }];
      return { target, contentRect: new DOMRectReadOnly(0, 0, width, height), borderBoxSize: size, contentBoxSize: size, devicePixelContentBoxSize: size };
    });
    try { if (entries.length) tell.call(observer, entries, observer); } catch (error) { reportError(error); }
  }
}

/** Ends the transitions and animations that the page may be waiting for. */
function finishAnimations() {
  for (const animation of document.getAnimations()) {
    try { animation.finish(); } catch { continue; /* it never ends */ }
    const { target } = /** @type {KeyframeEffect} */ (animation.effect);
    if (animation instanceof CSSTransition) {
      target?.dispatchEvent(new TransitionEvent("transitionend", { bubbles: true, propertyName: animation.transitionProperty }));
    } else if (animation instanceof CSSAnimation) {
      target?.dispatchEvent(new AnimationEvent("animationend", { bubbles: true, animationName: animation.animationName }));
    } else {
      animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
    }
  }
}
wrap(Element.prototype, "animate", (call) => { listened.add("animationend"); return call(); });

/** Reports whether the page waits for anything that only a reader would bring about. */
const isLazy = () => watches.size + unmeasured.size > 0 || listensToScrolling() || listensToAnimations();
const listensToScrolling = () => listened.has("scroll") || Boolean(window.onscroll ?? document.onscroll);
const listensToAnimations = () => listened.has("transitionend") || listened.has("animationend");
const hasNewWatches = () => unmeasured.size > 0 ||
  [...watches.values()].some((elements) => [...elements].some(([e, seen]) => !seen && e.isConnected));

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
  tellSizes();
  if (listensToAnimations()) finishAnimations();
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
  if (listensToScrolling()) {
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
