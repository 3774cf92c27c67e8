// The buttons that give an answer.
import { remark } from "./actions.js";
import { make } from "./dom.js";

/** @type {Record<string, string>} */
const keycaps = { arrowleft: "←", arrowdown: "↓", arrowright: "→" };

// The second half of a double click comes within so many milliseconds, and would judge what has not been seen yet.
const doubleClickTime = 300;
let lastClickAt = -doubleClickTime;

/**
 * unlessTooQuick returns a handler for clicks that decide something. Keys are never too quick.
 * @param {() => void} decide
 * @returns {(event: MouseEvent) => void}
 */
export function unlessTooQuick(decide) {
  return (event) => {
    const isTooQuick = event.detail > 0 && event.timeStamp - lastClickAt < doubleClickTime;
    if (isTooQuick) return remark("The second click of a double click was not counted");
    if (event.detail > 0) lastClickAt = event.timeStamp;
    decide();
  };
}

// A double click on a tile must not answer in the close-up that its first half has opened.
addEventListener("click", (event) => {
  if (event.detail > 0 && event.target instanceof Element && event.target.closest(".open"))
    lastClickAt = event.timeStamp;
});

/**
 * showAnswers fills a box. The words for the ends are part of the first and the last button, so they wrap with those.
 * @param {HTMLElement} box
 * @param {import("./types.js").Question} question
 * @param {(value: string, button: HTMLElement) => void} give
 */
export function showAnswers(box, { options, ends }, give) {
  const buttons = options.map(({ value, label, keys }, at) => {
    const button = make("button", { value }, make("span", {}, label));
    button.dataset.keys = keys.join(" ");
    button.onclick = unlessTooQuick(() => give(value, button));
    if (keys[0] !== label) button.append(make("kbd", {}, keycaps[keys[0]] ?? keys[0].toUpperCase()));
    const end = (at === 0 && ends[0]) || (at === options.length - 1 && ends[1]);
    if (end) button.append(make("small", {}, end));
    return button;
  });
  Object.assign(box, { role: "group", ariaLabel: "Answer" });
  box.replaceChildren(...buttons);
}
