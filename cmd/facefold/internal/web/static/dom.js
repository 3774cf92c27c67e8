// Small helpers for finding and making elements. Text is only ever set as text.

/**
 * find returns an element that the page's template has.
 * @template {Element} T
 * @param {new () => T} type
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(type, selector, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}.`);
  return found;
}

/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
export const $ = (selector, within) => find(HTMLElement, selector, within);

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export const $$ = (selector, within = document) =>
  [...within.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * say shows a text, or hides the element if there is none. It leaves an equal text alone, which may be selected.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = text === "";
}

// Making a format takes far longer than using it, and a list may have thousands of counts and times.
export const spellNumber = new Intl.NumberFormat("en").format;
const timeFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${spellNumber(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(message: string) => string} */
export const sentence = (message) =>
  message.trim().replace(/^(?!facefold)[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));

/**
 * showNotes fills a box with paragraphs, whose line breaks stay.
 * @param {HTMLElement} box
 * @param {string[]} notes
 */
export function showNotes(box, ...notes) {
  box.replaceChildren(...notes.filter(Boolean).map((note) => make("p", {}, note)));
}

/**
 * spellTime turns a start of 2026-06-01T14:30:05 into words. It is the time on the camera's clock, so it has no zone.
 * @param {string} time
 */
export function spellTime(time) {
  const date = new Date(`${time}${"0000-01-01T00:00:00".slice(time.length)}Z`);
  if (Number.isNaN(date.getTime())) return time;
  return timeFormat.format(date);
}
