// "Is this Ann?": some of the faces that facefold proposes for a person, to confirm at once.
import { act } from "./actions.js";
import { unlessTooQuick } from "./answers.js";
import { $, count } from "./dom.js";
import { Tile } from "./tile.js";

/** @typedef {{name: string, confirmed: string[], proposed: string[]}} Person */

// They must all be in sight at once, since a face counts as confirmed unless it is unticked.
const most = 18;

/** @type {Person[]} */
let people = [];
let name = "";
/** @type {Tile[]} */
let tiles = [];
/** @type {Set<string>} The names that the person will come back to. */
const postponed = new Set();
let isSaving = false;

/** @type {(tile: Tile) => string} */
const keyOf = (tile) => tile.content?.key ?? "";

/**
 * showBatch keeps the present one, and its ticks, as far as its faces are still proposed for that person.
 * @param {Person[]} candidates
 */
export function showBatch(candidates) {
  people = candidates.filter((person) => person.proposed.length > 0 && !postponed.has(person.name));
  const proposed = new Set(people.find((person) => person.name === name)?.proposed);
  const still = tiles.filter((tile) => proposed.has(keyOf(tile)));
  if (still.length === 0 || still.length < tiles.length) {
    const person = people.find((other) => other.name === name) ?? people[0];
    name = person?.name ?? "";
    tiles = still.length > 0 ? still : (person?.proposed ?? []).slice(0, most).map(newTile);
    $("#batch .faces").replaceChildren(...tiles.map(({ element }) => element));
    $("#batch h2").textContent = `Is this ${name}?`;
  }
  $("#batch").hidden = tiles.length === 0;
  showCount();
}

/** @param {string} key */
function newTile(key) {
  const tile = new Tile({ onTick: showCount, ticksFirst: true }).show({ key });
  tile.tick.checked = true;
  return tile;
}

function showCount() {
  const ticked = tiles.filter(({ tick }) => tick.checked).length;
  $("#confirm span").textContent =
    ticked === tiles.length ? "Yes, all of them" : `Yes for ${ticked}, no for ${tiles.length - ticked}`;
}

/** @param {(tile: Tile) => boolean} isThem */
async function answer(isThem) {
  if (isSaving || tiles.length === 0) return;
  const { top, height } = $("#batch .faces").getBoundingClientRect();
  // Enter must not confirm faces that have been scrolled away. A person who presses the button has come past them.
  const isPressed = $("#batch").contains(document.activeElement) || $("#batch").matches(":hover");
  if (!isPressed && (top < 0 || top + height > innerHeight)) return $("#batch").scrollIntoView();
  const naming = { name, is: tiles.filter(isThem).map(keyOf), isNot: tiles.filter((tile) => !isThem(tile)).map(keyOf) };
  const label = `${count(naming.is.length, "face")} confirmed as ${name}`;
  isSaving = true;
  // Until the next batch shows, a second press must not answer for this one again.
  if (!(await act("name", { naming }, label))) tiles = [];
  isSaving = false;
}

/** @param {string} wanted */
export function askAbout(wanted) {
  postponed.delete(wanted);
  name = wanted;
  tiles = [];
}

$("#confirm").onclick = unlessTooQuick(() => answer(({ tick }) => tick.checked));
$("#deny").onclick = unlessTooQuick(() => answer(() => false));
$("#later").onclick = () => {
  postponed.add(name);
  showBatch(people);
};
