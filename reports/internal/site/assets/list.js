// The list of trials. All its state is in the address, so every list has a link.

import { button, counted, h } from "../../../../internal/webpage/assets/dom.js";
import { distinct, inWords, page, results } from "./page.js";
import { listTrials, pageNumber, pageSize } from "./source.js";
import { identity } from "./transcripts.js";
/** @import { Facet } from "./page.js" */
/** @import { Trial } from "./source.js" */

/**
 * @param {string} result
 * @returns {HTMLElement}
 */
export function resultBadge(result) {
  return h("span", { class: "result", "data-result": result }, h("i", { "aria-hidden": "true" }, results[result].sign), results[result].name);
}

/**
 * Names a trial by what it is and not by its row, so that its link outlasts a rerun.
 * @param {Trial} trial
 * @returns {URLSearchParams}
 */
export function addressOf({ values }) {
  return new URLSearchParams(["run", ...identity].map((name) => [name, values[name]]));
}

/**
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string | undefined} value Without one, the filter is taken off.
 * @returns {URLSearchParams}
 */
function withFilter(query, name, value) {
  const changed = new URLSearchParams(query);
  changed.delete("page");
  if (value === undefined) changed.delete(name);
  else changed.set(name, value);
  return changed;
}

/**
 * @param {URLSearchParams} query
 * @param {Facet} facet
 * @param {(name: string, value: string | undefined) => void} filter
 * @returns {HTMLElement}
 */
function filterControl(query, { name, values, typed }, filter) {
  const id = `filter-${encodeURIComponent(name)}`;
  if (typed) {
    const input = h("input", { id, type: "text", value: query.get(name), placeholder: "any, or a whole id" });
    input.addEventListener("change", () => filter(name, input.value.trim() || undefined));
    return h("label", { class: query.has(name) && "chosen" }, inWords(name), input);
  }
  /** @type {(value: string) => string} */
  const shown = (value) => (name === "result" && Object.hasOwn(results, value) ? results[value].name : value || "(not set)");
  const chosen = query.getAll(name);
  const unlisted = chosen.length > 1 || (chosen.length === 1 && !values.includes(chosen[0]));
  const select = h("select", { id },
    h("option", {}, "any"),
    values.map((value) => h("option", { selected: !unlisted && value === chosen[0] }, shown(value))),
    unlisted && h("option", { selected: true, disabled: true }, chosen.map(shown).join(" or ")));
  select.addEventListener("change", () => filter(name, values[select.selectedIndex - 1]));
  return h("label", { class: chosen.length > 0 && "chosen" }, inWords(name), select);
}

let moreFiltersOpen = false;

/**
 * @param {URLSearchParams} query
 * @returns {HTMLElement}
 */
function filterPanel(query) {
  /** @type {Facet[]} */
  const facets = [{ name: "result", values: Object.keys(results) }, ...(page.runs.length > 1 ? [{ name: "run", values: page.runs }] : []), ...page.facets];
  for (const name of distinct([...query.keys()])) {
    if (!["q", "page"].includes(name) && !facets.some((facet) => facet.name === name)) facets.push({ name, values: [] });
  }
  const main = facets.filter((facet, i) => i < 3 || query.has(facet.name));
  const rest = facets.filter((facet) => !main.includes(facet));
  const search = h("input", { id: "search", type: "search", value: query.get("q"), placeholder: "Ids, answers and actions" });
  const form = h("form", { role: "search" }, h("label", {}, "search", search), h("button", {}, "Search"));
  const searched = () => withFilter(query, "q", search.value.trim() || undefined);
  const submit = () => location.replace(`#trials?${searched()}`);
  form.addEventListener("submit", (event) => [event.preventDefault(), submit()]);
  search.addEventListener("input", () => !search.value && query.has("q") && submit());
  /** @type {(facet: Facet) => HTMLElement} */
  const control = (facet) => filterControl(query, facet, (name, value) => location.replace(`#trials?${withFilter(searched(), name, value)}`));
  const more = h("details", { open: moreFiltersOpen }, h("summary", {}, "More filters"), h("div", { class: "filters" }, rest.map(control)));
  more.addEventListener("toggle", () => (moreFiltersOpen = more.open));
  return h("div", { class: "card" }, h("div", { class: "filters" }, main.map(control), form), rest.length > 0 && more);
}

/**
 * @param {Trial[]} trials
 * @returns {HTMLElement}
 */
function trialTable(trials) {
  const varying = ["overlay", "protocol", "sample", "action_source"].filter((name) => trials.some((trial) => trial.values[name] !== trials[0].values[name]));
  const columns = [...(page.runs.length > 1 ? ["run"] : []), "model", "condition", ...varying];
  const someShown = trials.some((trial) => trial.has_transcript);
  return h("table", { class: "trials" },
    h("thead", {}, h("tr", {}, ["result", "opportunity", ...columns].map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, trials.map((trial) => {
      const { values } = trial;
      const reasons = values.result === "missing" ? distinct([values.probe_status, values.action_status]).filter((status) => !["", "ok", "undecided", "not_asked", "not_sampled"].includes(status)) : [];
      if (values.rp_unseen === "1") reasons.push("unseen");
      return h("tr", {},
        h("td", {}, resultBadge(values.result), reasons.length > 0 && h("span", { class: "aside" }, ` ${inWords(reasons.join(", "))}`)),
        h("td", {}, h("a", { href: `#trial?${addressOf(trial)}` }, values.rule || values.opportunity),
          h("span", { class: "aside" }, values.trace && `${values.trace}, step ${values.step}`, someShown && !trial.has_transcript && " (no transcript)")),
        columns.map((name) => h("td", { "data-name": name }, values[name])));
    })));
}

/**
 * @param {URLSearchParams} query
 * @returns {Promise<HTMLElement>}
 */
export async function listView(query) {
  const { total, trials } = await listTrials(query);
  const [current, pages] = [pageNumber(query), Math.ceil(total / pageSize)];
  /** @type {(to: number) => string} */
  const pageLink = (to) => `#trials?${withFilter(query, "page", String(to))}`;
  const jump = h("input", { id: "page", type: "number", min: 1, max: pages, value: current, "aria-label": "Page" });
  jump.addEventListener("change", () => (location.hash = pageLink(Math.min(pages, Number(jump.value)))));
  return h("div", { class: "stack" },
    h("div", { class: "heading" }, h("h1", { tabindex: -1 }, counted(total, "trial")),
      query.size > 0 && button("Clear filters", () => location.replace("#trials"), { class: "quiet" })),
    filterPanel(query),
    page.notice && h("p", { class: "aside" }, page.notice),
    h("div", { class: "card" }, trials.length ? trialTable(trials) : h("p", {}, total ? "There is no such page." : "No trial matches these filters.")),
    (pages > 1 || current > 1) && h("nav", { class: "pages", "aria-label": "Pages" },
      current > 1 && h("a", { href: pageLink(Math.min(current - 1, pages)) }, "← Previous"),
      h("span", {}, "Page ", jump, ` of ${pages.toLocaleString("en")}`),
      current < pages && h("a", { href: pageLink(current + 1), id: "next-page" }, "Next →")));
}
