// The controls above the photos. They change the address, and show what that says.
import { amend, conditionOf, here } from "./address.js";
import { latestOnly } from "./client.js";
import { $, $$, find, make, spellNumber, spellTime } from "./dom.js";

const search = find(HTMLInputElement, "#search");
const named = find(HTMLInputElement, "#named");
const least = find(HTMLInputElement, "#least");
const sort = find(HTMLSelectElement, "#sort");
const lists = $$("#filters select[name]").filter((list) => list instanceof HTMLSelectElement);
const leastStart = "score>=";

/** @type {Record<string, string>} */
const everything = {
  person: "Anyone",
  album: "Any album",
  folder: "Any folder",
  event: "Any event",
  score: "Any class",
  pick: "Not rejected",
};

/** @type {import("./types.js").Facets} */
let facets = {};

/**
 * conditionOn returns the rest of the address's first condition with that start, or "".
 * @param {string} start
 */
export function conditionOn(start) {
  const conditions = here().params.getAll("where");
  return (
    conditions
      .find((condition) => condition.startsWith(start))
      ?.slice(start.length)
      .trim() ?? ""
  );
}

/**
 * @param {string} start
 * @param {string} value
 */
function setCondition(start, value) {
  const others = here()
    .params.getAll("where")
    .filter((condition) => !condition.startsWith(start));
  amend({ where: [...others, value && conditionOf(start, value)] });
}

/** @type {(column: string, value: string) => string} */
function labelOf(column, value) {
  if (column === "event") return spellTime(value);
  if (column === "pick") return value === "keep" ? "Kept" : "Rejected";
  return column === "folder" && value === "." ? "The top folder" : value;
}

const askFacets = latestOnly();

// loadFacets fetches the values to choose among. Without them, the last ones serve.
export async function loadFacets() {
  const loaded = await askFacets("facets").catch(() => facets);
  if (JSON.stringify(loaded) === JSON.stringify(facets)) return;
  facets = loaded;
  $("#albums").replaceChildren(...(facets.album ?? []).map(({ value }) => new Option(value)));
  showLists();
}

function showLists() {
  for (const list of lists) {
    const chosen = conditionOn(`${list.name}=`);
    const values = facets[list.name] ?? [];
    const options = values.map(({ value, count }) => {
      return new Option(`${labelOf(list.name, value)} (${spellNumber(count)})`, value);
    });
    if (list.name === "event") options.reverse();
    if (chosen && !values.some(({ value }) => value === chosen)) options.push(new Option(chosen));
    list.replaceChildren(new Option(everything[list.name], ""));
    for (const option of options) list.append(option);
    list.value = chosen;
    list.hidden = !chosen && values.length < (list.name === "folder" ? 2 : 1);
    list.classList.toggle("active", Boolean(chosen));
  }
}

/**
 * showFilters shows the address.
 * @param {import("./types.js").Question} question
 */
export function showFilters({ hasClasses }) {
  const { params } = here();
  showLists();
  /** @type {[HTMLInputElement, string][]} */
  const texts = [
    [search, params.get("search") ?? ""],
    [named, params.get("named") ?? ""],
    [least, conditionOn(leastStart)],
  ];
  for (const [field, text] of texts) {
    if (field !== document.activeElement) field.value = text;
    field.classList.toggle("active", Boolean(text));
  }
  least.hidden = hasClasses;

  const byScore = hasClasses
    ? [["score", "By class"]]
    : [
        ["-score", "Best first"],
        ["score", "Worst first"],
      ];
  const orders = [
    ...byScore,
    ["-uncertainty", "Least certain first"],
    ["-taken", "Newest first"],
    ["taken", "Oldest first"],
  ];
  if (params.get("like") || params.get("search"))
    orders.unshift(["", params.get("like") ? "Most alike first" : "Best match first"]);
  sort.replaceChildren(...orders.map(([value, label]) => new Option(label, value)));

  const starts = [leastStart, ...lists.map((list) => `${list.name}=`)];
  const conditions = params.getAll("where");
  const chips = conditions
    .filter((condition) => !starts.some((start) => condition === conditionOf(start, conditionOn(start))))
    .map((condition) => chip(condition, { where: conditions.filter((other) => other !== condition) }));
  if (params.get("like")) chips.push(chip("Like one photo", { like: "" }));
  $("#chips").replaceChildren(...chips);
}

/**
 * showOrder shows the one that the photos have, which is by date while there are no scores.
 * @param {string} order
 */
export function showOrder(order) {
  sort.value = order;
  if (sort.selectedIndex < 0) sort.value = "-taken";
}

/**
 * chip shows a part of the address that no control does, and removes it when it is pressed.
 * @param {string} text
 * @param {Record<string, string | string[]>} without
 */
function chip(text, without) {
  return make(
    "button",
    { className: "button chip", ariaLabel: `Remove: ${text}`, onclick: () => amend(without) },
    `${text} ✕`,
  );
}

for (const list of lists) list.onchange = () => setCondition(`${list.name}=`, list.value);
least.onchange = () => setCondition(leastStart, least.value);
sort.onchange = () => amend({ sort: sort.value, like: "" });
named.oninput = () => amend({ named: named.value }, { replace: here().params.has("named") });
// New words may need a download and take a moment, so they wait for Enter.
search.oninput = () => search.value === "" && amend({ search: "" });
$("#filters").onsubmit = (event) => {
  event.preventDefault();
  const words = search.value.trim();
  if (words !== (here().params.get("search") ?? "")) amend({ search: words, sort: "", like: "" });
};

// A list that kept the focus after a choice by mouse would take the keys that are meant for the photos.
let isByPointer = false;
$("#filters").onpointerdown = () => {
  isByPointer = true;
};
$("#filters").onkeydown = () => {
  isByPointer = false;
};
$("#filters").onchange = ({ target }) => isByPointer && target instanceof HTMLSelectElement && $("#photos").focus();
