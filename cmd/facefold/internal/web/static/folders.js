// A chooser of this machine's folders, since a browser gives a page no paths.
import { failureOf, latestOnly } from "./client.js";
import { count, make, say, sentence } from "./dom.js";

/** @typedef {{path: string, parent: string, folders: {name: string, path: string}[], photos: number}} FolderListing */

/**
 * makeChooser fills a box, and returns the function that makes it show a folder. "" is the user's home.
 * @param {HTMLElement} box
 * @param {string} verb
 * @param {(path: string) => unknown} choose A failure of it is shown.
 */
export function makeChooser(box, verb, choose) {
  const path = make("input", { className: "field", ariaLabel: "The folder's path", required: true, spellcheck: false });
  const button = make("button", { className: "button main" }, verb);
  const form = make("form", { className: "tools" }, path, button);
  const places = make("div", { className: "places" });
  const contents = make("p", { className: "quiet", role: "status" });
  const problem = make("p", { className: "note", role: "alert", hidden: true });
  box.replaceChildren(form, problem, places, contents);
  const askForFolders = latestOnly();

  /** @type {(label: string, to: string) => HTMLElement} */
  const placeOf = (label, to) => make("button", { onclick: () => enter(to) }, label);

  /** @param {string} to */
  async function enter(to) {
    try {
      /** @type {FolderListing} */
      const listing = await askForFolders("folders", { path: to });
      const hadFocus = places.contains(document.activeElement);
      path.value = listing.path;
      places.replaceChildren(...(listing.parent ? [placeOf("↑ Up", listing.parent)] : []));
      for (const folder of listing.folders) places.append(placeOf(folder.name, folder.path));
      places.scrollTop = 0;
      if (hadFocus) places.querySelector("button")?.focus();
      contents.textContent = `${count(listing.photos, "photo")} and ${count(listing.folders.length, "folder")} here.`;
      say(problem, "");
    } catch (error) {
      say(problem, sentence(failureOf(error).message));
    }
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await choose(path.value);
    } catch (error) {
      say(problem, sentence(failureOf(error).message));
    }
    button.disabled = false;
  };
  return enter;
}
