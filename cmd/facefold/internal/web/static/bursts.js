// The view of bursts and copies: one set side by side, to say which of its photos to keep.
import { act, remark } from "./actions.js";
import { amend, here } from "./address.js";
import { call, failureOf, latestOnly, pictureOf } from "./client.js";
import { $, $$, count, find, make, say, sentence, spellNumber } from "./dom.js";
import { Tile } from "./tile.js";

/** @typedef {{key: string, name: string, kind: string, why: string, isProposed: boolean, pick: string}} Frame */
/** @typedef {{isReady: boolean, total: number, open: number, nextOpen: number, place: number, frames: Frame[] | null}} Burst */

const askForSet = latestOnly();

/** @type {Burst | null} */
let burst = null;
/** @type {Frame[]} */
let frames = [];
/** @type {Tile[]} */
let tiles = [];
// isMoving is set from a decision or an arrow until the next set shows, since a key would judge the wrong one.
let isMoving = false;
// isTouched is set once the person has changed a tick of this set.
let isTouched = false;
let shownAt = 0;

/**
 * load shows the set at a place. Without one it shows that of the address, or else the first that is open.
 * @param {number} [place]
 */
async function load(place) {
  const around = (place === undefined && here().params.get("set")) || undefined;
  let problem = "";
  try {
    /** @type {Burst} */
    const loaded = await askForSet("burst", { around, from: place ?? burst?.place ?? -1 });
    if (!loaded.isReady && burst?.frames) return; // the sets are being found again, after a change to the folder
    burst = loaded;
  } catch (error) {
    burst = null;
    problem = sentence(failureOf(error).message);
  } finally {
    isMoving = false;
  }
  let absence = "Looking for bursts and copies. They show here once every photo is embedded and compared.";
  if (burst?.isReady) absence = "These photos have no bursts and no copies.";
  say($("#bursts .empty"), burst?.frames ? "" : problem || absence);
  $("#bursts [data-reopens]").hidden = !problem;
  $("#set").hidden = !burst?.frames;
  if (burst?.frames) show(burst, burst.frames);
}

/**
 * @param {Burst} set
 * @param {Frame[]} loaded
 */
function show({ place, total, open }, loaded) {
  const noun = loaded.some(({ kind }) => kind === "burst") ? "A burst of" : "Copies:";
  $("#set h2").textContent = `${noun} ${count(loaded.length, "photo")}`;
  const progress = open === 0 ? "All are decided." : `${spellNumber(open)} to decide.`;
  $("#sets-open").textContent = `Set ${spellNumber(place + 1)} of ${spellNumber(total)}. ${progress}`;
  find(HTMLButtonElement, "#set-before").disabled = place === 0;
  find(HTMLButtonElement, "#set-after").disabled = place === total - 1;
  $("#reopen-set").hidden = !loaded.some(({ pick }) => pick);
  // A new proposal for the same set must not overwrite ticks that the person is setting.
  /** @type {(all: Frame[]) => string} */
  const standing = (all) => String(all.map(({ key, pick, isProposed }) => key + pick + (isTouched || isProposed)));
  if (standing(loaded) !== standing(frames)) showFrames(loaded);
  if (!$("#bursts").hidden) amend({ set: loaded[0].key }, { replace: true });
}

/** @param {Frame[]} loaded */
function showFrames(loaded) {
  if ($("#frames").contains(document.activeElement)) $("#bursts").focus();
  for (const tile of tiles) tile.remove();
  frames = loaded;
  isTouched = false;
  shownAt = performance.now();
  const onTick = () => {
    isTouched = true;
    showChoice();
  };
  tiles = frames.map(({ key, name, pick, isProposed }, at) => {
    const tile = new Tile({ onTick, ticksFirst: true, size: "large" });
    tile.image.loading = "lazy";
    tile.show({ key, id: name });
    tile.tick.checked = pick ? pick === "keep" : isProposed;
    tile.tick.ariaLabel = `Keep ${name}`;
    if (at < 10) tile.tick.dataset.keys = String((at + 1) % 10);
    return tile;
  });
  $("#frames").replaceChildren(...frames.map((frame, at) => frameOf(frame, tiles[at])));
  showChoice();
  showFaces(frames);
}

