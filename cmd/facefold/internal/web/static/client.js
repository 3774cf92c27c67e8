// Calls to the program.

// Each load of the page is a tab of its own to the program, and gets its own photos to rate.
const tab = crypto.randomUUID();

const folder = `folder=${document.body.dataset.folder}`;

// A question that takes this many milliseconds has met a program that hangs. A save is waited for, since it may yet succeed.
/** @type {Record<string, number>} */
const patience = { status: 5000, next: 5000 };

const silence = "facefold is not answering. If it has stopped, start it again and open the address that it prints.";

// A Failure's cause names those that the page acts on, and is empty for the others.
export class Failure extends Error {}

/** @type {(error: unknown) => Failure} */
export const failureOf = (error) => (error instanceof Failure ? error : new Failure(String(error)));

/**
 * @param {string} path
 * @param {RequestInit} request
 */
export async function fetchOrFail(path, request = {}) {
  const response = await fetch(`${path}?${folder}`, request).catch(() => {
    throw new Failure(silence, { cause: "silence" });
  });
  if (response.ok) return response;
  throw new Failure((await response.text()).trim(), { cause: response.headers.get("Facefold-Cause") ?? "" });
}

/**
 * @param {string} name
 * @param {object} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(name, body = {}, signal) {
  const response = await fetchOrFail(`api/${name}`, {
    method: "POST",
    body: JSON.stringify({ tab, ...body }),
    keepalive: name === "leave",
    signal: patience[name] ? AbortSignal.timeout(patience[name]) : signal,
  });
  return response.json();
}

/**
 * latestOnly returns a [call] that gives up its earlier question for a new one. That one's promise never settles,
 * so an answer that comes late cannot replace a newer one.
 */
export function latestOnly() {
  let asking = new AbortController();
  /** @type {(name: string, body?: object) => Promise<any>} */
  return (name, body) => {
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    return new Promise((resolve, reject) => {
      call(name, body, signal).then(
        (answer) => signal.aborted || resolve(answer),
        (error) => signal.aborted || reject(error),
      );
    });
  };
}

let edition = "";

/**
 * setEdition makes the pictures load again once the folder has changed, since a photo may have been turned.
 * @param {string} now
 */
export function setEdition(now) {
  edition = now;
}

/** @type {(key: import("./types.js").Key, size: "small" | "large" | "full") => string} */
export const pictureOf = (key, size) => `picture/${size}/${key}?${folder}&edition=${edition}`;
