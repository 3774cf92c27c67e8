// The view that takes results out: copies of photos, stars and names in sidecars, and files to save.
import { act } from "./actions.js";
import { addressOf, amend, conditionOf, go, here, queryOf } from "./address.js";
import { call, failureOf, fetchOrFail, latestOnly, pictureOf } from "./client.js";
import { $, $$, count, find, make, say, sentence, showNotes } from "./dom.js";
import { makeChooser } from "./folders.js";

/** @typedef {import("./types.js").Outcome} Outcome */

const source = find(HTMLSelectElement, "#source");
const take = find(HTMLSelectElement, "#take");
const howMany = find(HTMLInputElement, "#how-many input");
const destination = find(HTMLInputElement, "#destination");
const startCopy = find(HTMLButtonElement, "#start-copy");
const browser = find(HTMLDialogElement, "#browser");
const planDialog = find(HTMLDialogElement, "#plan");
const askForListing = latestOnly();
const askForFacets = latestOnly();

let hasClasses = false;

// viewInAddress returns the parts of the address that the view of photos has too.
function viewInAddress() {
  const { params } = here();
  for (const own of ["take", "top", "photo"]) params.delete(own);
  return params;
}

/** @returns {import("./types.js").Query} */
function query() {
  const { params } = here();
  const kind = params.get("take");
  // An order by score would leave out the photos that have none.
  if (!kind) return { ...queryOf(params), sort: "taken" };
  const top = Math.max(1, Math.floor(Number(params.get("top") ?? howMany.defaultValue)) || 1);
  return { ...queryOf(params), top, each: kind === "each" ? "person" : "", varied: kind === "varied" };
}

async function showSources() {
  /** @type {import("./types.js").Facets} */
  const facets = await askForFacets("facets").catch(() => ({}));
  const options = [new Option("all photos", "")];
  for (const { value } of facets.album ?? []) {
    options.push(
      new Option(`the album ${value}`, String(new URLSearchParams({ where: conditionOf("album=", value) }))),
    );
  }
  const view = String(viewInAddress());
  if (!options.some(({ value }) => value === view)) options.push(new Option("the view that you came from", view));
  source.replaceChildren(...options);
  source.value = view;
}

// preview leaves the button usable meanwhile: new scores start it at any moment, and a press then would be lost.
async function preview() {
  const asked = query();
  take.value = here().params.get("take") ?? "all";
  $("#how-many").hidden = !asked.top;
  if (asked.top && howMany !== document.activeElement) howMany.value = String(asked.top);
  $("#copy-total").textContent = "Choosing…";
  startCopy.disabled = false;
  try {
    /** @type {import("./types.js").Listing} */
    const { number, total, command } = await askForListing("list", { query: asked });
    /** @type {import("./types.js").Photo[]} */
    const first = await askForListing("photos", { listing: number, count: 12 });
    $("#copy .strip").replaceChildren(
      ...first.map(({ key, id }) => make("img", { src: pictureOf(key, "small"), alt: id })),
    );
    const sets = asked.each ? "person" : hasClasses && asked.top && "class";
    $("#copy-total").textContent = count(total, "photo") + (sets ? `, in a folder for each ${sets}.` : ".");
    say($("#copy .command"), command);
    startCopy.disabled = total === 0;
  } catch (error) {
    startCopy.disabled = true;
    $("#copy .strip").replaceChildren();
    $("#copy-total").textContent = sentence(failureOf(error).message);
    say($("#copy .command"), "");
  }
}

/**
 * during disables a button while its work lasts, and shows how that went.
 * @param {HTMLElement} button
 * @param {HTMLElement} box
 * @param {string} waiting
 * @param {() => Promise<string[]>} work
 */
async function during(button, box, waiting, work) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  box.classList.remove("failed");
  showNotes(box, waiting);
  try {
    showNotes(box, ...(await work()));
  } catch (error) {
    box.classList.add("failed");
    showNotes(box, sentence(failureOf(error).message));
  }
  button.ariaDisabled = "false";
}

/** @param {{add?: boolean, replace?: boolean}} earlier It says what becomes of the folder's earlier picks. */
function copy(earlier) {
  dropQuestion();
  const folder = destination.value;
  during(startCopy, $("#copied"), "Copying…", async () => {
    try {
      /** @type {Outcome} */
      const { text, notes } = await call("copy", {
        copying: { query: query(), folder, ...earlier },
      });
      return [text, ...notes];
    } catch (error) {
      if (failureOf(error).cause !== "earlier-picks") throw error;
      $("#earlier").hidden = destination.value !== folder;
      return [];
    }
  });
}

/** @param {HTMLElement} button */
function plan(button) {
  during(button, $("#written"), "Reading the sidecars…", async () => {
    /** @type {Outcome} */
    const { text, notes, plan } = await call(button.dataset.plans ?? "");
    if (!plan) return [text, ...notes];
    showNotes($(".notes", planDialog), text, ...notes);
    $("#write").onclick = () => {
      planDialog.close();
      /** @type {(summary: string) => void} */
      const onAnswer = (summary) => showNotes($("#written"), summary);
      act("write", { plan }, "Wrote the sidecars", {
        onAnswer,
        onUndone: () => onAnswer("The sidecars are as they were."),
      });
    };
    planDialog.showModal();
    return [];
  });
}

/** @param {HTMLElement} button */
function download(button) {
  during(button, $("#downloaded"), "Learning from the latest answers…", async () => {
    const response = await fetchOrFail(`download/${button.dataset.downloads}`);
    const name = response.headers.get("Content-Disposition")?.split("=")[1] ?? "";
    const href = URL.createObjectURL(await response.blob());
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return [`${name} is among your downloads.`];
  });
}

/** @type {import("./types.js").View} */
export const exporting = {
  update(status, changed) {
    hasClasses = status.question.hasClasses;
    if (changed.has("address")) {
      showNotes($("#copied"));
      dropQuestion();
    }
    if (changed.has("address") || changed.has("decisions")) showSources();
    if (["address", "photos", "decisions", "scores"].some((version) => changed.has(version))) preview();
  },
};

const enter = makeChooser($(".chooser", browser), "Choose", (path) => {
  destination.value = path;
  dropQuestion();
  browser.close();
});
// The question about earlier picks is about one folder and one choice of photos.
const dropQuestion = () => $("#earlier").toggleAttribute("hidden", true);
destination.oninput = dropQuestion;
$("#browse").onclick = () => {
  enter(destination.value);
  browser.showModal();
};
source.onchange = () => {
  const params = new URLSearchParams(source.value);
  for (const own of ["take", "top"]) {
    const value = here().params.get(own);
    if (value) params.set(own, value);
  }
  go(addressOf("export", params));
};
take.onchange = () => amend({ take: take.value === "all" ? "" : take.value });
howMany.oninput = () => howMany.validity.valid && amend({ top: howMany.value }, { replace: true });
$("#copy").onsubmit = (event) => {
  event.preventDefault();
  copy({});
};
$("#add").onclick = () => copy({ add: true });
$("#replace").onclick = () => copy({ replace: true });
for (const button of $$("[data-plans]")) button.onclick = () => plan(button);
for (const button of $$("[data-downloads]")) button.onclick = () => download(button);
