// What wend calls in a page: to let it settle, to read it, and to move it to another route.

/** How often a page may load more as it is scrolled. */
const maxReveals = 50;
/** How much pretend time may pass before wend looks at the requests that the page cannot see. */
const maxStep = 50;

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
let hasShadows = false, reveals = 0, idleReveals = 0, linksRevealed = -1;

wrap(Element.prototype, "attachShadow", (call, host) => {
  const root = call();
  closedRoots.set(host, root);
  hasShadows = true;
  return root;
});

if (window === top) {
  // What an earlier page has stored would make the result depend on the order of the crawl.
  try { localStorage.clear(); sessionStorage.clear(); } catch { /* the page may have no storage */ }
}

/** Returns the document, and every shadow root in it. */
function trees() {
  /** @type {(Document | ShadowRoot)[]} */
  const found = [document];
  for (const tree of found) {
    for (const element of hasShadows ? tree.querySelectorAll("*") : []) {
      const root = element.shadowRoot ?? closedRoots.get(element);
      if (root) found.push(root);
    }
  }
  return found;
}

/** @param {(Document | ShadowRoot)[]} all */
const linksIn = (all) => all.flatMap((tree) => [...tree.querySelectorAll("a[href]")].map((a) => a.getAttribute("href")));

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash, 31) + text.charCodeAt(i) | 0;
  return hash;
}

function read() {
  hasShadows = true; // markup can declare them too
  const all = trees(), root = document.documentElement, shadowRoots = /** @type {ShadowRoot[]} */ (all.slice(1));
  hasShadows = shadowRoots.length > 0;
  const opening = /** @type {Element} */ (root.cloneNode()).outerHTML.replace(/<\/html>$/, "");
  const named = [...document.querySelectorAll("[id], a[name]")];
  return {
    done: true, url: location.href, title: document.title,
    html: `${document.doctype ? "<!DOCTYPE html>\n" : ""}${opening}${root.getHTML({ shadowRoots })}</html>\n`.toWellFormed(),
    anchors: named.flatMap((e) => [e.getAttribute("id"), e.localName === "a" && e.getAttribute("name")]).filter(Boolean),
    outline: linksIn(all).join(" "),
    text: hashOf([document.body, ...shadowRoots].map((tree) => tree?.textContent).join()),
    held: [...held.values()],
    destinations: [...destinations],
    idParameter: "$docsify" in window,
    hasRouter: listened.has("popstate") || Boolean(window.onpopstate),
    endless: reveals >= maxReveals,
  };
}

/** Lets a little pretend time pass, and reads the page if it has nothing left to do. */
async function step() {
  for (let passed = 0; passed < maxStep;) {
    await calm();
    const skippedNow = fireTimers();
    if (skippedNow < 0) break;
    passed += Math.max(skippedNow, 1);
    if (passed >= maxStep) return { done: false };
  }
  const links = new Set(linksIn(trees())).size, hasGrown = links > linksRevealed;
  if (!isLazy() || reveals >= maxReveals || !hasGrown && !hasNewWatches()) return read();
  // Only a page that gains links each time counts as endless.
  if (!hasGrown && ++idleReveals > maxReveals) return read();
  reveals += Number(hasGrown);
  restartClock();
  await reveal(hasGrown && linksRevealed >= 0);
  linksRevealed = links;
  return { done: false };
}

/** @param {string} url */
const rename = (url) => History.prototype.replaceState.call(history, null, "", url);

/** @param {string} url */
function move(url) {
  reveals = idleReveals = 0;
  linksRevealed = -1;
  held.clear();
  destinations.clear();
  restartClock();
  if (url.includes("#")) {
    location.replace(url);
  } else {
    rename(url);
    dispatchEvent(new PopStateEvent("popstate", { state: null }));
  }
}

Object.defineProperty(window, "__wend", { value: Object.freeze({ step, read, move, rename }) });
