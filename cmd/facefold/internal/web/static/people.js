// The view of people: a card for each, or with a person or a group in the address, all of their faces.
import { act, remark } from "./actions.js";
import { addressOf, amend, conditionOf, here } from "./address.js";
import { unlessTooQuick } from "./answers.js";
import { askAbout, showBatch } from "./batch.js";
import { failureOf, latestOnly, pictureOf } from "./client.js";
import { $, $$, count, find, make, say, sentence, spellNumber } from "./dom.js";
import { Tile } from "./tile.js";

/** @typedef {import("./batch.js").Person} Person */
/** @typedef {{isReady: boolean, named: Person[] | null, unnamed: Person[] | null, alone: string[] | null, hidden: string[] | null}} People */
/** @typedef {{title: string, faces: string[], person?: Person, isHidden?: boolean}} Group */

const atFirst = 120;
const askForPeople = latestOnly();
const nameField = find(HTMLInputElement, "#name");

/** @type {People | null} */
let all = null;
/** @type {Group | null} It is null while the cards show. */
let opened = null;
/** @type {Set<string>} The ticked faces. A card's tick stands for all of its faces. */
const ticked = new Set();
let shownCount = atFirst;
let place = "";
let isOutdated = false;
// A card that is replaced between a press and its release loses the click.
let isPressed = false;

/** @type {(person: Person) => string[]} */
const facesOf = ({ name, confirmed, proposed }) => (name ? confirmed : proposed);

async function load() {
  isOutdated = false;
  let problem = "";
  try {
    /** @type {People} */
    const loaded = await askForPeople("people");
    if (!loaded.isReady && all?.isReady) return; // they are being grouped again, after a change to the folder
    all = loaded;
  } catch (error) {
    all = null;
    problem = sentence(failureOf(error).message);
  }
  const hasFaces = Object.values(all ?? {}).some((part) => Array.isArray(part) && part.length > 0);
  const absence = all?.isReady
    ? "No face was found in these photos."
    : "Finding the faces, and sorting them by person.";
  say($("#people .empty"), hasFaces ? "" : problem || absence);
  $("#people [data-reopens]").hidden = !problem;
  $("#names").replaceChildren(...(all?.named ?? []).map(({ name }) => new Option(name)));
  show();
}

/** @returns {Group | null} */
function groupInAddress() {
  const { params } = here();
  if (params.get("faces") === "alone") return { title: "In no group", faces: all?.alone ?? [] };
  if (params.get("faces") === "hidden") return { title: "Hidden", faces: all?.hidden ?? [], isHidden: true };
  // A group without a name goes by one of its faces, and if that was taken out, by the others that it had.
  const had = new Set(params.has("group") ? opened?.faces.filter((face) => !ticked.has(face)) : []);
  const person =
    all?.named?.find(({ name }) => name === params.get("person")) ??
    all?.unnamed?.find(({ proposed }) => proposed.includes(params.get("group") ?? "")) ??
    all?.unnamed?.find(({ proposed }) => proposed.some((face) => had.has(face)));
  return person ? { title: person.name || "Who is this?", faces: facesOf(person), person } : null;
}

// show keeps the focus on its control, wherever that one's card has moved.
function show() {
  const focus = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.place : undefined;
  opened = groupInAddress();
  showBatch((all?.named ?? []).filter((person) => !opened || person === opened.person));
  $("#groups").replaceChildren(...(opened ? detailsOf(opened) : overview(focus?.split(" ")[0] ?? "")));
  if (focus) ($$(`#groups [data-place="${focus}"]`)[0] ?? $("#people")).focus();
  showBar();
}

