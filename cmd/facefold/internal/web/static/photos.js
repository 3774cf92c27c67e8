// The view of all the photos, or of those that the address asks for.
import { act } from "./actions.js";
import { addressOf, amend, here, queryOf } from "./address.js";
import { showTrouble } from "./alerts.js";
import { call, failureOf, latestOnly } from "./client.js";
import { $, count, say, sentence } from "./dom.js";
import { loadFacets, showFilters, showOrder } from "./filters.js";
import { Grid } from "./grid.js";
import { tick, ticked } from "./ticks.js";
import { Tile } from "./tile.js";

/** @typedef {import("./types.js").Photo} Photo */
/** @typedef {import("./types.js").Status} Status */

const pageSize = 100;

/** @type {Status} */
let status;
/** @type {import("./types.js").Listing | null} */
let listing = null;
// listed is the query of the listing, and asked that of the latest request for one. Both are JSON.
let listed = "";
let asked = "";
let isListing = false;
/** @type {Map<number, Photo[] | null>} The pages near the window, or null while one is on its way. */
let pages = new Map();
let lastTicked = 0;
// placeAtTop is kept for the next visit, since a hidden element forgets its scrolling.
let placeAtTop = 0;

const grid = new Grid($("#grid"), newTile, fill);
const askForListing = latestOnly();

/** @type {(tile: Tile) => number} */
const placeOf = (tile) => Number(tile.element.dataset.place);

function newTile() {
  /** @type {(isTicked: boolean, event: MouseEvent) => void} */
  const onTick = (isTicked, event) => {
    const place = placeOf(tile);
    const from = event.shiftKey ? lastTicked : place;
    lastTicked = place;
    if (tile.content) tick([tile.content.key], isTicked);
    if (from !== place) tickRange(Math.min(from, place), Math.abs(place - from) + 1, isTicked);
  };
  const tile = new Tile({ onTick: status.hasProject ? onTick : undefined });
  tile.opener.addEventListener("click", () => grid.reveal(placeOf(tile)));
  return tile;
}

/** @type {(from: number, count: number, isTicked: boolean) => Promise<void>} */
async function tickRange(from, count, isTicked) {
  tick(await call("keys", { listing: listing?.number, from, count }).catch(() => []), isTicked);
}

// fill gives each tile its photo, fetches the pages that are missing, and forgets those that no tile is on.
function fill() {
  const needed = new Set();
  for (const [place, tile] of grid.tiles) {
    const page = Math.floor(place / pageSize);
    needed.add(page);
    if (!pages.has(page)) load(page);
    const photo = pages.get(page)?.[place % pageSize];
    if (photo && photo !== tile.content) tile.show(photo);
    tile.tick.checked = ticked.has(tile.content?.key ?? "");
  }
  for (const page of pages.keys()) {
    if (!needed.has(page)) pages.delete(page);
  }
  placeAtTop = grid.firstRow() * grid.columns;
}

/** @param {number} page */
async function load(page) {
  const mine = pages;
  mine.set(page, null);
  try {
    mine.set(page, await call("photos", { listing: listing?.number, from: page * pageSize, count: pageSize }));
    showTrouble("photos", "");
    if (mine === pages) fill();
  } catch (error) {
    const { cause, message } = failureOf(error);
    if (cause !== "outdated") showTrouble("photos", message);
    if (mine === pages) asked = ""; // so that the next status lists them again
  }
}

// reload fetches what is known of the photos now. They stay where they are.
function reload() {
  pages = new Map();
  if (listing) fill();
}

/** @type {(numbers: number[]) => number} */
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? 0;

/**
 * list asks for the photos anew. If the view is the same one, the reader stays among the photos that were in sight.
 * @param {boolean} keepsOrder Newer scores then move none of them.
 */
async function list(keepsOrder) {
  const query = queryOf(here().params);
  asked = JSON.stringify(query);
  const isSameView = asked === listed;
  const anchors = [...grid.tiles].filter(([, tile]) => isSameView && tile.content);
  const keys = anchors.map(([, tile]) => tile.content?.key);
  const opened = here().params.get("photo");
  // A listing without a command is the one by name, from before the photos were read.
  const earlier = keepsOrder && isSameView && listing?.command ? listing : null;
  isListing = true;
  $("#grid").ariaBusy = "true";
  let problem = "";
  try {
    listing = await askForListing("list", { query, keys: opened ? [...keys, opened] : keys, listing: earlier?.number });
    if (listing && earlier) Object.assign(listing, { sort: earlier.sort, scores: earlier.scores });
  } catch (error) {
    const { cause, message } = failureOf(error);
    if (cause === "silence") asked = "";
    listing = null;
    problem = sentence(message);
  }
  isListing = false;
  $("#grid").ariaBusy = "false";
  listed = JSON.stringify(query);
  const places = listing?.places ?? [];
  const moves = anchors.flatMap(([place], i) => (places[i] >= 0 ? [places[i] - place] : []));
  const rows = placeAtTop === 0 ? 0 : Math.round(median(moves) / grid.columns);
  if (!isSameView) {
    grid.layOut(0, 0);
    placeAtTop = 0;
  }
  pages = new Map();
  const isAtStart = isUntouched();
  grid.rearrange(new Map(anchors.map(([, tile], i) => [tile, places[i]])));
  if (isAtStart) grid.current = 0;
  grid.layOut(listing?.total ?? 0, Math.max(0, placeAtTop + rows * grid.columns));
  if (opened && places[keys.length] >= 0) grid.reveal(places[keys.length]);
  showListing(query, problem);
}

