/** A participant's way from the consent to the completion code. The study says where they stand after each step. */

import { call, phrase, Refusal, settings, tell, visitor } from "./client.js";
import { confirm, element, input, sleep } from "./dom.js";
import { ask, endTrial, forgetPhotos, loadAhead, photosOf, showBlock } from "./trial.js";

/** @import { State } from "./client.js" */

/** Set once the participant has left for good, so that a step under way shows nothing more. */
let isClosed = false;

/** @param {string} name */
function show(name) {
  if (isClosed) {
    return;
  }
  document.body.dataset.screen = name;
  for (const screen of document.querySelectorAll("main > [id]")) {
    /** @type {HTMLElement} */ (screen).hidden = screen.id !== name;
  }
  scrollTo(0, 0);
  /** @type {HTMLElement | null} */ (document.querySelector(`#${name} h1[tabindex]`))?.focus();
}

/** @param {string} message */
function close(message) {
  endTrial();
  element("farewell").textContent = message;
  element("footer").hidden = true;
  show("closed");
  isClosed = true;
}

/**
 * @param {string} id of a form
 * @returns {Promise<FormData>}
 */
function submitted(id) {
  const form = /** @type {HTMLFormElement} */ (element(id));
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      tell("");
      resolve(new FormData(form));
    };
  });
}

/** @param {State} state */
async function consent(state) {
  const isInLink = state.id !== "" && state.id === linkedId.trim();
  element("id-field").hidden = isInLink;
  input("typed-id").value ||= state.id;
  element("decline").onclick = () => close(phrase("declined"));
  forgetPhotos();
  show("consent");
  await submitted("consent");
  visitor.id = input("typed-id").value;
  try {
    return await call("join", {});
  } catch (error) {
    const lacksCookie = error instanceof Refusal && error.kind === "unknown";
    throw lacksCookie ? new Refusal({ refusal: "cookies", message: phrase("cookies") }) : error;
  }
}

async function questions() {
  show("questions");
  const form = await submitted("questions");
  const names = new Set([...element("questions").querySelectorAll("input")].map((field) => field.name));
  return call(
    "replies",
    [...names].map((name) => form.get(name) ?? ""),
  );
}

/**
 * The trial that was shown last in this visit.
 * @type {{part: number, practice: boolean} | undefined}
 */
let last;

/**
 * Waits at a start screen, so that no response time includes reading.
 * @param {State} state
 */
async function introduce(state) {
  const done = state.trials[0].number - 1;
  const isAfterPractice = last?.part === state.part;
  let note = "";
  if (isAfterPractice) {
    note = phrase("practised");
  } else if (!last && done > 0) {
    note = phrase("resume", { number: done, count: state.count });
  }
  element("intro-note").textContent = note;
  element("part").textContent = state.parts > 1 ? phrase("part", { number: state.part, count: state.parts }) : "";
  element("intro-title").textContent = state.block.question || document.title;
  // The server has made this HTML from the plan's Markdown. Nothing in it was typed by a participant.
  element("instructions").innerHTML = isAfterPractice ? "" : (last ? "" : state.text) + state.block.instructions;
  show("intro");
  await new Promise((resolve) => {
    element("start").onclick = resolve;
  });
}

/** The blank between trials runs while the answer is saved. */
let gap = sleep(0);

/** @param {State} state */
async function trial(state) {
  const open = state.trials[0];
  loadAhead(state);
  if (last?.part !== state.part || (last.practice && !open.practice)) {
    await introduce(state);
    showBlock(state.block);
    show("trial");
    gap = sleep(settings.gapMs);
  }
  last = { part: state.part, practice: open.practice };
  const [photos] = await Promise.all([photosOf(open), gap]);
  const answer = await ask(state, photos);
  gap = sleep(settings.gapMs);
  tell("");
  return call("answer", answer);
}

/** @param {State} state */
function finish(state) {
  element("thanks").innerHTML = state.text;
  element("code").textContent = state.code;
  element("completion").hidden = state.code === "";
  element("return").hidden = state.url === "";
  element("return").setAttribute("href", state.url);
  show("done");
}

/**
 * Takes one step, and returns the state after it, or nothing at the end.
 * @param {State} state
 */
async function step(state) {
  const hasJoined = state.stage !== "consent" && state.stage !== "full";
  element("footer").hidden = !hasJoined;
  visitor.joined = state.joined;
  if (hasJoined) {
    visitor.id = state.id;
    element("who").textContent = phrase("participant", { id: state.id });
  }
  switch (state.stage) {
    case "consent":
      last = undefined;
      return consent(state);
    case "questions":
      return questions();
    case "trials":
      return trial(state);
    case "done":
      return finish(state);
    case "full":
      return close(phrase("full"));
  }
}

/** A new link from the owner carries its secret after the #, which no proxy logs. */
async function firstState() {
  const link = new URLSearchParams(location.hash.slice(1)).get("link");
  if (!link) {
    return call("state");
  }
  history.replaceState(null, "", location.pathname);
  return call("claim", link);
}

async function run() {
  /** @type {Promise<State | void>} */
  let next = firstState();
  while (!isClosed) {
    try {
      const state = await next;
      if (!state) {
        return;
      }
      next = step(state);
    } catch (error) {
      if (!(error instanceof Refusal)) {
        throw error;
      }
      // Another tab may have moved on, so the study is asked where things stand.
      tell(isClosed ? "" : error.message);
      next = call("state");
    }
  }
}

document.getElementById("withdraw")?.addEventListener("click", async () => {
  if (!(await confirm(phrase("erase_ask"), phrase("withdraw")))) {
    return;
  }
  try {
    await call("withdraw", {});
    tell("");
    close(phrase("erased"));
  } catch (error) {
    tell(/** @type {Error} */ (error).message);
  }
});

document.getElementById("another")?.addEventListener("click", async () => {
  const isDone = document.body.dataset.screen === "done";
  if (isDone || (await confirm(phrase("another_ask", { id: visitor.id }), phrase("continue")))) {
    await call("leave", {});
    location.replace(location.pathname);
  }
});

// A second submit must not send the form as a page would.
document.addEventListener("submit", (event) => event.preventDefault());
// After Back or Forward, a kept page would show a trial whose clock has run on.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("hashchange", () => location.hash.startsWith("#link=") && location.reload());

const query = [...new URLSearchParams(location.search)];
const idNames = [settings.idParameter.toLowerCase(), "id"];
const linkedId = idNames.map((name) => query.find(([key]) => key.toLowerCase() === name)?.[1]).find(Boolean) ?? "";
visitor.id = linkedId;
// Only where ids are typed do people take turns at one browser.
document.getElementById("another")?.toggleAttribute("hidden", linkedId !== "");
// The plan's links open beside the study, and not in its place.
document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest(".prose a");
  link?.setAttribute("target", "_blank");
});
await run();