/** @param {string} faceInFocus A card's controls go by one of its faces. This one's card must keep it. */
function overview(faceInFocus) {
  /** @type {(title: string, people: Person[]) => HTMLElement[]} */
  const shelf = (title, people) => {
    if (people.length === 0) return [];
    const cards = people.slice(0, shownCount).map((person) => {
      const faces = facesOf(person);
      return cardOf(person, faces.includes(faceInFocus) ? faceInFocus : faces[0]);
    });
    return [make("h2", {}, title), make("div", { className: "cards" }, ...cards), ...moreOf(people)];
  };
  /** @type {(faces: string, text: string, keys: string[] | null | undefined) => HTMLElement[]} */
  const link = (faces, text, keys) =>
    keys?.length
      ? [
          make(
            "a",
            { className: "button", href: addressOf("people", { faces }) },
            `${count(keys.length, "face")} ${text}`,
          ),
        ]
      : [];
  const rest = make(
    "p",
    { className: "tools" },
    ...link("alone", "in no group", all?.alone),
    ...link("hidden", "hidden", all?.hidden),
  );
  return [...shelf("Named", all?.named ?? []), ...shelf("Who is this?", all?.unnamed ?? []), rest];
}

/** @param {unknown[]} list */
function moreOf(list) {
  const more = make("button", { className: "button more" }, `Show more of the ${spellNumber(list.length)}`);
  more.dataset.place = "more";
  more.onclick = () => {
    shownCount *= 2;
    show();
  };
  return list.length > shownCount ? [more] : [];
}

/**
 * cardOf shows the surest face of a group, the least sure and some between, since its name goes to all of them.
 * @param {Person} person
 * @param {string} position
 */
function cardOf(person, position) {
  const faces = facesOf(person);
  const spread = new Set([0, 1, 2, 3].map((third) => faces[Math.round((third * (faces.length - 1)) / 3)]));
  const pictures = [...spread].map((key) => make("img", { loading: "lazy", src: pictureOf(key, "small"), alt: "" }));
  const title = person.name || `a group of ${count(faces.length, "face")}`;
  const href = addressOf("people", person.name ? { person: person.name } : { group: faces[0] });
  const cover = make("a", { className: "cover", href, ariaLabel: `The faces of ${title}` }, ...pictures);
  const tick = make("input", {
    type: "checkbox",
    className: "tick",
    ariaLabel: `Tick ${title}`,
    checked: ticked.has(faces[0]),
  });
  tick.onclick = () => setTicks(faces, tick.checked);
  const footer = make("p", { className: "tools quiet" }, count(faces.length, "face"), ...actionsOf(person));
  for (const [at, control] of [cover, tick, ...$$("a, button", footer)].entries())
    control.dataset.place = `${position} ${at}`;
  return make("div", { className: "person" }, cover, tick, nameFormOf(person, position), footer);
}

/**
 * @param {Person} person
 * @param {string} position
 */
function nameFormOf(person, position) {
  const ariaLabel = person.name ? `The name of ${person.name}` : "Name of this group";
  const field = make("input", {
    className: "field",
    defaultValue: person.name,
    placeholder: "Add a name",
    ariaLabel,
    maxLength: 200,
  });
  field.setAttribute("list", "names");
  field.dataset.place = position;
  const form = make("form", {}, field);
  form.onsubmit = (event) => {
    event.preventDefault();
    const next = form.closest(".person")?.nextElementSibling;
    if (next && !person.name) $(".field", next).focus();
  };
  field.onkeydown = ({ key }) => key === "Escape" && form.reset();
  // A name counts on Enter, and also when the person moves on to the next field.
  field.onchange = async () => {
    const name = field.value.trim();
    if (!name) {
      if (person.name) remark("To take a name away, open the card and tick the faces");
      return form.reset();
    }
    if (!field.isConnected || field.value === field.defaultValue) return;
    field.defaultValue = field.value;
    setTicks(facesOf(person), false);
    const isMerge = all?.named?.some((other) => other !== person && other.name.toLowerCase() === name.toLowerCase());
    const naming = { name, is: facesOf(person), renames: Boolean(person.name) && !isMerge };
    const failure = await act(
      "name",
      { naming },
      `${isMerge ? "Merged" : "Named"} ${count(naming.is.length, "face")}: ${name}`,
    );
    if (failure) field.defaultValue = person.name;
    else if (opened?.person === person) amend({ person: name, group: "" }, { replace: true });
  };
  return form;
}