/**
 * @param {Frame} frame
 * @param {Tile} tile
 */
function frameOf({ name, why, isProposed, pick }, tile) {
  const heading = make(
    "p",
    { className: "tools" },
    make("b", { className: "verdict" }),
    make("span", { className: "quiet name" }, name),
  );
  if (tile.tick.dataset.keys) heading.prepend(make("kbd", {}, tile.tick.dataset.keys));
  let origin = isProposed ? "Proposed. " : "";
  if (pick) origin = pick === "keep" ? "You kept it. " : "You rejected it. ";
  const reason = make("p", { className: "quiet why" }, origin + sentence(why));
  return make("div", { className: "frame" }, tile.element, heading, make("div", { className: "close-ups" }), reason);
}

/**
 * showFaces asks for one photo's at a time, so that a large set does not hold up the next decision.
 * @param {Frame[]} mine
 */
async function showFaces(mine) {
  const strips = $$("#frames .close-ups");
  for (const [at, { key }] of mine.entries()) {
    /** @type {string[] | null} */
    const faces = await call("close-ups", { key }).catch(() => null); // the set serves without them
    if (mine !== frames) return;
    strips[at].replaceChildren(
      ...(faces ?? []).map((face) => make("img", { src: pictureOf(face, "small"), alt: "A face in this photo" })),
    );
  }
}

function showChoice() {
  for (const [at, frame] of $$("#frames .frame").entries()) {
    frame.classList.toggle("kept", tiles[at].tick.checked);
    $(".verdict", frame).textContent = tiles[at].tick.checked ? "Keep" : "Reject";
  }
  const kept = tiles.filter(({ tick }) => tick.checked).length;
  $("#accept span").textContent = `Keep ${kept}, reject ${tiles.length - kept}`;
}

/** @param {(at: number) => boolean} isKept */
async function decide(isKept) {
  if (!burst) return;
  const leastLook = 300;
  if (isMoving || performance.now() - shownAt < leastLook) return remark("That came too soon to be about this set");
  const keys = frames.map(({ key }) => key);
  const picks = { keep: keys.filter((_, at) => isKept(at)), reject: keys.filter((_, at) => !isKept(at)) };
  const next = burst.nextOpen;
  const onUndone = () => !$("#bursts").hidden && amend({ set: keys[0] }, { replace: true });
  isMoving = true;
  const failure = await act("pick", { picks }, `Kept ${picks.keep.length} of ${keys.length}`, { onUndone });
  load(failure || next < 0 ? undefined : next);
}

/** @param {number} by */
function move(by) {
  if (!burst || isMoving) return;
  isMoving = true;
  load(burst.place + by);
}

/** @type {import("./types.js").View} */
export const bursts = {
  update(_status, changed) {
    const asked = here().params.get("set");
    const isElsewhere = changed.has("address") && asked !== frames[0]?.key;
    const hasNews = ["photos", "decisions", "jobs"].some((version) => changed.has(version));
    if (!isMoving && (isElsewhere || hasNews)) load();
  },

  step(by) {
    const next = frames[frames.findIndex(({ key }) => key === here().params.get("photo")) + by];
    if (next) amend({ photo: next.key }, { replace: true });
  },
};

$("#accept").onclick = () => decide((at) => tiles[at].tick.checked);
$("#keep-all").onclick = () => decide(() => true);
$("#reopen-set").onclick = () => act("pick", { picks: { clear: frames.map(({ key }) => key) } }, "Forgot the picks");
$("#set-before").onclick = () => move(-1);
$("#set-after").onclick = () => move(1);
