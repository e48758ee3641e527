// Counts what the page waits for, and notes what it listens to.
/* exported calm, listened, wrap */

let pending = 0;
/** @type {(() => void) | undefined} */
let onDrained;
/** The types of the events that the page listens for. @type {Set<string>} */
const listened = new Set();
const postTask = scheduler.postTask.bind(scheduler), then = Promise.prototype.then;

/**
 * Replaces those of an object's methods that exist.
 * @param {any} owner
 * @param {string} names separated by spaces
 * @param {(call: () => any, self: any, args: any[]) => any} around
 */
function wrap(owner, names, around) {
  for (const name of names.split(" ")) {
    if (!owner?.[name]) continue;
    owner[name] = new Proxy(owner[name], { apply: (method, self, args) => around(() => Reflect.apply(method, self, args), self, args) });
  }
}

/** Counts something until the function that it returns is first called. */
function begin() {
  let open = true;
  pending++;
  return () => {
    if (open && --pending === 0) onDrained?.();
    open = false;
  };
}

/** @param {() => Promise<unknown>} call */
function counted(call) {
  const promise = call(), end = begin();
  then.call(promise, end, end); // a library may replace the method
  return promise;
}

/**
 * @param {EventTarget} target
 * @param {string} types of the events that end the wait
 */
function countUntil(target, types) {
  const end = begin();
  for (const type of types.split(" ")) target.addEventListener(type, end);
  return target;
}

/** The bodies of responses, and their readers. Other streams may never end. */
const bodies = new WeakSet();
const bodyOf = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(Response.prototype, "body"));
wrap(bodyOf, "get", (call) => { const body = call(); if (body) bodies.add(body); return body; });
Object.defineProperty(Response.prototype, "body", bodyOf);
wrap(ReadableStream.prototype, "getReader pipeThrough", (call, self) => { const next = call(); if (bodies.has(self)) bodies.add(next); return next; });
wrap(ReadableStreamDefaultReader.prototype, "read", (call, self) => bodies.has(self) ? counted(call) : call());

wrap(window, "fetch", counted);
wrap(Response.prototype, "json text arrayBuffer blob bytes formData", counted);
wrap(Blob.prototype, "text arrayBuffer bytes", counted);
wrap(WebAssembly, "compile compileStreaming instantiate instantiateStreaming", counted);
wrap(window.SubtleCrypto?.prototype, "digest importKey generateKey sign verify encrypt decrypt", counted);
wrap(window.CacheStorage?.prototype, "open match", counted);
wrap(window.Cache?.prototype, "match put", counted);
wrap(IDBFactory.prototype, "open", (call) => countUntil(call(), "success error blocked"));
wrap(IDBDatabase.prototype, "transaction", (call) => countUntil(call(), "complete abort"));
wrap(XMLHttpRequest.prototype, "send", (call, self) => {
  call();
  if (self.readyState === XMLHttpRequest.OPENED) countUntil(self, "loadend");
});
wrap(XMLHttpRequest.prototype, "open", (call, self) => {
  if (self.readyState % XMLHttpRequest.DONE) self.abort(); // opening again would end it without an event
  return call();
});

/** How long a worker has to answer a message, in milliseconds. Nothing shows whether it is at work. */
const workerTime = 1000;
wrap(Worker.prototype, "postMessage", (call, self) => {
  call();
  const end = begin();
  for (const type of ["message", "error"]) self.addEventListener(type, end, { once: true });
  nativeTimeout(end, workerTime);
});

if (document.readyState !== "complete") {
  const end = begin();
  document.addEventListener("readystatechange", () => document.readyState === "complete" && end(), true);
}
wrap(EventTarget.prototype, "addEventListener", (call, _, [type]) => { listened.add(type); return call(); });

/** Waits until nothing is counted, and the page has run every task that it has. */
async function calm() {
  for (let rounds = 0; rounds < 2; rounds++) {
    if (pending > 0) {
      await new Promise((resolve) => { onDrained = () => resolve(undefined); });
      rounds = 0;
    }
    await postTask(() => {}, { priority: "background" });
    if (pending > 0) rounds = -1;
  }
}
