// The rating view: one photo or pair on the stage, and the next ones decoded behind it.
import { act, isUndoing, remark, savesDone, undo } from "./actions.js";
import { showTrouble } from "./alerts.js";
import { showAnswers, unlessTooQuick } from "./answers.js";
import { call, failureOf, pictureOf } from "./client.js";
import { $, count, make } from "./dom.js";
import { offerSettings } from "./settings.js";

/** @typedef {[string, string]} Keys They are those of a pair, or one key twice. */
/** @typedef {{keys: Keys, images: HTMLImageElement[], isReady: boolean}} Card */

// More photos ahead would ride out a slower disk, but were chosen with fewer ratings known.
const ahead = 2;

/** @type {Record<string, string>} */
const shortages = {
  embedding: "Waiting for more photos…",
  away: "Some photos cannot be read just now. Is their drive connected?",
  elsewhere: "The rest are open in another tab.",
  done: "Nothing is left to rate. See the photos.",
};

/** @type {Card[]} The first is on the stage. */
let cards = [];
/** @type {Card | null} */
let onStage = null;
let isRefilling = false;
let shortage = ""; // known only from an answer that came after every save
let moves = 0;
let question = "";
let panel = "";

function show() {
  const card = cards[0]?.isReady ? cards[0] : null;
  if (!card) $("#stage").replaceChildren((!cards[0] && shortages[shortage]) || "Loading…");
  else if (card !== onStage) $("#stage").replaceChildren(...card.images);
  onStage = card;
  $("#rate").classList.toggle("idle", !card);
}

/** @param {Keys} keys */
function preload(keys) {
  const shown = [...new Set(keys)];
  const images = shown.map((key) =>
    make("img", { src: pictureOf(key, "large"), alt: "A photo to judge", draggable: false }),
  );
  const card = { keys, images, isReady: false };
  const decoded = images.map((image, side) => image.decode().catch(() => Promise.reject(shown[side])));
  Promise.all(decoded).then(
    () => {
      card.isReady = true;
      show();
    },
    async (key) => {
      await call("postpone", { key }).catch(() => {}); // the status tells of a program that is gone
      cards = cards.filter((other) => other !== card);
      moved();
    },
  );
  if (images.length === 2) {
    images[0].onclick = unlessTooQuick(() => answer("left"));
    images[1].onclick = unlessTooQuick(() => answer("right"));
  }
  return card;
}

async function refill() {
  if (isRefilling || cards.length > ahead || $("#rate").hidden) return;
  isRefilling = true;
  const asked = moves;
  let again = false;
  try {
    await savesDone(); // or a photo just rated could be dealt again
    const holding = cards.map(({ keys }) => keys);
    /** @type {{cards: Keys[], shortage: string}} */
    const dealt = await call("next", { holding, count: ahead + 1 - holding.length });
    const fresh = dealt.cards.filter((keys) => !cards.some((held) => String(held.keys) === String(keys)));
    // A card that was taken meanwhile may be among these.
    if (asked === moves) cards.push(...fresh.map(preload));
    shortage = asked === moves ? dealt.shortage : "";
    again = fresh.length > 0 || asked !== moves;
    showTrouble("next", "");
  } catch (error) {
    shortage = "";
    showTrouble("next", failureOf(error).message);
  }
  isRefilling = false;
  show();
  if (again) refill();
}

// moved follows any change to the cards, after which what is left must be asked anew.
function moved() {
  moves++;
  shortage = "";
  show();
  refill();
}

function dropCards() {
  cards = [];
  moved();
}

/**
 * take moves on at once, so that neither the disk nor the model is waited for.
 * The card comes back if its answer is not saved, or once that is undone.
 * @param {string} name
 * @param {string} value
 * @param {string} label
 */
async function take(name, value, label) {
  const card = onStage;
  // While an answer is being undone, a key would judge another photo than the one that is meant.
  if (!card || isUndoing()) return remark("There was no photo yet, so that was not counted");
  const putBack = () => {
    cards = [card, ...cards.filter(({ keys }) => String(keys) !== String(card.keys))];
    moved();
  };
  cards.shift();
  const saving = act(name, { card: card.keys, value }, label, { onUndone: putBack });
  moved();
  const failure = await saving;
  if (failure && failure.cause !== "changed") putBack();
}

/**
 * @param {string} value
 * @param {HTMLElement} [button]
 */
function answer(value, button) {
  if (onStage) button?.animate({ background: ["var(--accent)", "var(--card)"] }, 250);
  take("answer", value, `Saved ${value}`);
}

// offerStars looks for those that a person gave in a photo manager. If they cannot be read, there is no offer.
async function offerStars() {
  const starred = await call("count-stars").catch(() => 0);
  $("#stars").hidden = starred === 0;
  $("#stars p").textContent =
    `You have given stars to ${count(starred, "photo")} elsewhere. They can be your first ratings.`;
}

/** @type {import("./types.js").View} */
export const rate = {
  update(status, changed) {
    if (JSON.stringify(status.question) !== question) {
      const { text, hasPairs } = status.question;
      question = JSON.stringify(status.question);
      $("#question").textContent = text;
      $("#stage").classList.toggle("pair", hasPairs);
      $("#back").dataset.keys = hasPairs ? "backspace" : "backspace arrowleft";
      $("#skip").dataset.keys = hasPairs ? "s" : "s arrowright";
      showAnswers($("#rate .answers"), status.question, answer);
      if (status.given === 0) offerStars();
      dropCards();
    } else if (changed.has("edition")) {
      // The photo that is being judged stays. Those behind it may be gone.
      cards = cards.slice(0, 1);
      moved();
    }
    if (status.panel && status.panel !== panel) {
      panel = status.panel;
      $("#panel").innerHTML = panel; // the program's templates have escaped it
    }
    offerSettings(status);
    refill();
  },
};

$("#skip").onclick = unlessTooQuick(() => take("skip", "", "Skipped"));
$("#back").onclick = undo;
$("#no-stars").onclick = () => $("#stars").toggleAttribute("hidden", true);
$("#adopt").onclick = async () => {
  if (await act("adopt-stars", {}, "Saved your stars as ratings", { onUndone: offerStars })) return;
  $("#stars").hidden = true;
  dropCards();
};
addEventListener("facefold-corrected", dropCards);
