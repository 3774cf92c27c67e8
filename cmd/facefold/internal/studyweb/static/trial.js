/** One trial: its photos are loaded and decoded, then shown, and only then does the clock start. */

import { attempt, persist, phrase, visitor } from "./client.js";
import { element } from "./dom.js";
import { keycap, keyName } from "./keys.js";

/** @import { Block, Option, State, Trial } from "./client.js" */

/**
 * The photos that were asked for ahead of their trial, by participant and path.
 * @type {Map<string, Promise<unknown>>}
 */
let ahead = new Map();

/** @param {Trial} trial */
function pathsOf(trial) {
  return Array.from({ length: trial.photos }, (_, side) => `photo/${trial.number}/${side}`);
}

/**
 * Begins to load the photos of the open trial and the next few, and lets go of all others.
 * @param {State} state
 */
export function loadAhead(state) {
  const earlier = ahead;
  ahead = new Map();
  for (const path of state.trials.flatMap(pathsOf)) {
    const key = visitor.id + path;
    ahead.set(key, earlier.get(key) ?? attempt(path));
  }
}

/** Someone who withdraws and joins again gets other photos under the same paths. */
export function forgetPhotos() {
  ahead.clear();
}

/**
 * Returns a trial's photos, ready to be painted.
 * @param {Trial} trial
 */
export function photosOf(trial) {
  return Promise.all(
    pathsOf(trial).map(async (path) => {
      const early = await ahead.get(visitor.id + path);
      const image = new Image();
      image.src = URL.createObjectURL(early instanceof Blob ? early : await persist(path));
      image.alt = phrase("photo");
      image.draggable = false;
      await image.decode();
      return image;
    }),
  );
}

/**
 * Takes the answer while a trial is on the screen.
 * @type {((value: string, time: number) => void) | undefined}
 */
let respond;

/** @type {Option[]} */
let options = [];

/** @param {Option} option */
function buttonFor(option) {
  const button = document.createElement("button");
  button.type = "button";
  button.value = option.value;
  button.textContent = option.label;
  if (keycap(option.keys[0]) !== option.label) {
    const key = document.createElement("kbd");
    key.textContent = keycap(option.keys[0]);
    key.className = "keyboard";
    key.ariaHidden = "true";
    button.append(key);
  }
  button.onclick = (event) => {
    // A button that stayed marked after a click would suggest the same answer for the next photo.
    if (event.detail > 0) {
      button.blur();
    }
    respond?.(option.value, event.timeStamp);
  };
  return button;
}

/**
 * Lays out a block's question and answers.
 * @param {Block} block
 */
export function showBlock(block) {
  options = block.options;
  element("question").textContent = block.question;
  element("options").replaceChildren(...options.map(buttonFor));
  element("options").className = block.scale ? "levels" : "words";
  element("ends").hidden = !block.ends;
  for (const [at, end] of [...element("ends").children].entries()) {
    end.textContent = block.ends?.[at] ?? "";
  }
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) {
    return;
  }
  const option = options.find((one) => one.keys.includes(keyName(event)));
  if (option && respond) {
    event.preventDefault();
    respond(option.value, event.timeStamp);
  }
});

/** @param {Trial} trial */
function checkFor(trial) {
  const text = document.createElement("p");
  text.id = "check";
  text.textContent = phrase("check", { answer: options.find((one) => one.value === trial.named)?.label ?? "" });
  return text;
}

/**
 * Shows the open trial, and returns the answer.
 * @param {State} state
 * @param {HTMLImageElement[]} photos
 * @returns {Promise<{trial: number, value: string, response_ms: number}>}
 */
export async function ask(state, photos) {
  const trial = state.trials[0];
  const stage = element("stage");
  const bar = /** @type {HTMLProgressElement} */ (element("bar"));
  bar.max = state.count;
  bar.value = trial.number - 1;
  const progress = phrase("progress", { number: trial.number, count: state.count });
  element("count").textContent = trial.practice ? phrase("practice") : progress;

  // A tab in the background gets no frame, so its trial begins only once it is seen.
  await new Promise(requestAnimationFrame);
  stage.replaceChildren(...(trial.named ? [checkFor(trial)] : photos));
  stage.classList.toggle("pair", photos.length === 2);
  const shownAt = performance.now();
  const hide = () => photos.map((photo) => photo.classList.add("gone"));
  const hiding = state.block.showMs > 0 ? setTimeout(hide, state.block.showMs) : undefined;
  if (photos.length === 2) {
    photos[0].onclick = (event) => respond?.("left", event.timeStamp);
    photos[1].onclick = (event) => respond?.("right", event.timeStamp);
  }
  stage.dataset.trial = String(trial.number);

  return new Promise((resolve) => {
    respond = (value, time) => {
      if (time < shownAt) {
        return;
      }
      clearTimeout(hiding);
      endTrial();
      for (const photo of photos) {
        URL.revokeObjectURL(photo.src);
      }
      resolve({ trial: trial.number, value, response_ms: Math.round(time - shownAt) });
    };
  });
}

/** Clears the stage. No answer is taken until the next trial. */
export function endTrial() {
  respond = undefined;
  element("stage").replaceChildren();
  delete element("stage").dataset.trial;
}
