/** What the participants' and the owner's page share. */

/**
 * Returns the element that the page's template is known to have.
 * @param {string} id
 */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`The page has no element ${id}.`);
  }
  return found;
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/** @param {string} id */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (element(id));
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Asks before a step that cannot be undone.
 * @param {string} question
 * @param {string} action the words on the button that goes ahead
 * @returns {Promise<boolean>}
 */
export function confirm(question, action) {
  const box = dialog("confirm");
  element("confirm-text").textContent = question;
  element("confirm-yes").textContent = action;
  element("confirm-yes").onclick = () => box.close("yes");
  element("confirm-no").onclick = () => box.close();
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => resolve(box.returnValue === "yes");
  });
}
