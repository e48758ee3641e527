// A pretend clock. Timers fire only when the page has nothing else to wait for, and
// then at once, so neither a slow machine nor a long delay loses anything.
/* exported fireTimers, restartClock, nativeTimeout */

/** How much pretend time a page gets, in milliseconds. */
const patience = 5000;
/** How often an interval fires, and how many frames an animation gets. */
const maxTicks = 3, maxFrames = 60;

/** @typedef {{due: number, run: () => void, every?: number, ticks?: number}} Timer */

/** @type {Map<number, Timer>} */
const timers = new Map();
const nativeTimeout = setTimeout.bind(window);
const realNow = performance.now.bind(performance), realDate = Date.now;
let skipped = 0, horizon = patience, framesLeft = maxFrames, lastTimer = 0;

/**
 * @param {unknown} handler
 * @param {unknown} delay
 * @param {unknown[]} args
 * @param {boolean} repeats
 */
function addTimer(handler, delay, args, repeats) {
  const wait = Math.max(Number(delay) || 0, 1);
  const run = () => typeof handler === "function" ? handler.apply(window, args) : (0, eval)(String(handler));
  timers.set(++lastTimer, { due: skipped + wait, run, every: repeats ? wait : undefined, ticks: 0 });
  return lastTimer;
}

/** @param {number} id */
const clearTimer = (id) => { timers.delete(Number(id)); };

Object.assign(window, {
  setTimeout: (/** @type {unknown} */ handler, delay = 0, /** @type {unknown[]} */ ...args) => addTimer(handler, delay, args, false),
  setInterval: (/** @type {unknown} */ handler, delay = 0, /** @type {unknown[]} */ ...args) => addTimer(handler, delay, args, true),
  requestIdleCallback: (/** @type {unknown} */ handler) => addTimer(handler, 1, [{ didTimeout: false, timeRemaining: () => 50 }], false),
  requestAnimationFrame(/** @type {FrameRequestCallback} */ handler) {
    const frame = 16, wait = framesLeft > 0 ? frame - skipped % frame : horizon - skipped + 1;
    return addTimer(() => handler(performance.now()), wait, [], false);
  },
  clearTimeout: clearTimer, clearInterval: clearTimer, cancelIdleCallback: clearTimer, cancelAnimationFrame: clearTimer,
  Date: new Proxy(Date, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [realDate() + skipped], subclass),
  }),
});
Date.now = () => realDate() + skipped;
performance.now = () => realNow() + skipped;

/** Fires the earliest timers, and returns how much time that skipped, or -1 if none is left to fire. */
function fireTimers() {
  let due = Infinity;
  for (const timer of timers.values()) due = Math.min(due, timer.due);
  if (due > horizon) return -1;
  const step = Math.max(due - skipped, 0);
  skipped += step;
  if (skipped % 16 === 0) framesLeft--;
  for (const [id, timer] of [...timers]) {
    if (timer.due > due || !timers.has(id)) continue;
    timer.ticks = (timer.ticks ?? 0) + 1;
    if (timer.every && timer.ticks < maxTicks) timer.due += timer.every;
    else timers.delete(id);
    try { timer.run(); } catch (error) { reportError(error); }
  }
  return step;
}

/** Gives the page its time afresh, as a new route needs. */
function restartClock() {
  horizon = skipped + patience;
  framesLeft = maxFrames;
}
