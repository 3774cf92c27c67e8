// A person's decisions: each is saved in its turn, and can be undone.
import { showTrouble } from "./alerts.js";
import { call, failureOf } from "./client.js";
import { $$, find } from "./dom.js";

/** @typedef {{number: number, label: string, onUndone?: () => void}} Step */

/** @type {Step[]} */
const steps = [];
const undoButton = find(HTMLButtonElement, "#undo");

/** @type {Promise<unknown>} */
let lastCall = Promise.resolve();
let unsaved = 0;
let actions = 0;
let undoing = 0;

/**
 * inTurn makes a call after those before it, and says how it went.
 * @param {() => Promise<string>} send It resolves to the words for its success.
 * @param {string} failed
 * @returns {Promise<import("./client.js").Failure | null>}
 */
function inTurn(send, failed) {
  unsaved++;
  showSaved("Saving…");
  const mine = lastCall.then(async () => {
    let failure = null;
    let done = "";
    try {
      done = await send();
    } catch (error) {
      failure = failureOf(error);
    }
    showTrouble("save", failure && failed ? `${failed}: ${failure.message}` : "");
    unsaved--;
    if (unsaved === 0) showSaved(failure ? "Not saved" : `✓ ${done}`);
    undoButton.disabled = steps.length === 0;
    dispatchEvent(new Event("facefold-saved"));
    return failure;
  });
  lastCall = mine;
  return mine;
}

/**
 * act saves a decision. It resolves to null once that is on disk, or else to the failure.
 * @param {string} name
 * @param {object} body
 * @param {string} label It says what was done.
 * @param {{onUndone?: () => void, onAnswer?: (answer: any) => void, isQuiet?: boolean}} options
 *   With isQuiet, the caller shows a failure.
 */
export function act(name, body, label, { onUndone, onAnswer, isQuiet } = {}) {
  const number = ++actions;
  undoButton.disabled = false;
  const send = async () => {
    const answer = await call(name, { number, ...body });
    steps.push({ number, label, onUndone });
    onAnswer?.(answer);
    return label;
  };
  return inTurn(send, isQuiet ? "" : "That was not saved");
}

// undo takes back the latest step that stands.
export async function undo() {
  const send = async () => {
    const step = steps.pop();
    if (!step) return "Nothing to undo";
    await call("undo", { number: step.number }).catch((error) => {
      // Another try cannot undo what has been changed since.
      if (failureOf(error).cause !== "changed") steps.push(step);
      throw error;
    });
    step.onUndone?.();
    return `Undone: ${step.label.replace(/^Saved /, "")}`;
  };
  undoing++;
  await inTurn(send, "That was not undone");
  undoing--;
}

export const isUndoing = () => undoing > 0;

/** @type {(name: string, body: object, label: string) => Promise<unknown>} */
export const change = (name, body, label) => inTurn(() => call(name, body).then(() => label), "That failed");

// savesDone resolves once every call so far has been answered.
export const savesDone = () => lastCall;

/**
 * remark tells of a key or a click that did not count.
 * @param {string} text
 */
export function remark(text) {
  showSaved(text);
  for (const line of $$(".saved")) line.animate({ color: ["var(--alarm)", "var(--alarm)", "var(--quiet)"] }, 2000);
}

/**
 * showSaved writes in the footer, and in the close-up, which covers that.
 * @param {string} text
 */
function showSaved(text) {
  for (const line of $$(".saved")) line.textContent = text;
}

undoButton.onclick = undo;
addEventListener("beforeunload", (event) => unsaved > 0 && event.preventDefault());
addEventListener("pagehide", () => call("leave").catch(() => {}));
