// One photo, large, with why it has its score. It is open while the address names a photo.
import { addressOf, amend, go, here } from "./address.js";
import { showAnswers } from "./answers.js";
import { failureOf, latestOnly, pictureOf } from "./client.js";
import { $, $$, find, make, say, spellTime } from "./dom.js";
import { correct } from "./photos.js";

/** @typedef {import("./types.js").Photo} Photo */

const dialog = find(HTMLDialogElement, "#closeup");
const stage = $(".stage", dialog);
const askForPhoto = latestOnly();
const askWhy = latestOnly();

/** @type {Photo | null} */
let photo = null;
let opened = "";

/**
 * @param {import("./types.js").Status} status
 * @param {Set<string>} changed
 * @param {import("./types.js").View} view It is the one behind the close-up.
 */
export function updateCloseUp({ question }, changed, view) {
  if (changed.has("edition")) {
    showAnswers($(".answers", dialog), question, (value) => correct(photo?.key ?? opened, value));
    stage.replaceChildren(); // the photo may have been turned
    setZoom(false);
  }
  // Among bursts, the digits mean the frames.
  $("#correction").hidden = $("#clear").hidden = question.hasPairs || here().view === "bursts";
  $("#before").hidden = $("#after").hidden = !view.step;
  $("#before").onclick = () => view.step?.(-1);
  $("#after").onclick = () => view.step?.(1);

  const key = here().params.get("photo") ?? "";
  if (key !== opened) {
    photo = null;
    setZoom(false);
    stage.replaceChildren();
    $("#why").hidden = true;
  }
  opened = key;
  if (!key) return dialog.close();
  if (!dialog.open) {
    $(".saved", dialog).textContent = "";
    dialog.showModal();
  }
  if (changed.size > 0) load();
}

async function load() {
  try {
    [photo] = await askForPhoto("photos", { keys: [opened] });
  } catch (error) {
    stage.replaceChildren(failureOf(error).message);
  }
  if (!photo || !opened) return;
  if (!stage.querySelector("img")) showPicture(photo);
  $("#closeup-name").textContent = photo.id;
  $(".score", dialog).textContent = photo.score || "No score";
  $(".range", dialog).textContent = photo.range;
  $(".note", dialog).textContent = photo.note;
  for (const button of $$(".answers button", dialog)) {
    button.ariaPressed = String(photo.rating.split(", ").includes(button.getAttribute("value") ?? ""));
  }
  find(HTMLButtonElement, "#clear").disabled = !photo.rating;
  showFacts(photo);
  showWhy(photo).catch(() => $("#why").toggleAttribute("hidden", true)); // the close-up serves without it
}

/** @param {Photo} shown */
function showPicture({ key, id, note }) {
  const image = make("img", { src: pictureOf(key, "large"), alt: id, draggable: false });
  image.onerror = () => stage.contains(image) && stage.replaceChildren(note || "This photo cannot be shown.");
  // The thumbnail is there at once, and shows until the large picture is.
  image.style.backgroundImage = `url("${pictureOf(key, "small")}")`;
  stage.replaceChildren(image);
}

/** @param {Photo} shown */
function showFacts({ facts }) {
  /** @type {[string, string[] | null | undefined][]} */
  const rows = [
    ["Taken", facts.taken?.map(spellTime)],
    ["People", facts.person],
    ["Albums", facts.album],
    ["Pick", facts.pick],
  ];
  const known = rows.filter(([, values]) => values?.length);
  $("#facts").replaceChildren(
    ...known.flatMap(([name, values]) => [make("dt", {}, name), make("dd", {}, values?.join(", ") ?? "")]),
  );
}

/** @param {Photo} shown */
async function showWhy({ key }) {
  /** @type {{text: string, influences: Photo[]}} */
  const { text, influences } = await askWhy("why", { key });
  if (photo?.key !== key) return;
  $("#why").hidden = !text;
  say($("#why p"), influences.length > 0 ? `${text} Of the other photos, these moved it most:` : text);
  const figures = influences.map(({ key, id, score, rating }) => {
    const caption = make("figcaption", {}, rating ? `${score}\nrated ${rating}` : score);
    return make("figure", { title: id }, make("img", { src: pictureOf(key, "small"), alt: id }), caption);
  });
  $("#why .strip").replaceChildren(...figures);
}

/**
 * setZoom shows a pixel of the photo on each of the screen's, around a point that is given in shares of the stage.
 * @param {boolean} isZoomed
 */
async function setZoom(isZoomed, across = 0.5, down = 0.5) {
  $("#zoom").ariaPressed = String(isZoomed);
  stage.classList.remove("zoomed");
  stage.classList.toggle("waiting", isZoomed);
  stage.querySelector(".full")?.remove();
  if (!isZoomed || !photo) return;
  const { key, id } = photo;
  const full = make("img", { className: "full", src: pictureOf(key, "full"), alt: id, draggable: false });
  const isDecoded = await full.decode().then(
    () => true,
    () => false,
  );
  if (photo?.key !== key || !stage.classList.contains("waiting")) return;
  if (!isDecoded) return setZoom(false);
  full.style.width = `${full.naturalWidth / devicePixelRatio}px`;
  stage.classList.replace("waiting", "zoomed");
  stage.append(full);
  stage.scrollTo(across * (stage.scrollWidth - stage.clientWidth), down * (stage.scrollHeight - stage.clientHeight));
  stage.focus();
}

const isZoomed = () => $("#zoom").ariaPressed === "true";
let dragged = 0;

stage.onpointerdown = () => {
  dragged = 0;
};
stage.onpointermove = ({ buttons, pointerType, movementX, movementY }) => {
  if (buttons !== 1 || pointerType !== "mouse") return;
  dragged += Math.hypot(movementX, movementY);
  stage.scrollBy(-movementX, -movementY);
};
stage.onclick = ({ clientX, clientY, detail }) => {
  const { x, y, width, height } = stage.getBoundingClientRect();
  if (dragged < 5 && detail < 2) setZoom(!isZoomed(), (clientX - x) / width, (clientY - y) / height);
};
$("#zoom").onclick = () => setZoom(!isZoomed());
$("#clear").onclick = () => photo && correct(photo.key, "");
$("#like").onclick = () => photo && go(addressOf("photos", { like: photo.key }));
dialog.onclose = () => !dialog.open && amend({ photo: "" }, { replace: true });