/**
 * @param {import("./types.js").Query} query
 * @param {string} problem
 */
function showListing(query, problem) {
  const nothing = query.search ? `No photo clearly fits “${query.search}”.` : "No photo is in this view.";
  say($("#nothing"), problem || (listing?.total === 0 ? nothing : ""));
  $("#total").textContent = listing ? count(listing.total, "photo") : "";
  $("#command").textContent = listing?.command || "There is no command for this view yet.";
  showOrder(listing?.sort ?? query.sort ?? "");
  const { params } = here();
  params.delete("photo");
  $("#export-view").setAttribute("href", addressOf("export", params));
  showCaption();
}

function showCaption() {
  const { sort = "", where } = queryOf(here().params);
  const isOutdated = Boolean(listing) && listing?.scores !== status.versions.scores;
  $("#refresh").hidden =
    !isOutdated || (sort.endsWith("taken") && !where.some((condition) => condition.startsWith("score")));
  $("#fitting").hidden = !status.isFitting;
  const rejected = listing?.rejected ? `${count(listing.rejected, "rejected photo")} left out.` : "";
  const unscored = listing?.unscored ? `Order by date to see ${count(listing.unscored, "photo")} with no score.` : "";
  $("#start-rating").hidden = status.versions.scores !== "" || status.given > 0;
  const odds = status.question.hasPairs && listing?.scores ? "A difference of 1 in score means odds of 2.7 to 1." : "";
  say($("#caption"), [rejected, unscored, status.accuracy, odds].filter(Boolean).join(" "));
  $("#caption").title = $("#caption").textContent;
}

// The order changes by itself only until the reader has begun to go through the photos.
const isUntouched = () => placeAtTop === 0 && ticked.size === 0 && !grid.hasFocus() && !here().params.has("photo");

/** @type {import("./types.js").View} */
export const photos = {
  update(now, changed) {
    status = now;
    const query = queryOf(here().params);
    const isNewView = JSON.stringify(query) !== asked;
    if (changed.has("shown")) grid.layOut(grid.total, placeAtTop);
    if (isNewView || changed.has("edition")) showFilters(now.question);
    if (isNewView && asked !== "") tick([...ticked], false);
    if (["photos", "decisions", "scores"].some((version) => changed.has(version))) loadFacets();

    const hasNewScores = !isListing && listing !== null && listing.scores !== now.versions.scores;
    const hasWaited = listing === null && changed.has("scores");
    if (isNewView || hasWaited || changed.has("photos") || changed.has("decisions")) list(!isUntouched());
    else if (hasNewScores && isUntouched() && changed.has("scores")) list(false);
    else if (changed.has("scores") || changed.has("answers")) reload();
    showCaption();
    if (changed.has("address") && !isNewView && !changed.has("shown") && !here().params.has("photo")) grid.focus();
  },

  onKey(key, event) {
    if (grid.move(key)) return true;
    const tile = grid.inFocus();
    if (!tile?.content) return false;
    if (key === " " && event.target === tile.opener && status.hasProject) {
      tile.tick.click();
      return true;
    }
    const option = status.question.options.find(({ keys }) => keys.includes(key));
    if (!option || status.question.hasPairs) return false;
    correct(tile.content.key, option.value);
    return true;
  },

  async step(by) {
    const place = grid.current + by;
    if (!listing || place < 0 || place >= listing.total) return;
    grid.reveal(place);
    const known = pages.get(Math.floor(place / pageSize))?.[place % pageSize]?.key;
    const [key] = known
      ? [known]
      : await call("keys", { listing: listing.number, from: place, count: 1 }).catch(() => []);
    if (key && grid.current === place && here().params.has("photo")) amend({ photo: key }, { replace: true });
  },
};

/**
 * correct replaces all of the rater's answers about a photo. An empty value removes them.
 * @param {import("./types.js").Key} key
 * @param {string} value
 */
export function correct(key, value) {
  dispatchEvent(new Event("facefold-corrected"));
  return act("correct", { key, value }, value ? `Saved ${value}` : "Rating removed");
}

$("#grid").addEventListener("facefold-ticked", () => {
  if ($("#ticked").contains(document.activeElement) && ticked.size === 0) grid.focus();
  fill();
});
$("#tick-all").onclick = () => tickRange(0, grid.total, true);
$("#refresh").onclick = () => list(false);
$("#show-command").onclick = () => {
  $("#command").hidden = !$("#command").hidden;
  $("#show-command").ariaExpanded = String(!$("#command").hidden);
};
