// The dialog that sets a project's question, its kind of answer and its encoder.
import { act } from "./actions.js";
import { $, $$, find, say, sentence } from "./dom.js";

/** @typedef {import("./types.js").Settings} Settings */

const dialog = find(HTMLDialogElement, "#settings");
const form = find(HTMLFormElement, "form", dialog);

/** @type {Settings} */
let present = {};
let hasAnswers = false;
// A project that names no encoder gets this one.
const usualEncoder = "siglip2";

/** @type {(name: string) => HTMLInputElement | RadioNodeList} */
const field = (name) => /** @type {HTMLInputElement | RadioNodeList} */ (form.elements.namedItem(name));

/** @param {import("./types.js").Status} status */
export function offerSettings({ settings, hasFixedEncoder, given }) {
  hasAnswers = given > 0;
  present = settings ?? {};
  $("#show-settings").hidden = !settings;
  $("#encoders").hidden = hasFixedEncoder;
}

// showKind shows only the fields of the chosen kind. The others are disabled, so that they need not be valid.
function showKind() {
  for (const details of $$("[data-kind]", form)) {
    details.hidden = details.dataset.kind !== field("kind").value;
    for (const input of details.querySelectorAll("input")) input.disabled = details.hidden;
  }
}

function open() {
  const {
    question = "",
    scale = { min: 1, max: 5 },
    ends = ["", ""],
    choices,
    pairs,
    encoder = usualEncoder,
  } = present;
  form.reset();
  let kind = "scale";
  if (choices) kind = "choices";
  if (pairs) kind = "pairs";
  const values = { question, kind, encoder, ...scale, low: ends[0], high: ends[1], choices: choices?.join(", ") ?? "" };
  for (const [name, value] of Object.entries(values)) field(name).value = String(value);
  $("#set-aside").hidden = !hasAnswers;
  say($(".note", form), "");
  showKind();
  dialog.showModal();
}

/** @returns {Settings} */
function wanted() {
  // A project may have an encoder that the dialog does not offer.
  const encoder = form.querySelector("[name=encoder]:checked") ? field("encoder").value : present.encoder;
  const common = { question: field("question").value, encoder: encoder === usualEncoder ? "" : encoder };
  switch (field("kind").value) {
    case "pairs":
      return { ...common, pairs: true };
    case "choices":
      return {
        ...common,
        choices: field("choices")
          .value.split(/[,;]/)
          .filter((choice) => choice.trim()),
      };
    default: {
      const scale = { min: Number(field("min").value), max: Number(field("max").value) };
      return { ...common, scale, ends: [field("low").value.trim(), field("high").value.trim()] };
    }
  }
}

form.onchange = showKind;
form.onsubmit = async (event) => {
  event.preventDefault();
  const isOn = find(HTMLInputElement, "#set-aside input").checked;
  const failure = await act("configure", { settings: wanted(), isOn }, "Saved the question", { isQuiet: true });
  if (!failure) return dialog.close();
  $("#set-aside").hidden &&= failure.cause !== "answers-exist";
  say($(".note", form), sentence(failure.message));
};
$("#show-settings").onclick = open;
// Space would open the dialog again, in the middle of the rating.
dialog.onclose = () => $("#rate").focus();
