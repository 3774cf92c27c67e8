// Ties the views together: which one shows, the keyboard, and the side panel.
import * as gallery from "./gallery.js";
import { refill } from "./rate.js";
import { $, call, showTrouble } from "./server.js";

const inGallery = () => location.hash === "#gallery";

function showView() {
  $("#gallery").hidden = !inGallery();
  $("#rate").hidden = inGallery();
  for (const link of $("nav").children) link.ariaCurrent = $(link.hash).hidden ? null : "page";
  if (inGallery()) gallery.restart();
}

// A key presses the visible control that lists it.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const digit = /^Digit(\d)$/.exec(event.code)?.[1]; // some layouts need Shift for digits
  const key = digit ?? event.key.toLowerCase();
  if (event.repeat && !(inGallery() && key.startsWith("arrow"))) return; // a held key must not rate many photos
  const scope = $("dialog[open]") ?? document;
  const control = [...scope.querySelectorAll("[data-keys]")].find(
    (candidate) => candidate.dataset.keys.split(" ").includes(key) && candidate.offsetParent,
  );
  control?.click();
  if (control || (scope === document && inGallery() && gallery.onKey(key))) event.preventDefault();
});

let panel = "";

async function poll() {
  try {
    const status = await call("status");
    if (status.panel !== panel) $("#panel").innerHTML = panel = status.panel; // escaped by the program's templates
    showTrouble("status", status.trouble);
    if (inGallery()) gallery.noteVersion(status.version);
    refill();
  } catch (error) {
    showTrouble("status", error.message);
  }
  setTimeout(poll, 500);
}

addEventListener("hashchange", showView);
showView();
refill();
poll();
