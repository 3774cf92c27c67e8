// Calls to the program, and the two places where their outcome shows.

export const $ = (selector, within = document) => within.querySelector(selector);

// Each load of the page is a tab of its own to the program, and gets its own photos.
const tab = crypto.randomUUID();

export async function call(name, body = {}) {
  const request = { method: "POST", body: JSON.stringify({ tab, ...body }), keepalive: name === "leave" };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Error("facefold is not answering. If it has stopped, run the same command and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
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

let lastSave = Promise.resolve();
let unsaved = 0;

// save stores a rating, or removes it if value is null, and tells whether that
// reached the disk. Saves happen in the order of the calls.
export function save(card, value) {
  unsaved++;
  $("#saved").textContent = "Saving…";
  lastSave = lastSave.then(async () => {
    let outcome = value === null ? "✓ Rating removed" : `✓ Saved ${value}`;
    try {
      await call("rate", { item: card.item, turn: card.turn, value });
      showTrouble("save", "");
      return true;
    } catch (error) {
      outcome = "Not saved";
      showTrouble("save", `That rating was not saved. ${error.message}`);
      return false;
    } finally {
      if (--unsaved === 0) $("#saved").textContent = outcome;
    }
  });
  return lastSave;
}

// skip sets a photo aside for this run. If the program is gone, the side panel's poll says so.
export const skip = (card) => (lastSave = lastSave.then(() => call("skip", { item: card.item }).catch(() => {})));

// savesDone resolves once every rating and skip so far has been answered.
export const savesDone = () => lastSave;

addEventListener("beforeunload", (event) => unsaved > 0 && event.preventDefault());
addEventListener("pagehide", () => call("leave").catch(() => {}));
