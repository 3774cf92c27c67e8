// The keyboard: a key presses the visible control that lists it in data-keys.
import { undo } from "./actions.js";
import { $$ } from "./dom.js";

/**
 * keyOf goes by a key's place where the layout has no Latin letter there, or needs Shift for a digit.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  const [, digit, letter] = /^(?:Digit(\d)|Key(\w))$/.exec(event.code) ?? [];
  const isLatin = /^[ -~]$/.test(event.key);
  if (digit && !event.shiftKey) return digit;
  return (letter && !isLatin ? letter : event.key).toLowerCase();
}

/**
 * isTaken tells whether the element in focus has a use of its own for a key.
 * @param {EventTarget | null} target
 * @param {string} key
 */
function isTaken(target, key) {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("select, input:not([type=checkbox])")) return true;
  if (key === "enter") return target.matches("button, a");
  return key.startsWith("arrow") && target.matches(".zoomed");
}

/**
 * press tells whether there was a control for the key.
 * @param {ParentNode} scope
 * @param {string} key
 */
function press(scope, key) {
  const control = $$("[data-keys]", scope).find(
    (candidate) => candidate.dataset.keys?.split(" ").includes(key) && candidate.checkVisibility(),
  );
  if (control instanceof HTMLInputElement && control.type !== "checkbox") {
    control.focus();
    control.select();
  } else control?.click();
  return Boolean(control);
}

/**
 * listen gives each key to an open dialog, or else to the view and then to the rest of the page.
 * @param {() => {section: HTMLElement, view: import("./types.js").View}} shown
 */
export function listen(shown) {
  addEventListener("keydown", (event) => {
    if (!event.key || event.altKey) return;
    const key = keyOf(event);
    const dialog = document.querySelector("dialog[open]");
    const { section, view } = shown();
    if (isTaken(event.target, key)) {
      if (key !== "escape" || dialog) return;
      event.preventDefault(); // or a search field would lose its text
      section.focus();
      return;
    }
    const isCommand = event.ctrlKey || event.metaKey;
    if (key === "z" && !event.repeat && !event.shiftKey && !dialog?.matches(".sheet")) {
      event.preventDefault();
      undo();
      return;
    }
    if (isCommand) return;
    // A held key may move about, but must not judge many photos.
    const moves = /^(arrow|page|tab)/.test(key) && section.id !== "rate";
    const isUsed =
      (event.repeat && !moves && key !== "tab") ||
      (dialog ? press(dialog, key) : press(section, key) || view.onKey?.(key, event) || press(document.body, key));
    if (isUsed) event.preventDefault();
  });

  // A button that kept the focus after a click would be pressed again by Space or Enter, on the next photo.
  addEventListener("click", (event) => {
    const button = event.target instanceof Element && event.target.closest("button[data-keys], #undo");
    if (event.detail > 0 && button instanceof HTMLElement && button === document.activeElement) button.blur();
  });
}
