// The rating view: one photo or pair on the stage, and the next ones decoded behind it.
import { $, call, save, savesDone, showTrouble, tell, undo } from "./server.js";

// More photos ahead would ride out a slower disk, but were chosen with fewer ratings known.
const ahead = 2;

const inStudy = "study" in document.body.dataset;
const shortages = {
  embedding: inStudy ? "Getting the photos ready…" : "Waiting for more photos…",
  away: "Some photos cannot be read just now. Is their drive connected?",
  elsewhere: "The rest are open in another tab.",
  done: inStudy ? "That was the last one. Thank you! You can close this page." : "Nothing is left to rate. See the gallery.",
};

const cards = []; // the first is on the stage
const history = [];
let refilling = false;
let undoing = false;
let shortage = ""; // known only from an answer that came after every save
let steps = 0;
let onStage = null;

function show() {
  const card = cards[0]?.ready ? cards[0] : null;
  if (!card) $("#stage").replaceChildren((!cards[0] && shortages[shortage]) || "Loading…");
  else if (card !== onStage) {
    $("#stage").replaceChildren(...card.images);
    card.shownAt = performance.now();
  }
  onStage = card;
  $("#rate").classList.toggle("idle", !card);
  $("#undo").disabled = history.length === 0;
}

function preload({ item, other }) {
  const items = [...new Set([item, other])];
  const card = { item, other, images: items.map((number) => Object.assign(new Image(), { src: `photo/${number}/large`, alt: "A photo to judge" })) };
  const decoded = card.images.map((image, side) => image.decode().catch(() => Promise.reject(items[side])));
  Promise.all(decoded).then(() => {
    card.ready = true;
    show();
  }, async (missing) => {
    await tell("postpone", { item: missing });
    if (cards.includes(card)) cards.splice(cards.indexOf(card), 1);
    moved();
  });
  if (items.length > 1) card.images.forEach((image, side) => (image.onclick = () => answer($(`#rate [value=${["left", "right"][side]}]`))));
  return card;
}

export async function refill() {
  if (refilling || cards.length > ahead) return;
  refilling = true;
  const asked = steps;
  let again = false;
  try {
    const holding = cards.map(({ item, other }) => ({ item, other }));
    await savesDone(); // or a photo just rated could be dealt again
    const dealt = await call("next", { holding, count: ahead + 1 - holding.length });
    const fresh = dealt.cards.filter((card) => !cards.some((held) => held.item === card.item && held.other === card.other));
    cards.push(...fresh.map(preload));
    shortage = asked === steps ? dealt.shortage : "";
    again = fresh.length > 0 || asked !== steps;
    showTrouble("next", "");
  } catch (error) {
    shortage = "";
    showTrouble("next", error.message);
  }
  refilling = false;
  show();
  if (again) refill();
}

// moved follows any change to the cards, after which what is left must be asked anew.
function moved() {
  steps++;
  shortage = "";
  show();
  refill();
}

// take moves on at once, so that neither the disk nor the model is waited for.
function take(send) {
  if (!onStage || undoing) return null;
  const step = { card: cards.shift() };
  Object.assign(step, send(step.card));
  history.push(step);
  moved();
  return step;
}

function drop(step) {
  if (history.includes(step)) history.splice(history.indexOf(step), 1);
}

function putBack(step) {
  if (!history.includes(step)) return;
  drop(step);
  cards.unshift(step.card);
  moved();
}

async function answer(button) {
  const step = take(({ item, other, shownAt }) => save("answer", { item, other, value: button.value, milliseconds: Math.round(performance.now() - shownAt) }));
  if (!step) return;
  button.animate({ background: ["var(--accent)", "var(--card)"] }, 250);
  if (await step.failure) putBack(step);
}

for (const button of $("#rate .levels").children) button.onclick = () => answer(button);

$("#skip").onclick = () => take(({ item, other }) => void tell("skip", { item, other }));

// The photo comes back only once the file has lost its answer. Until then a key would judge the wrong one.
let undone = Promise.resolve();
$("#undo").onclick = () => {
  undoing = true;
  const mine = (undone = undone.then(async () => {
    const step = history.at(-1);
    const outcome = step?.number ? await undo(step.number) : { undone: true };
    if (outcome.undone) putBack(step);
    else if (!outcome.retry) drop(step);
    undoing = undone !== mine;
    show();
  }));
};

// forget drops a photo that has been rated in the gallery meanwhile.
export function forget(item) {
  for (const list of [cards, history]) {
    const kept = list.filter((entry) => (entry.card ?? entry).item !== item);
    list.splice(0, list.length, ...kept);
  }
  moved();
}
