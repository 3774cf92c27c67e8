// The rating view: one photo on the stage, and the next ones decoded behind it.
import { $, call, save, savesDone, showTrouble, skip } from "./server.js";

// More photos ahead would ride out a slower disk, but were chosen with fewer ratings known.
const ahead = 2;

const cards = []; // the first is on the stage
const history = [];
let refilling = false;
let emptyText = "Loading…";

function show() {
  const card = cards[0];
  const shown = card ? (card.ready ? card.image : "Loading…") : emptyText;
  if ($("#stage").firstChild !== shown) $("#stage").replaceChildren(shown);
  $("#undo").disabled = history.length === 0;
}

function preload(card) {
  card.image = Object.assign(new Image(), { src: `photo/${card.item}/large`, alt: "The photo to rate" });
  card.image.decode().then(() => {
    card.ready = true;
    show();
  }, async () => {
    await skip(card); // it cannot be shown
    if (cards.includes(card)) cards.splice(cards.indexOf(card), 1);
    refill();
  });
  return card;
}

export async function refill() {
  if (refilling || cards.length > ahead) return;
  refilling = true;
  let fresh = [];
  try {
    const holding = cards.map((card) => card.item);
    await savesDone(); // or a photo just rated could be dealt again
    const answer = await call("next", { holding, count: ahead + 1 - holding.length });
    fresh = answer.cards.filter((card) => !cards.some((held) => held.item === card.item));
    emptyText = answer.waiting ? "Waiting for more photos…" : "Nothing is left to rate. See the gallery.";
    cards.push(...fresh.map(preload));
    showTrouble("next", "");
  } catch (error) {
    showTrouble("next", error.message);
  }
  refilling = false;
  show();
  if (fresh.length > 0) refill();
}

// take moves on at once, so that neither the disk nor the model is waited for.
function take(rated) {
  if (!cards[0]?.ready) return null;
  const step = { card: cards.shift(), rated };
  history.push(step);
  show();
  return step;
}

function putBack(step) {
  if (!history.includes(step)) return;
  history.splice(history.indexOf(step), 1);
  cards.unshift(step.card);
  show();
}

async function rate(button) {
  const step = take(true);
  if (!step) return;
  button.animate({ background: ["var(--accent)", "var(--card)"] }, 250);
  const saved = save(step.card, Number(button.value));
  refill();
  if (!(await saved)) putBack(step);
}

for (const button of $("#rate .levels").children) button.onclick = () => rate(button);

$("#skip").onclick = () => {
  const step = take(false);
  if (step) skip(step.card).then(refill);
};

$("#undo").onclick = () => {
  const step = history.at(-1);
  putBack(step);
  if (step.rated) save(step.card, null);
};

// forget drops a photo that has been rated in the gallery meanwhile.
export function forget(item) {
  for (const list of [cards, history]) {
    const kept = list.filter((entry) => (entry.card ?? entry).item !== item);
    list.splice(0, list.length, ...kept);
  }
  show();
}
