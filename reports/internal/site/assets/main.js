// Builds the figures, and shows what the address asks for: a section, a list of trials, or one trial.

import { byId, h, themeButton } from "../../../../internal/webpage/assets/dom.js";
import { figureCard, fitPictures } from "./figure.js";
import { listView } from "./list.js";
import { page } from "./page.js";
import { leaveSpot, returnToSpot, trail } from "./trail.js";
import { trialView } from "./trial.js";

const [report, explorer] = [byId("report"), byId("explorer")];
let lastPlace = "";
let visits = 0;

/**
 * @param {string} place
 * @param {URLSearchParams} query
 * @returns {Promise<HTMLElement>}
 */
async function explore(place, query) {
  try {
    return await (place === "trial" ? trialView(query, trail.list) : listView(query));
  } catch (error) {
    return h("div", { class: "stack" }, h("h1", { tabindex: -1 }, "The trials could not be read"), h("p", {}, error instanceof Error ? error.message : String(error)));
  }
}

/** @param {string} place */
function showSection(place) {
  [report.hidden, explorer.hidden] = [false, true];
  fitPictures();
  const section = document.getElementById(place);
  section?.focus({ preventScroll: true });
  if (place === "top" || !place) scrollTo(0, 0);
  else section?.scrollIntoView();
}

/**
 * A filter that was just used keeps the focus. A new page of the list gives it to the first row.
 * @param {HTMLElement} view
 */
function showTrials(view) {
  const used = explorer.hidden ? null : document.activeElement;
  const turned = used?.closest(".pages");
  explorer.replaceChildren(view);
  [report.hidden, explorer.hidden] = [true, false];
  const control = turned ? view.querySelector(".trials a") : document.getElementById(used?.id ?? "");
  if (control instanceof HTMLInputElement && used instanceof HTMLInputElement) control.value = used.value;
  (control instanceof HTMLElement ? control : view.querySelector("h1"))?.focus({ preventScroll: true });
  scrollTo(0, 0);
  if (turned) control?.scrollIntoView({ block: "nearest" });
}

/** @returns {Promise<void>} */
async function route() {
  const visit = ++visits;
  const [place, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  const returning = history.state === "seen" || (lastPlace === "trial" && place === "trials");
  if (place === "trials" || place === "trial") {
    document.body.setAttribute("aria-busy", "true");
    const view = await explore(place, new URLSearchParams(query));
    if (visit !== visits) return;
    showTrials(view);
  } else {
    showSection(place);
  }
  document.body.removeAttribute("aria-busy");
  history.replaceState("seen", "");
  if ((lastPlace = place) === "trials") trail.list = location.hash;
  if (returning) returnToSpot();
}

document.querySelector(".masthead")?.append(themeButton());
if (page.split) byId("top").append(figureCard(page.split));
byId("about").before(...page.figures.map(figureCard));
byId("contents").append(...page.figures.map((figure) => h("a", { href: `#${figure.id}` }, figure.short)), h("a", { href: "#about" }, "About"));

new ResizeObserver(() => requestAnimationFrame(() => matchMedia("print").matches || fitPictures())).observe(report);
addEventListener("beforeprint", () => fitPictures(true));
addEventListener("afterprint", () => fitPictures());

history.scrollRestoration = "manual";
addEventListener("hashchange", (event) => {
  leaveSpot(new URL(event.oldURL).hash);
  route();
});
addEventListener("pagehide", () => leaveSpot(location.hash));
route();
