// One photo or face, as every view shows it: a picture that opens, and a tick.
import { amend } from "./address.js";
import { pictureOf } from "./client.js";
import { make } from "./dom.js";

/** @typedef {import("./types.js").Key} Key */
/** @typedef {{key: Key} & Partial<import("./types.js").Photo>} Content */

export class Tile {
  /** @type {Content | null} */
  content = null;
  image = make("img", { alt: "", fetchPriority: "low", decoding: "async", draggable: false });
  score = make("b", { className: "score" });
  range = make("span", { className: "range" });
  given = make("span", { className: "given" });
  opener = make("button", { className: "open", type: "button" });
  tick = make("input", { type: "checkbox", className: "tick" });
  element = make("div", { className: "photo" }, this.image, this.given, this.opener, this.tick);

  /**
   * @param {object} options
   * @param {(isTicked: boolean, event: MouseEvent) => void} [options.onTick] Without it there is no tick.
   * @param {boolean} [options.ticksFirst] A click on the picture then ticks it, and a corner opens it.
   * @param {"small" | "large"} [options.size]
   */
  constructor({ onTick, ticksFirst = false, size = "small" } = {}) {
    this.size = size;
    this.element.classList.toggle("ticks-first", ticksFirst);
    this.element.append(make("span", { className: "caption" }, this.score, this.range));
    this.tick.hidden = !onTick;
    this.tick.onclick = (event) => onTick?.(this.tick.checked, event);
    this.opener.onclick = () => this.content && amend({ photo: this.content.key });
    this.image.onerror = () => this.element.classList.add("broken");
    this.image.onload = () => this.element.classList.remove("broken");
    this.label("a photo");
  }

  /** @param {string} name */
  label(name) {
    this.opener.ariaLabel = `Open ${name}`;
    this.tick.ariaLabel = `Tick ${name}`;
  }

  /** @param {Content} content */
  show(content) {
    this.content = content;
    const { key, id = "", score = "", range = "", rating = "", note = "" } = content;
    const source = pictureOf(key, this.size);
    if (this.image.getAttribute("src") !== source) this.image.src = source;
    this.score.textContent = score;
    this.range.textContent = range;
    this.given.textContent = rating && `Rated ${rating}`;
    this.element.title = [id, note].filter(Boolean).join(": ");
    this.element.dataset.id = id;
    this.element.classList.toggle("noted", Boolean(note && score));
    this.label([id || "this face", score, this.given.textContent].filter(Boolean).join(", "));
    return this;
  }

  // remove also stops the picture's loading, which would hold up those that are in sight.
  remove() {
    this.image.removeAttribute("src");
    this.element.remove();
  }
}
