/** The owner's page. The server draws it, and this script keeps it fresh. */

import { confirm, dialog, element, input, sleep } from "./dom.js";

const refreshMs = 2000;
let shown = "";

/** A refresh waits while the owner selects text, and keeps what is open, scrolled or in focus. */
async function refresh() {
  const response = await fetch("status");
  if (!response.ok) {
    throw new Error(response.statusText);
  }
  const html = await response.text();
  const status = element("status");
  if (html === shown || getSelection()?.type === "Range") {
    return;
  }
  const controls = () => [...status.querySelectorAll("a, button, summary, .scroll")];
  const focused = controls()
    .find((control) => control === document.activeElement)
    ?.cloneNode();
  const wasOpen = [...status.querySelectorAll("details[open]")].map((details) => details.getAttribute("data-name"));
  const scrolled = status.querySelector(".scroll")?.scrollLeft ?? 0;
  status.innerHTML = html;
  shown = html;
  for (const details of status.querySelectorAll("details")) {
    details.open = wasOpen.includes(details.getAttribute("data-name"));
  }
  status.querySelector(".scroll")?.scrollTo(scrolled, 0);
  const again = controls().find((control) => focused?.isEqualNode(control.cloneNode()));
  /** @type {HTMLElement | undefined} */ (again)?.focus({ preventScroll: true });
}

/**
 * @param {string} text
 * @param {string} [link]
 */
function showResult(text, link = "") {
  element("result-text").textContent = text;
  input("new-link").value = link;
  input("new-link").hidden = link === "";
  dialog("result").showModal();
  input("new-link").select();
}

/**
 * @param {string} action
 * @param {string} id
 */
async function act(action, id) {
  if (action === "erase" && !(await confirm(`Erase ${id} from every file? That cannot be undone.`, "Erase"))) {
    return;
  }
  const response = await fetch(action, { method: "POST", body: JSON.stringify(id) });
  if (!response.ok) {
    showResult(await response.text());
  } else if (action === "link") {
    const text = `With this link, ${id} can go on in any browser. It works once. Behind a proxy, change its host.`;
    showResult(text, await response.json());
  }
  await refresh();
}

function showOffline() {
  element("offline").hidden = false;
}

element("status").addEventListener("click", (event) => {
  const { action, id } = /** @type {HTMLElement} */ (event.target).dataset;
  if (action && id) {
    act(action, id).catch(showOffline);
  }
});
element("result-close").onclick = () => dialog("result").close();

while (true) {
  await sleep(refreshMs);
  try {
    await refresh();
    element("offline").hidden = true;
  } catch {
    showOffline();
  }
}
