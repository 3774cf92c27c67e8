/** The talk with the study, and what the participant is told when it fails. */

import { element, sleep } from "./dom.js";

/**
 * @typedef {{value: string, label: string, keys: string[]}} Option
 * @typedef {{number: number, photos: number, practice: boolean, named: string}} Trial
 * @typedef {object} Block
 * @property {string} question
 * @property {string} instructions HTML
 * @property {string[] | null} ends
 * @property {Option[]} options
 * @property {boolean} scale
 * @property {number} showMs
 * @typedef {object} State
 * @property {"consent" | "questions" | "trials" | "done" | "full"} stage
 * @property {string} id
 * @property {number} joined
 * @property {number} count
 * @property {Trial[]} trials the open one, and the next few
 * @property {Block} block
 * @property {number} part
 * @property {number} parts
 * @property {string} text HTML
 * @property {string} code
 * @property {string} url
 */

/** @type {{words: Record<string, string>, idParameter: string, gapMs: number}} */
export const settings = JSON.parse(element("settings").textContent ?? "");

/**
 * Returns one of the plan's phrases, with its {blanks} filled.
 * @param {string} name
 * @param {Record<string, string | number>} [values]
 */
export function phrase(name, values = {}) {
  return settings.words[name].replace(/\{(\w+)\}/g, (blank, key) => String(values[key] ?? blank));
}

/** An answer of the study that asking again would not change. */
export class Refusal extends Error {
  /** @param {{refusal: string, message: string}} reply */
  constructor(reply) {
    super(reply.message);
    this.kind = reply.refusal;
  }
}

/**
 * Shows a message until the next one. An empty one hides it.
 * @param {string} message
 */
export function tell(message) {
  element("message").textContent = message;
  element("retry").hidden = true;
  element("notice").hidden = message === "";
}

/**
 * Shows a failure, and waits until the participant wants to try again.
 * @param {string} message
 */
function awaitRetry(message) {
  tell(message);
  element("retry").hidden = false;
  element("retry").focus();
  return new Promise((resolve) => element("retry").addEventListener("click", resolve, { once: true }));
}

/**
 * These go with each request, so that a tab never acts for another of its browser's participants,
 * nor for one who was erased and has joined again.
 */
export const visitor = { id: "", joined: 0 };

/**
 * Asks once. It returns nothing if the study cannot be reached, or asks for patience.
 * @param {string} path
 * @param {unknown} [body] makes it a POST
 * @returns {Promise<Blob | Refusal | undefined>}
 */
export async function attempt(path, body) {
  const longestWaitMs = 60_000;
  const post = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  try {
    const address = `${path}?id=${encodeURIComponent(visitor.id)}&joined=${visitor.joined}`;
    const response = await fetch(address, { ...post, signal: AbortSignal.timeout(longestWaitMs) });
    if (response.ok) {
      return await response.blob();
    }
    const reply = await response.json();
    return reply.refusal ? new Refusal(reply) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Asks until the study answers. Each request can be repeated without harm.
 * @param {string} path
 * @param {unknown} [body]
 * @throws {Refusal}
 */
export async function persist(path, body) {
  for (let failures = 0; ; failures++) {
    const result = await attempt(path, body);
    if (result instanceof Refusal && ["disk_full", "unsaved", "no_photo"].includes(result.kind)) {
      await awaitRetry(result.message);
      tell("");
      continue;
    }
    if (!result) {
      tell(phrase("offline"));
      await sleep(Math.min(250 * 2 ** failures, 3000));
      continue;
    }
    if (failures > 0) {
      tell("");
    }
    if (result instanceof Refusal) {
      throw result;
    }
    return result;
  }
}

/**
 * Returns the participant's state after a request.
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<State>}
 */
export async function call(path, body) {
  return JSON.parse(await (await persist(path, body)).text());
}
