// The trials on one opportunity: which of them a link means, and which can be set beside it.

import { h } from "../../../../internal/webpage/assets/dom.js";
import { addressOf, resultBadge } from "./list.js";
import { page } from "./page.js";
import { identity } from "./transcripts.js";
/** @import { Trial } from "./source.js" */

/** @typedef {{trial: Trial, factor: string, key: string}} Sibling It differs in one factor, and its key names it in a link. */

const factors = ["model", "condition", "overlay", "protocol", "sample", "action_source"];

/**
 * Runs count as models, since two runs may differ in just that.
 * @param {Trial} trial
 * @param {string} factor
 * @returns {string}
 */
function levelOf({ values }, factor) {
  return factor === "model" && page.runs.length > 1 ? `${values.model} in ${values.run}` : values[factor];
}

/**
 * @param {Trial} trial
 * @param {string} [factor]
 * @returns {string}
 */
export function whose(trial, factor = "model") {
  return factor === "model" ? levelOf(trial, factor) : `${factor.replace("_", " ")} ${levelOf(trial, factor)}`;
}

/**
 * A link that names none of the page's runs means the last, which the page describes.
 * @param {Trial[]} trials
 * @param {URLSearchParams} address
 * @returns {Trial | undefined}
 */
export function meantBy(trials, address) {
  const named = address.get("run") ?? "";
  const run = page.runs.findLast((name) => name === named) ?? page.runs.findLast((name) => name.endsWith(`/${named}`)) ?? page.runs.at(-1);
  return trials.find(({ values }) => values.run === run && identity.every((name) => !address.has(name) || address.get(name) === values[name]));
}

/**
 * @param {Trial} trial
 * @param {Trial[]} trials
 * @returns {Sibling[]}
 */
export function siblingsOf(trial, trials) {
  return trials.flatMap((other) => {
    const [factor, ...more] = factors.filter((name) => levelOf(other, name) !== levelOf(trial, name));
    return factor && more.length === 0 ? [{ trial: other, factor, key: whose(other, factor) }] : [];
  });
}

/**
 * @param {Trial} trial
 * @param {Sibling[]} siblings
 * @param {Sibling | undefined} beside
 * @returns {HTMLElement}
 */
export function siblingsView(trial, siblings, beside) {
  const link = `#trial?${addressOf(trial)}`;
  return h("nav", { class: "others", "aria-label": "Other trials on this opportunity" },
    h("h2", {}, "Set beside another", beside && h("a", { href: link }, "Show alone")),
    factors.flatMap((factor) => {
      const links = siblings.filter((other) => other.factor === factor).map((other) =>
        h("a", { href: `${link}&${new URLSearchParams({ beside: other.key })}`, "aria-current": other === beside && "true" },
          levelOf(other.trial, factor), resultBadge(other.trial.values.result)));
      return links.length ? [h("span", { class: "aside" }, factor), h("div", { "data-factor": factor }, links)] : [];
    }));
}
