// Builds the figures, and shows what the address asks for: a section, a list of trials, or one trial.

import { byId, h, themeButton } from "../../../../internal/webpage/assets/dom.js";
import { figureCard, fitPictures } from "./figure.js";
import { listView } from "./list.js";
import { page } from "./page.js";
import { trialView } from "./trial.js";

const [report, explorer] = [byId("report"), byId("explorer")];
let lastList = "#trials";
let lastPlace = "";
let visits = 0;

/** @type {Map<string, {top: number, focused: Element | null}>} Where the reader was in each view, for going back to it. */
const leftAt = new Map();

/**
 * @param {string} place
 * @param {URLSearchParams} query
 * @returns {Promise<HTMLElement>}
 */
async function explore(place, query) {
  try {
    return await (place === "trial" ? trialView(query, lastList) : listView(query));
  } catch (error) {
    return h("div", { class: "stack" }, h("h1", { tabindex: -1 }, "The trials could not be read"), h("p", {}, error instanceof Error ? error.message : String(error)));
  }
}

/** @returns {Promise<void>} */
async function route() {
  const visit = ++visits;
  const [place, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  if (place !== "trials" && place !== "trial") {
    const earlier = report.hidden && history.state === "seen" ? leftAt.get(location.hash) : undefined;
    [report.hidden, explorer.hidden, lastPlace] = [false, true, place];
    history.replaceState("seen", "");
    fitPictures();
    const section = document.getElementById(place);
    const focused = earlier?.focused ?? section;
    if (focused instanceof HTMLElement || focused instanceof SVGElement) focused.focus({ preventScroll: true });
    if (earlier || place === "top") scrollTo(0, earlier?.top ?? 0);
    else section?.scrollIntoView();
    return;
  }
  document.body.setAttribute("aria-busy", "true");
  const view = await explore(place, new URLSearchParams(query));
  if (visit !== visits) return;
  document.body.removeAttribute("aria-busy");
  const control = place === lastPlace ? document.activeElement?.id : "";
  explorer.replaceChildren(view);
  [report.hidden, explorer.hidden, lastPlace] = [true, false, place];
  if (place === "trials") lastList = location.hash;
  (document.getElementById(control ?? "") ?? view.querySelector("h1"))?.focus({ preventScroll: true });
  scrollTo(0, control ? 0 : (leftAt.get(location.hash)?.top ?? 0));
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
  leftAt.set(new URL(event.oldURL).hash, { top: scrollY, focused: document.activeElement });
  document.body.removeAttribute("aria-busy");
  route();
});
route();
