// The gallery: all photos by score, a page at a time, where ratings can be corrected.
import { forget } from "./rate.js";
import { $, call, save, showTrouble } from "./server.js";

const tiles = $("#tiles");
const closeup = $("#closeup");
const entries = new WeakMap(); // of each tile
let listing = null; // the ranking being scrolled through
let opened = null; // the tile in the close-up

export function restart() {
  listing = { version: null, total: Infinity, loading: false };
  tiles.replaceChildren();
  $("#refresh").hidden = true;
  loadMore();
}

// noteVersion offers the newer scores. The tiles never move by themselves.
export function noteVersion(version) {
  if (!listing || listing.loading || version === listing.version) return;
  if (tiles.childElementCount === 0) restart();
  else $("#refresh").hidden = false;
}

async function loadMore() {
  const mine = listing;
  if (!mine || mine.loading || tiles.childElementCount >= mine.total) return;
  mine.loading = true;
  try {
    const page = await call("gallery", { order: $("#order").value, from: tiles.childElementCount });
    if (mine !== listing) return;
    Object.assign(mine, { version: page.version, total: page.total });
    $("#caption").textContent = page.caption;
    $("#download").hidden = page.total === 0;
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
  $(".score", tile).textContent = entry.score;
  $(".range", tile).textContent = entry.range;
  $(".name", tile).textContent = entry.id;
  tile.title = [entry.id, entry.note].filter(Boolean).join("\n");
  tile.onclick = () => open(tile);
  entries.set(tile, entry);
  showRating(tile);
  return tile;
}

function showRating(tile) {
  const { rating } = entries.get(tile);
  $(".given", tile).textContent = rating && `Rated ${rating}`;
  if (tile !== opened) return;
  for (const button of $(".levels", closeup).children) button.ariaPressed = button.value === rating;
  $("#clear").disabled = !rating;
}

function open(tile) {
  const { item, id } = entries.get(tile);
  opened = tile;
  $("h2", closeup).textContent = id;
  $(".stage", closeup).replaceChildren(Object.assign(new Image(), { src: `photo/${item}/large`, alt: id }));
  showRating(tile);
  closeup.showModal();
}

async function correct(tile, rating) {
  const entry = entries.get(tile);
  closeup.close();
  if (!(await save({ item: entry.item, turn: 0 }, rating ? Number(rating) : null))) return;
  entry.rating = rating;
  showRating(tile);
  forget(entry.item);
}

for (const button of $(".levels", closeup).children) button.onclick = () => correct(opened, button.value);
$("#clear").onclick = () => correct(opened, "");
$("#close").onclick = () => closeup.close();
$("#order").onchange = $("#refresh").onclick = restart;

// onKey moves among the tiles with the arrows, and rates the one in focus. It tells whether it used the key.
export function onKey(key) {
  const at = [...tiles.children].indexOf(document.activeElement);
  const columns = getComputedStyle(tiles).gridTemplateColumns.split(" ").length;
  const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
  const level = [...$(".levels", closeup).children].find((button) => button.dataset.keys === key);
  if (step) tiles.children[at < 0 ? 0 : at + step]?.focus();
  else if (level && at >= 0) correct(tiles.children[at], level.value);
  else return false;
  return true;
}
