// What the pictures share. They place the numbers that they are given, and compute no statistic.

import { svg } from "../../../../internal/webpage/assets/dom.js";
import { distinct } from "./page.js";
/** @import { Figure, Mark } from "./page.js" */

/** @typedef {{nodes: SVGElement[], height: number, width?: number}} Drawing */
/** @typedef {{name: string, swatch: (x: number, y: number) => SVGElement}} Key */

/** Below this width, labels stand above their rows. */
export const narrow = 560;

const ruler = document.createElement("canvas").getContext("2d");
const naturalOrder = new Intl.Collator("en", { numeric: true });

/**
 * @param {string} text
 * @param {string} [font]
 * @returns {number}
 */
export function widthOf(text, font = "13px") {
  if (!ruler) return text.length * 7;
  ruler.font = `${font} ${getComputedStyle(document.documentElement).fontFamily}`;
  return ruler.measureText(text).width;
}

/**
 * @param {string[]} texts
 * @param {string} [font]
 * @returns {number}
 */
export function widest(texts, font) {
  return distinct(texts).reduce((most, text) => Math.max(most, widthOf(text, font)), 0);
}

/**
 * Takes out a name's middle, since names often differ only at the end. If a peer would then read the same, it keeps where they part.
 * @param {string[]} letters
 * @param {number} kept
 * @param {string[][]} peers
 * @returns {string}
 */
function abridged(letters, kept, peers) {
  /** @type {(name: string[]) => string} */
  const ends = (name) => (name.length <= kept ? name : [...name.slice(0, Math.ceil(kept / 2)), "…", ...name.slice(name.length - Math.floor(kept / 2))]).join("");
  const rivals = peers.filter((peer) => peer.join("") !== letters.join("") && ends(peer) === ends(letters));
  const head = Math.floor(kept / 3);
  if (rivals.length === 0 || head === 0) return ends(letters);
  let parting = letters.findIndex((letter, i) => i === letters.length - 1 || rivals.some((rival) => rival[i] !== letter));
  for (let back = 1; back < head && /[\p{L}\p{N}]/u.test(letters[parting - 1]); back += 2) parting--;
  return `${letters.slice(0, head).join("")}…${abridged(letters.slice(parting), kept - head - 1, rivals.map((rival) => rival.slice(parting)))}`;
}

/**
 * Writes a text, shortened if it does not fit.
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {string} [kind]
 * @param {number} [room]
 * @param {string[]} [peers] The names that it must still be told from.
 * @returns {SVGElement}
 */
export function label(text, x, y, kind = "", room = Infinity, peers = []) {
  const font = kind.includes("strong") ? "600 13px" : kind.includes("small") ? "11.5px" : "13px";
  const letters = [...text];
  let shown = text;
  for (let kept = Math.min(letters.length - 1, 120); room < Infinity && kept > 3 && widthOf(shown, font) > room; kept--) {
    shown = abridged(letters, kept, peers.map((peer) => [...peer]));
  }
  return svg("text", { x, y: y + 4.5, class: kind }, shown, shown !== text && svg("title", {}, text));
}

/**
 * Writes a small text over as many lines as it takes.
 * @param {Drawing} drawing
 * @param {string} text
 * @param {number} width
 */
export function addCaption(drawing, text, width) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (widthOf(longer, "11.5px") > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  for (const line of lines) {
    drawing.nodes.push(label(line, 0, drawing.height + 8, "small"));
    drawing.height += 16;
  }
}

/**
 * @param {Drawing} drawing
 * @param {Key[]} keys
 * @param {number} width
 */
export function addKeys(drawing, keys, width) {
  let x = 0;
  for (const key of keys) {
    const room = widthOf(key.name, "11.5px") + 38;
    if (x > 0 && x + room - 18 > width) [x, drawing.height] = [0, drawing.height + 20];
    drawing.nodes.push(key.swatch(x + 7, drawing.height + 10), label(key.name, x + 20, drawing.height + 10, "small"));
    x += room;
  }
  if (keys.length) drawing.height += 22;
}

/**
 * @param {Figure} figure
 * @param {string[]} labels
 * @returns {string[]}
 */
export function inOrder(figure, labels) {
  const found = distinct(labels);
  return figure.sorted ? found.sort((a, b) => Number(b === "none") - Number(a === "none") || naturalOrder.compare(a, b)) : found;
}

/**
 * Returns round ticks that span all of a figure's views, so that its scale holds still.
 * @param {Figure} figure
 * @returns {number[]}
 */
export function ticksOf(figure) {
  let [low, high] = [0, Math.max(0.05, figure.limit ?? 0)];
  for (const value of figure.marks.flatMap((mark) => [mark.value ?? 0, ...(mark.ci ?? [])])) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (!figure.signed && high > 0.6) return [0, 0.5, 1];
  const step = [0.025, 0.05, 0.1, 0.2, 0.25, 0.5].find((size) => Math.ceil(high / size) - Math.floor(low / size) <= 3) ?? 0.5;
  const ticks = [];
  for (let i = Math.floor(low / step); i <= Math.ceil(high / step); i++) ticks.push(i * step);
  return ticks;
}

/**
 * @param {number} tick
 * @param {boolean} [signed]
 * @returns {string}
 */
export function tickText(tick, signed) {
  const number = Number((tick * 100).toFixed(1));
  return signed ? `${number > 0 ? "+" : ""}${number}` : `${number}%`;
}

/**
 * Returns the fewest columns that lay the panels out in as few rows as fit.
 * @param {number} panels
 * @param {number} fitting
 * @returns {number}
 */
export function columnsFor(panels, fitting) {
  return Math.ceil(panels / Math.ceil(panels / Math.max(1, Math.floor(fitting))));
}

/**
 * @param {number} series
 * @param {number} x
 * @param {number} y
 * @param {string} [kind]
 * @returns {SVGElement}
 */
export function point(series, x, y, kind = "") {
  const shapes = ["m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m0-5 5 5-5 5-5-5z", "m-3.5-3.5h7v7h-7z", "m0-4.5 4.5 8h-9z", "m0 4.5 4.5-8h-9z"];
  return svg("path", { d: `M${x} ${y}${shapes[series % shapes.length]}`, class: `point ${kind}` });
}

/** @type {Key} */
export const weakKey = { name: "hollow: fewer than five tasks, too few to trust", swatch: (x, y) => point(0, x, y, "weak") };

/**
 * Makes a mark open its trials, and say its numbers to a pointer or a screen reader.
 * @param {Mark} mark
 * @param {(SVGElement | false | undefined)[]} parts
 * @param {string} [series]
 * @returns {SVGElement}
 */
export function linked(mark, parts, series = mark.series) {
  const name = [mark.panel, mark.label, series].filter(Boolean).join(", ");
  const said = [mark.text, mark.range && `95% CI ${mark.range}`, mark.remark, mark.weak && mark.value !== null && "too few tasks to trust"];
  const kind = [mark.weak && "weak", mark.tone].filter(Boolean).join(" ");
  return svg("a", { href: mark.link, class: kind, tabindex: -1 }, svg("title", {}, `${name}: ${said.filter(Boolean).join("; ")}`), parts);
}

/**
 * @param {string} id
 * @returns {SVGElement}
 */
export function patterns(id) {
  return svg("defs", {},
    svg("pattern", { id: `${id}-hatch`, width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, svg("rect", { width: 1.2, height: 6, class: "texture" })),
    svg("pattern", { id: `${id}-dots`, width: 5, height: 5, patternUnits: "userSpaceOnUse" }, svg("circle", { cx: 2, cy: 2, r: 0.9, class: "texture" })));
}
