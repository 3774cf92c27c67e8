// Ties the views together: which one shows, and the status that tells each when to look again.
import { change } from "./actions.js";
import { go, here } from "./address.js";
import { showAlert, showTrouble } from "./alerts.js";
import { bursts } from "./bursts.js";
import { call, failureOf, setEdition } from "./client.js";
import { updateCloseUp } from "./closeup.js";
import { $, $$, count, find, make, say, showNotes } from "./dom.js";
import { exporting } from "./export.js";
import { listen } from "./keys.js";
import { people } from "./people.js";
import { photos } from "./photos.js";
import { rate } from "./rate.js";

/** @typedef {import("./types.js").Status} Status */

/** @type {Record<string, import("./types.js").View>} */
const views = { photos, rate, bursts, people, export: exporting };
const start = document.body.dataset.start ?? "";

/** @type {Status | null} */
let status = null;
/** @type {Record<string, string>} The versions that the view has been told of. */
let told = {};
let shown = "";
let saves = 0;
let ignoredFailure = "";

function showView() {
  const { view, params } = here();
  const isOffered = Object.hasOwn(views, view) && $(`nav [href^="#${view}"]`).checkVisibility();
  if (!isOffered) return go(`#${start}`, { replace: true });
  // The link to the photos leads back to the view of them that was left.
  params.delete("photo");
  if (view === "photos")
    $('nav [href^="#photos"]').setAttribute("href", `#photos${params.size > 0 ? `?${params}` : ""}`);
  if (view !== shown) {
    shown = view;
    told = {};
    for (const sheet of $$("dialog.sheet")) sheet instanceof HTMLDialogElement && sheet.close();
    for (const name of Object.keys(views)) {
      $(`#${name}`).hidden = name !== view;
      $(`nav [href^="#${name}"]`).ariaCurrent = name === view ? "page" : null;
    }
    $(`#${view}`).focus();
    poll();
  }
  update();
}

// update tells the view what has changed since it was last told.
function update() {
  if (!status || !shown) return;
  /** @type {Record<string, string>} */
  const now = { ...status.versions, address: location.hash, shown, saved: String(saves) };
  const changed = new Set(Object.keys(now).filter((name) => now[name] !== told[name]));
  told = now;
  updateCloseUp(status, changed, views[shown]);
  views[shown].update(status, changed);
}

/** @param {Status} now */
function showStatus({ activities, notes, trouble, failure, lost }) {
  const bars = activities.map(({ text, done, total }) => {
    const bar = make("progress", { ariaLabel: "Progress" });
    if (total > 0) Object.assign(bar, { max: total, value: done });
    return make("p", {}, bar, text);
  });
  $("#activities").replaceChildren(...bars);
  say($("#show-notes"), notes.length > 0 ? count(notes.length, "note") : "");
  showTrouble("status", trouble);
  showAlert("#failure", failure === ignoredFailure ? "" : failure);
  showAlert("#lost", lost);
}

let timer = 0;
let polls = 0;

// poll asks for the status now, and then again and again. An answer that a later question has overtaken is dropped.
async function poll() {
  const mine = ++polls;
  clearTimeout(timer);
  try {
    /** @type {Status} */
    const now = await call("status", { value: shown });
    if (mine !== polls) return;
    status = now;
    setEdition(now.versions.edition);
    document.body.classList.toggle("has-project", now.hasProject);
    showStatus(now);
    showView();
  } catch (error) {
    if (mine !== polls) return;
    const { cause, message } = failureOf(error);
    if (cause === "other-folder") location.replace("./");
    showTrouble("status", message);
  }
  if (mine === polls) timer = setTimeout(poll, 500);
}

addEventListener("hashchange", () => status && showView());
addEventListener("facefold-saved", () => {
  saves++;
  poll();
});
addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (target.closest("[data-closes]")) target.closest("dialog")?.close();
  if (target.closest("[data-reopens]")) change("reopen", {}, "Trying again");
});
listen(() => ({ section: $(`#${shown || start}`), view: views[shown || start] }));

$("#restore").onclick = () => change("settle", { isOn: true }, "Restored");
$("#dismiss").onclick = () => change("settle", { isOn: false }, "Left out");
$("#ignore").onclick = () => {
  ignoredFailure = status?.failure ?? "";
  showAlert("#failure", "");
};
$("#show-notes").onclick = () => {
  showNotes($("#notes .notes"), ...(status?.notes ?? []));
  find(HTMLDialogElement, "#notes").showModal();
};
poll();
