// The photos that are ticked, and the bar that puts them into albums or rejects them.
import { act } from "./actions.js";
import { $, count, find } from "./dom.js";
import { conditionOn } from "./filters.js";

/** @type {Set<import("./types.js").Key>} */
export const ticked = new Set();

const album = find(HTMLInputElement, "#album");

/**
 * tick also tells the grid.
 * @param {Iterable<import("./types.js").Key>} keys
 * @param {boolean} isTicked
 */
export function tick(keys, isTicked) {
  for (const key of keys) {
    if (isTicked) ticked.add(key);
    else ticked.delete(key);
  }
  const showsRejects = conditionOn("pick=") === "reject";
  $("#ticked").hidden = ticked.size === 0;
  $("#ticked b").textContent = count(ticked.size, "photo");
  $("#take-out").hidden = !conditionOn("album=");
  $("#reject").hidden = showsRejects;
  $("#unpick").hidden = !showsRejects;
  $("#grid").classList.toggle("ticking", ticked.size > 0);
  $("#grid").dispatchEvent(new Event("facefold-ticked"));
}

/**
 * decide keeps the ticks if it fails.
 * @param {string} name
 * @param {(keys: string[]) => object} bodyOf
 * @param {(photos: string) => string} labelOf
 */
async function decide(name, bodyOf, labelOf) {
  const keys = [...ticked];
  if (await act(name, bodyOf(keys), labelOf(count(keys.length, "photo")))) return;
  tick(keys, false);
}

$("#ticked").onsubmit = (event) => {
  event.preventDefault();
  const name = album.value;
  decide(
    "album",
    (add) => ({ album: { album: name, add } }),
    (photos) => `Added ${photos} to ${name}`,
  );
};
$("#take-out").onclick = () => {
  const name = conditionOn("album=");
  decide(
    "album",
    (remove) => ({ album: { album: name, remove } }),
    (photos) => `Took ${photos} out of ${name}`,
  );
};
$("#reject").onclick = () =>
  decide(
    "pick",
    (reject) => ({ picks: { reject } }),
    (photos) => `Rejected ${photos}`,
  );
$("#unpick").onclick = () =>
  decide(
    "pick",
    (keep) => ({ picks: { keep } }),
    (photos) => `Brought back ${photos}`,
  );
$("#untick").onclick = () => tick([...ticked], false);
