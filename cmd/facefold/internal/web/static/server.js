// Calls to the program, and the two places where their outcome shows.

export const $ = (selector, within = document) => within.querySelector(selector);

// Each load of the page is a tab of its own to the program, and gets its own photos.
const tab = crypto.randomUUID();

// A question that takes this many milliseconds has met a program that hangs. A save is waited for, since it may yet succeed.
const patience = { status: 4000, next: 4000 };

export async function call(name, body = {}) {
  const signal = patience[name] && AbortSignal.timeout(patience[name]);
  const request = { method: "POST", body: JSON.stringify({ tab, ...body }), keepalive: name === "leave", signal };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Error("facefold is not answering. If it has stopped, run the same command and open the address that it prints.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

const troubles = new Map();

// showTrouble shows a message until the same source reports none.
export function showTrouble(source, message) {
  if (message) troubles.set(source, message);
  else troubles.delete(source);
  $("#trouble").hidden = troubles.size === 0;
  $("#trouble").textContent = troubles.get("save") ?? [...troubles.values()][0] ?? "";
}

let lastCall = Promise.resolve();
let unsaved = 0;
let actions = 0;

// change asks for a change to the file, after those asked for before. It resolves to null once that is on disk, or else to the error.
function change(name, body, done, failed) {
  unsaved++;
  $("#saved").textContent = "Saving…";
  lastCall = lastCall.then(async () => {
    const error = await call(name, body).then(() => null, (error) => error);
    showTrouble("save", error && `${failed} ${error.message}`);
    if (--unsaved === 0) $("#saved").textContent = error ? "Not saved" : `✓ ${done}`;
    return error;
  });
  return lastCall;
}

// save sends an answer or a correction. undo takes its number.
export function save(name, body) {
  const number = ++actions;
  return { number, failure: change(name, { number, ...body }, body.value ? `Saved ${body.value}` : "Rating removed", "That was not saved.") };
}

// undo tells whether the action is undone, and whether another try could help if it is not.
export async function undo(number) {
  const error = await change("undo", { number }, "Undone", "That was not undone.");
  return { undone: !error, retry: error && error.status !== 409 };
}

export const settle = (restore) => change("settle", { restore }, restore ? "Restored" : "Left out", "They were not restored.");

// tell sends news that needs no answer. If the program is gone, the side panel's poll says so.
export const tell = (name, body) => (lastCall = lastCall.then(() => call(name, body).catch(() => {})));

// savesDone resolves once every call so far has been answered.
export const savesDone = () => lastCall;

addEventListener("beforeunload", (event) => unsaved > 0 && event.preventDefault());
addEventListener("pagehide", () => call("leave").catch(() => {}));
