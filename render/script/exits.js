// Closes the ways by which a page would send something, or stop for its reader. The
// browser cannot connect anywhere in any case. This is so that the crawl can say what was held back.
/* exported held, destinations */

/** @type {Map<string, {url: string, reason: string}>} */
const held = new Map();

/**
 * @param {unknown} url
 * @param {string} reason
 */
function hold(url, reason) {
  const whole = URL.parse(String(url ?? ""), document.baseURI)?.href ?? location.href;
  if (held.size < 100) held.set(reason + whole, { url: whole, reason });
}

wrap(Navigator.prototype, "sendBeacon", (_, __, [url]) => { hold(url, "a beacon"); return true; });
wrap(window, "fetch", (call, _, [input, options]) => {
  if (!(options?.keepalive ?? input?.keepalive)) return call();
  hold(input?.url ?? input, "a beacon");
  return Promise.resolve(new Response(null, { status: 204 }));
});
wrap(HTMLFormElement.prototype, "submit", (_, form) => hold(form.getAttribute("action"), "a form"));
addEventListener("submit", (event) => {
  if (!event.defaultPrevented) hold(/** @type {Element} */ (event.target).getAttribute("action"), "a form");
  event.preventDefault();
});
/** Where the page has tried to send its reader. @type {Set<string>} */
const destinations = new Set();
navigation?.addEventListener("navigate", (event) => {
  if (event.destination.sameDocument) return;
  event.preventDefault();
  if (window === top && event.navigationType !== "reload" && !event.formData) destinations.add(event.destination.url);
});
wrap(window, "open", (_, __, [url]) => { hold(url, "a new window"); return null; });
window.WebSocket = new Proxy(WebSocket, {
  construct(target, args, subclass) {
    hold(args[0], "a WebSocket");
    return Reflect.construct(target, args, subclass);
  },
});
Object.assign(window, { alert() {}, print() {}, close() {}, confirm: () => false, prompt: () => null });
wrap(History.prototype, "back forward go", () => {});

// Pages test for these before they use them.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) Reflect.deleteProperty(window, name);
Reflect.deleteProperty(Navigator.prototype, "serviceWorker");
Reflect.deleteProperty(Document.prototype, "startViewTransition");
