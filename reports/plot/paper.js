// Stands in for the little of a browser that the report's pictures use, and writes them as markup.

/** @type {{figure: string, styles: string, spelt: (text: string) => string, compare: (a: string, b: string) => number, cells: (text: string) => number}} */
const given = /** @type {any} */ (globalThis).host;
const paperWidth = 720;

const paperRuler = {
  font: "13px",
  /** @type {(text: string) => {width: number}} */
  measureText(text) {
    // About what Helvetica takes, in ems.
    const ems = [...text].reduce((sum, letter) => sum + (/[ ,.:fijlrt·-]/.test(letter) ? 0.3 : /[A-Zmw%…]/.test(letter) ? 0.8 : 0.56 * given.cells(letter)), 0);
    return { width: ems * Number(/([\d.]+)px/.exec(this.font)?.[1]) * (this.font.startsWith("600") ? 1.08 : 1) };
  },
};

Object.assign(globalThis, {
  document: { createElement: () => ({ getContext: () => paperRuler }) },
  getComputedStyle: () => ({ fontFamily: "" }),
  Intl: { Collator: function () { return { compare: given.compare }; } },
  distinct: (/** @type {string[]} */ values) => [...new Set(values)],
  svg: paperElement,
  paperFile,
});

/** @typedef {{markup: string}} PaperElement */
/** @typedef {PaperElement | string | false | undefined} PaperChild */

/**
 * @param {string | number} value
 * @returns {string}
 */
function escaped(value) {
  return given.spelt(String(value)).replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/**
 * A link becomes a plain group, and loses the area that a pointer would hit.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(PaperChild | PaperChild[])} children
 * @returns {PaperElement}
 */
function paperElement(tag, attributes, ...children) {
  if (attributes.class === "target") return { markup: "" };
  const name = tag === "a" ? "g" : tag;
  const spelt = Object.entries(attributes).filter(([key, value]) => value !== "" && !["href", "tabindex"].includes(key)).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  const content = children.flat().map((child) => (typeof child === "string" ? escaped(child) : child ? child.markup : ""));
  return { markup: `<${name}${spelt.join("")}>${content.join("")}</${name}>${name === "title" ? "" : "\n"}` };
}

/** @returns {string} */
function paperFile() {
  const { drawCurves, drawIntervals, addCaption, label } = /** @type {any} */ (globalThis);
  const figure = JSON.parse(given.figure);
  const drawing = (figure.kind === "curves" ? drawCurves : drawIntervals)(figure, figure.marks, paperWidth);
  if (figure.note) addCaption(drawing, figure.note, paperWidth);
  const title = [figure.simulated && "SIMULATED", figure.title].filter(Boolean).join(" · ");
  const [width, top] = [paperWidth + 24, title ? 36 : 8];
  const height = drawing.height + top + 8;
  return paperElement("svg", { xmlns: "http://www.w3.org/2000/svg", width, height, viewBox: `0 0 ${width} ${height}`, class: "picture", "font-family": "Helvetica, Arial, sans-serif" },
    { markup: `<style>\n${given.styles}\n</style>\n` }, paperElement("rect", { width, height, class: "sheet" }), title && label(title, 12, 18, "strong", paperWidth),
    paperElement("g", { transform: `translate(12 ${top})` }, drawing.nodes)).markup;
}
