// The messages that stand over the page.
import { $, $$, say, sentence } from "./dom.js";

/** @type {Map<string, string>} */
const troubles = new Map();

/**
 * showTrouble shows a message until the same source reports none. That of a failed save comes first.
 * @param {string} source
 * @param {string} message
 */
export function showTrouble(source, message) {
  if (message) troubles.set(source, sentence(message));
  else troubles.delete(source);
  say($("#trouble"), troubles.get("save") ?? [...troubles.values()][0] ?? "");
  raise();
}

/**
 * showAlert shows one of those that have buttons, or hides it if there is no message.
 * @param {string} selector
 * @param {string} message
 */
export function showAlert(selector, message) {
  say($(`${selector} p`), message);
  $(selector).hidden = !message;
  raise();
}

/** @type {Element | null} */
let raisedOver = null;

// raise keeps the alerts above any dialog.
function raise() {
  const alerts = $("#alerts");
  const dialog = document.querySelector("dialog[open]");
  if (dialog !== raisedOver) alerts.togglePopover(false);
  raisedOver = dialog;
  const hasAny = $$("#alerts > *").some((alert) => !alert.hidden);
  alerts.togglePopover(hasAny);
}

$("#trouble").onclick = () => showTrouble("save", "");
