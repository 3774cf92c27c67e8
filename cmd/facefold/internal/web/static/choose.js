// The page that offers folders to open.
import { call } from "./client.js";
import { $, $$, find } from "./dom.js";
import { makeChooser } from "./folders.js";

const enter = makeChooser($("#chooser"), "Open this folder", async (path) => {
  await call("open", { path });
  location.assign("./");
});
enter("");

for (const recent of $$("#recent button")) {
  recent.onclick = () => {
    find(HTMLInputElement, "#chooser input").value = recent.getAttribute("value") ?? "";
    find(HTMLFormElement, "#chooser form").requestSubmit();
  };
}
