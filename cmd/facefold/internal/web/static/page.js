// Ties the views together: which one shows, the keyboard, and the side panel.
import { refill } from "./rate.js";
import { $, call, settle, showTrouble } from "./server.js";

const gallery = $("#gallery") && (await import("./gallery.js")); // a study has none
const inGallery = () => Boolean(gallery) && location.hash === "#gallery";

function showView() {
  $("dialog[open]")?.close();
  $("#rate").hidden = inGallery();
  if (!gallery) return;
  $("#gallery").hidden = !inGallery();
  for (const link of $("nav").children) link.ariaCurrent = $(link.hash).hidden ? null : "page";
  if (inGallery()) gallery.restart();
}

// A key presses the visible control that lists it.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("select, input")) return void (event.key === "Escape" && event.target.blur());
  const digit = /^Digit(\d)$/.exec(event.code)?.[1]; // some layouts need Shift for digits
  const key = digit ?? event.key.toLowerCase();
  if (event.repeat && !(inGallery() && key.startsWith("arrow"))) return event.preventDefault(); // a held key must not rate many photos
  const scope = $("dialog[open]") ?? document;
  const control = [...scope.querySelectorAll("[data-keys]")].find(
    (candidate) => candidate.dataset.keys.split(" ").includes(key) && candidate.offsetParent,
  );
  control?.click();
  if (control || (scope === document && inGallery() && gallery.onKey(key))) event.preventDefault();
});

// The second half of a double click would land on something that has not been seen yet.
addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);

$("#restore").onclick = () => settle(true);
$("#dismiss").onclick = () => settle(false);

let panel = "";

async function poll() {
  try {
    const status = await call("status");
    if (status.panel !== panel) $("#panel").innerHTML = panel = status.panel; // escaped by the program's templates
    showTrouble("status", status.trouble);
    $("#lost").hidden = !status.lost;
    $("#lost p").textContent = status.lost;
    if (inGallery()) gallery.note(status);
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
