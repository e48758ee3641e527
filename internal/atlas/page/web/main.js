// Starts the page, and connects its controls.

import { App } from "map/app.js";
import { Atlas } from "map/atlas.js";
import { byID, notify } from "map/dom.js";
import { followGestures } from "map/gestures.js";
import { followKeys } from "map/keys.js";
import { mapFonts } from "map/labels.js";
import { Parts } from "map/parts.js";
import { offerSearch } from "map/search.js";
import { saveSnapshot } from "map/snapshot.js";

/** @param {App} app */
function connect(app) {
  const { site, scene, scene: { camera, canvas } } = app;
  const search = byID("search", HTMLInputElement);
  search.setAttribute("aria-label", `Find a ${site.noun}`);
  offerSearch(app.finder, search, byID("results", HTMLElement), (page) => app.goToPage(page));

  let beforeTap = app.choice;
  followGestures(canvas, camera, {
    hover: (x, y) => scene.hover(x, y),
    aim: (x, y) => {
      beforeTap = app.choice;
      return app.actionAt(x, y);
    },
    undo: () => app.choice !== beforeTap && app.choose(beforeTap),
  });
  followKeys(canvas, camera, {
    Enter: () => app.actionAt(camera.width / 2, camera.height / 2)(),
    Escape: () => app.choose({}),
    "/": () => search.focus(),
    n: () => app.worklist?.step(1),
    p: () => app.worklist?.step(-1),
  });

  const menu = byID("overlay", HTMLSelectElement);
  menu.append(...site.overlays.map(({ title, name }) => new Option(title, name)));
  menu.hidden = site.overlays.length === 0;
  menu.addEventListener("change", () => app.chooseOverlay(site.overlays.find(({ name }) => name === menu.value)));
  for (const [id, action] of Object.entries({
    "zoom-in": () => camera.glide(camera.zoomed(2)),
    "zoom-out": () => camera.glide(camera.zoomed(0.5)),
    "zoom-all": () => camera.fly(camera.whole()),
    list: () => app.choose({ listing: Boolean(app.choice.page ?? app.choice.region ?? !app.choice.listing) }),
    save: () => saveSnapshot(scene),
  })) {
    byID(id, HTMLButtonElement).addEventListener("click", action);
  }
  addEventListener("popstate", () => app.recall());
  addEventListener("unhandledrejection", (event) => notify(event.reason.message));
  byID("legend", HTMLDetailsElement).open = camera.width > 1400; // where it is unlikely to cover land
}

const status = byID("status", HTMLElement);
try {
  const relief = byID("relief", HTMLImageElement);
  const parts = new Parts(JSON.parse(byID("data", HTMLScriptElement).text));
  const [atlas] = await Promise.all([Atlas.open(parts), relief.decode(), ...mapFonts.map((font) => document.fonts.load(font))]);
  const app = new App(atlas, relief);
  connect(app);
  await app.recall();
  status.hidden = true;
} catch (error) {
  status.textContent = `The map cannot be shown. ${error instanceof Error ? error.message : error}`;
  throw error;
}
