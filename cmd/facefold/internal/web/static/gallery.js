// The gallery: all photos by score, a page at a time, where ratings can be corrected.
import { forget } from "./rate.js";
import { $, call, save, showTrouble, undo } from "./server.js";

const tiles = $("#tiles");
const closeup = $("#closeup");
const options = [...closeup.querySelectorAll(".levels button")]; // none for pairs
const entries = new WeakMap(); // of each tile
const corrections = [];
let listing = null; // the ranking being scrolled through
let opened = null; // the tile in the close-up
let like = null; // the entry that the tiles are sorted by their likeness to

export function restart() {
  listing = { version: null, total: Infinity, loading: false };
  tiles.replaceChildren();
  $("#refresh").hidden = true;
  $("#unlike").hidden = !like;
  $("#unlike span").textContent = like?.id;
  loadMore();
}

// note offers the newer scores, or says that they are on their way. The tiles never move by themselves.
export function note({ version, fitting }) {
  $("#fitting").hidden = !fitting;
  if (!listing || listing.loading || version === listing.version) return;
  if (tiles.childElementCount === 0) restart();
  else $("#refresh").hidden = false;
}

async function loadMore() {
  const mine = listing;
  if (!mine || mine.loading || tiles.childElementCount >= mine.total) return;
  mine.loading = true;
  try {
    const page = await call("gallery", { order: $("#order").value, filter: $("#filter").value, like: like?.item, from: tiles.childElementCount });
    if (mine !== listing) return;
    Object.assign(mine, { version: page.version, total: page.total });
    $("#caption").textContent = page.caption;
    $("#download").hidden = !page.scored;
    tiles.append(...page.entries.map(newTile));
    showTrouble("gallery", "");
    nearEnd.disconnect(); // observing anew asks whether the end is still in sight
    nearEnd.observe($("#more"));
  } catch (error) {
    showTrouble("gallery", error.message);
  } finally {
    mine.loading = false;
  }
}

const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && loadMore(), { rootMargin: "1200px" });

function newTile(entry) {
  const tile = $("#tile").content.firstElementChild.cloneNode(true);
  $("img", tile).src = `photo/${entry.item}/small`;
  $(".name", tile).textContent = entry.id;
  tile.onclick = () => open(tile);
  entries.set(tile, entry);
  showEstimate(tile, entry);
  showRating(tile);
  return tile;
}

function showEstimate(within, entry) {
  for (const part of ["score", "range", "note"]) $(`.${part}`, within).textContent = entry[part];
}

function showRating(tile) {
  const { rating } = entries.get(tile);
  $(".given", tile).textContent = rating && `Rated ${rating}`;
  if (tile !== opened) return;
  for (const button of options) button.ariaPressed = button.value === rating;
  $("#clear").disabled = !rating;
}

function open(tile) {
  const entry = entries.get(tile);
  opened = tile;
  $("h2", closeup).textContent = entry.id;
  $(".stage", closeup).replaceChildren(Object.assign(new Image(), { src: `photo/${entry.item}/large`, alt: entry.id }));
  showEstimate(closeup, entry);
  showRating(tile);
  closeup.showModal();
  showWhy(tile).catch(() => {}); // the close-up serves without it
}

// showWhy adds what set the score, the words that go with it, and the rated photos that moved it most.
async function showWhy(tile) {
  const [words, strip] = $("#why").children;
  words.textContent = "";
  strip.replaceChildren();
  const { reasons, raising, lowering, influences } = await call("why", { item: entries.get(tile).item });
  if (tile !== opened) return;
  words.textContent = [
    reasons?.join(" "),
    raising?.length && `Like the higher ones it looks ${raising.join(", ")}.`,
    lowering?.length && `Like the lower ones it looks ${lowering.join(", ")}.`,
    influences?.length && "Of the other photos, these moved it most:",
  ].filter(Boolean).join(" ");
  strip.replaceChildren(...(influences ?? []).map(({ item, id, score, rating }) => {
    const figure = Object.assign(document.createElement("figure"), { title: id });
    figure.append(Object.assign(new Image(), { src: `photo/${item}/small`, alt: id }), rating ? `${score}\nrated ${rating}` : score);
    return figure;
  }));
}

// reread shows what the file now has for an item.
async function reread(item) {
  const { rating } = await call("rating", { item });
  for (const tile of [...tiles.children].filter((tile) => entries.get(tile).item === item)) {
    entries.get(tile).rating = rating;
    showRating(tile);
  }
  $("#gallery-undo").disabled = corrections.length === 0;
}

async function correct(tile, value) {
  const { item } = entries.get(tile);
  closeup.close();
  const { number, failure } = save("correct", { item, value });
  $("#fitting").hidden = false;
  if (await failure) return;
  corrections.push({ number, item });
  forget(item);
  reread(item);
}

$("#gallery-undo").onclick = async () => {
  const last = corrections.pop();
  if (!last) return;
  if ((await undo(last.number)).retry) corrections.push(last);
  reread(last.item).catch(() => {}); // the undo has shown the trouble
};

function sortLike(entry) {
  like = entry;
  closeup.close();
  restart();
  scrollTo(0, 0);
}

for (const button of options) button.onclick = () => correct(opened, button.value);
$("#clear").onclick = () => correct(opened, "");
$("#close").onclick = () => closeup.close();
closeup.onclick = (event) => event.target === closeup && closeup.close(); // on the backdrop
$("#like").onclick = () => sortLike(entries.get(opened));
$("#unlike").onclick = () => sortLike(null);
$("#refresh").onclick = $("#filter").oninput = restart;
$("#order").onchange = () => {
  $("#order").blur(); // or it would take the arrow keys
  sortLike(null);
};

// onKey moves among the tiles with the arrows, and rates the one in focus. It tells whether it used the key.
export function onKey(key) {
  const at = [...tiles.children].indexOf(document.activeElement);
  const columns = getComputedStyle(tiles).gridTemplateColumns.split(" ").length;
  const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
  const option = options.find((button) => button.dataset.keys === key);
  if (step) tiles.children[at < 0 ? 0 : at + step]?.focus();
  else if (option && at >= 0) correct(tiles.children[at], option.value);
  else return false;
  return true;
}
