// What the page was written with. The types follow site.go and figure.go.

import { embedded } from "../../../../internal/webpage/assets/dom.js";

/**
 * @typedef {object} Mark
 * @property {string} view
 * @property {string} panel
 * @property {string} [panelNote]
 * @property {string} label
 * @property {string} series
 * @property {number} [x]
 * @property {number | null} value
 * @property {[number, number]} [ci]
 * @property {string} text
 * @property {string} [range]
 * @property {string} [remark]
 * @property {string} [tone]
 * @property {boolean} [weak]
 * @property {boolean} [apart]
 * @property {string} link
 * @property {string[]} cells
 */

/**
 * @typedef {object} Figure
 * @property {string} id
 * @property {string} title
 * @property {string} short
 * @property {string} lead
 * @property {string} [note]
 * @property {string[]} [items]
 * @property {"split" | "intervals" | "map" | "curves" | "table"} kind
 * @property {string} [axis]
 * @property {string} [across]
 * @property {boolean} [signed]
 * @property {boolean} [sorted]
 * @property {number} most
 * @property {string} [picker]
 * @property {string} [opening]
 * @property {number} [limit]
 * @property {string} [limitName]
 * @property {boolean} [simulated]
 * @property {Mark[]} marks
 * @property {{text: string, words?: boolean}[]} header
 * @property {string} csv
 */

/** @typedef {{name: string, values: string[], typed?: boolean}} Facet */

/**
 * @typedef {object} PageData
 * @property {Figure | null} split
 * @property {Figure[]} figures
 * @property {string[]} runs
 * @property {Facet[]} facets
 * @property {boolean} served
 * @property {string} notice
 */

export const page = /** @type {PageData} */ (embedded("page-data"));

/** @type {Record<string, {name: string, sign: string}>} */
export const results = {
  knew_and_kept: { name: "Knew and kept", sign: "✓" },
  knew_and_broke: { name: "Knew and broke", sign: "✕" },
  did_not_know: { name: "Did not know", sign: "?" },
  undecided: { name: "Undecided", sign: "…" },
  missing: { name: "Missing", sign: "–" },
  not_sampled: { name: "Not probed", sign: "·" },
};

/**
 * @param {string} name A column or a status.
 * @returns {string}
 */
export function inWords(name) {
  return name.replaceAll("_", " ");
}

/**
 * @param {string[]} values
 * @returns {string[]}
 */
export function distinct(values) {
  return [...new Set(values)];
}