/** @param {Person} person */
function actionsOf({ name, proposed }) {
  if (!name) {
    const onclick = unlessTooQuick(() => {
      setTicks(proposed, false);
      act("hide", { keys: proposed, isOn: true }, `Hid ${count(proposed.length, "face")}`);
    });
    return [make("button", { className: "link hide", onclick, title: "For a stranger" }, "Hide")];
  }
  /** @type {HTMLElement[]} */
  const actions = [
    make("a", { className: "link", href: addressOf("photos", { where: conditionOf("person=", name) }) }, "Photos"),
  ];
  const onclick = () => {
    askAbout(name);
    show();
    $("#confirm").focus();
  };
  if (proposed.length > 0)
    actions.push(make("button", { className: "link", onclick }, `${proposed.length} to confirm`));
  return actions;
}

/** @param {Group} group */
function detailsOf({ title, faces, person }) {
  const heading = make(
    "div",
    { className: "tools heading" },
    make("a", { className: "button", href: "#people" }, "← People"),
  );
  if (person) heading.append(nameFormOf(person, "name"), ...actionsOf(person));
  else heading.append(make("h2", {}, title));
  heading.append(
    make("span", { className: "quiet" }, `${count(faces.length, "face")}. Tick some to name, move or hide them.`),
  );
  const tiles = faces.slice(0, shownCount).map((key, at) => {
    const tile = new Tile({ onTick: (isTicked) => setTicks([key], isTicked), ticksFirst: true });
    tile.image.loading = "lazy";
    tile.tick.checked = ticked.has(key);
    tile.tick.dataset.place = `face ${at}`;
    return tile.show({ key }).element;
  });
  return [heading, make("div", { className: "faces" }, ...tiles), ...moreOf(faces)];
}

/**
 * @param {string[]} faces
 * @param {boolean} isTicked
 */
function setTicks(faces, isTicked) {
  for (const face of faces) {
    if (isTicked) ticked.add(face);
    else ticked.delete(face);
  }
  showBar();
}

function showBar() {
  $("#faces-ticked").hidden = ticked.size === 0;
  $("#faces-ticked b").textContent = count(ticked.size, "face");
  $("#give-name").textContent = opened ? "Give this name" : "Merge under this name";
  say($("#not-them"), opened?.person ? `Not ${opened.person.name || "this person"}` : "");
  // Hiding takes the name from a face, which is too much to do to a whole person by one tick.
  const hasNamed = !opened && all?.named?.some(({ confirmed }) => ticked.has(confirmed[0]));
  say($("#hide"), hasNamed ? "" : (opened?.isHidden && "Show again") || "Hide");
}

function untick() {
  if ($("#faces-ticked").contains(document.activeElement)) $("#people").focus();
  ticked.clear();
  nameField.value = "";
  for (const tick of $$("#groups .tick")) Object.assign(tick, { checked: false });
  showBar();
}

/**
 * @param {string} name
 * @param {object} body
 * @param {string} label
 */
async function decide(name, body, label) {
  if (!(await act(name, body, `${count(ticked.size, "face")} ${label}`))) untick();
}

/** @type {import("./types.js").View} */
export const people = {
  update(_status, changed) {
    const { params } = here();
    params.delete("photo");
    if (String(params) !== place) {
      place = String(params);
      shownCount = atFirst;
      untick();
      show();
    }
    isOutdated ||= ["photos", "decisions", "jobs"].some((version) => changed.has(version));
    // New cards would wipe a name that is being typed. A new grouping also waits while the person works on these.
    const field = document.activeElement;
    const isInField = field instanceof HTMLInputElement && field.matches("#groups .field");
    const isTyping = isInField && field.value !== field.defaultValue;
    const isBusy =
      isTyping || isPressed || ((isInField || ticked.size > 0) && !changed.has("decisions") && !changed.has("saved"));
    if (isOutdated && !isBusy) load();
  },
};

$("#faces-ticked").onsubmit = (event) => {
  event.preventDefault();
  decide("name", { naming: { name: nameField.value, is: [...ticked] } }, `named ${nameField.value}`);
};
$("#not-them").onclick = () =>
  decide("name", { naming: { name: opened?.person?.name, isNot: [...ticked] } }, "taken out");
$("#hide").onclick = () =>
  decide("hide", { keys: [...ticked], isOn: !opened?.isHidden }, opened?.isHidden ? "shown again" : "hidden");
$("#untick-faces").onclick = untick;
for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(type, () => {
    isPressed = type === "pointerdown";
  });
}
