/** The keyboard, on any layout. */

/**
 * Returns the name of a pressed key, as an option lists it. A key that types a digit or a Latin letter stands for that.
 * Others stand for their place: a French keyboard has & where 1 is, and a Russian one й where Q is.
 * @param {KeyboardEvent} event
 */
export function keyName(event) {
  const typed = event.key.toLowerCase();
  if (/^([a-z0-9]|arrow[a-z]+)$/.test(typed)) {
    return typed;
  }
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code);
  if (digit) {
    return digit[1];
  }
  const letter = /^Key([A-Z])$/.exec(event.code);
  const isOtherScript = /^[\p{L}\p{M}]+$/u.test(typed);
  return letter && isOtherScript ? letter[1].toLowerCase() : "";
}

/** @type {Record<string, string>} */
const arrows = { arrowleft: "←", arrowdown: "↓", arrowright: "→" };

/**
 * Returns what is printed on a key.
 * @param {string} name
 */
export function keycap(name) {
  return arrows[name] ?? name.toUpperCase();
}
