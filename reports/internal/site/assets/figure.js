// A figure's card: its picture, its table and its downloads.

import { button, h, svg, withCode } from "../../../../internal/webpage/assets/dom.js";
import { distinct } from "./page.js";
import { addCaption, label } from "./plot.js";
import { drawCurves } from "./plot_curves.js";
import { drawIntervals } from "./plot_intervals.js";
import { drawMap } from "./plot_map.js";
import { drawSplit } from "./plot_split.js";
/** @import { Figure, Mark } from "./page.js" */

/** The width of a picture that is saved or printed. */
const paperWidth = 900;
const painted = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "stroke-opacity", "paint-order", "font-size", "font-weight", "font-style", "text-anchor"];

/**
 * @param {Figure} figure
 * @param {Mark[]} marks
 * @param {number} width
 * @returns {SVGSVGElement}
 */
function picture(figure, marks, width) {
  const draw = { split: drawSplit, map: drawMap, curves: drawCurves, intervals: drawIntervals, table: drawIntervals }[figure.kind];
  const drawing = draw(figure, marks, width);
  const most = Math.max(distinct(marks.map((mark) => mark.label)).length, distinct(marks.map((mark) => mark.series)).length);
  if (most > figure.most && ["map", "intervals"].includes(figure.kind)) addCaption(drawing, `The first ${figure.most} of ${most} are drawn. The table has them all.`, width);
  const size = { width: drawing.width ?? width, height: drawing.height };
  const element = svg("svg", { ...size, viewBox: `0 0 ${size.width} ${size.height}`, class: "picture", role: "group", "aria-label": `${figure.title}. Arrow keys move between its values.` }, drawing.nodes);
  moveByArrows(element);
  return element;
}

/**
 * Makes a picture one stop for the Tab key, however many links it has.
 * @param {SVGSVGElement} element
 */
function moveByArrows(element) {
  const links = [...element.querySelectorAll("a")];
  links[0]?.setAttribute("tabindex", "0");
  element.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    links[links.findIndex((link) => link === event.target) + step]?.focus();
  });
}

/**
 * Returns a picture as a file of its own, with its title and its styles written into it.
 * @param {Figure} figure
 * @param {Mark[]} marks
 * @param {string} view
 * @returns {string}
 */
function pictureFile(figure, marks, view) {
  const drawn = picture(figure, marks, paperWidth);
  const [width, height] = [drawn.width.baseVal.value + 40, drawn.height.baseVal.value + 68];
  const title = [figure.simulated && "SIMULATED", figure.title, view].filter(Boolean).join(" · ");
  const file = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, class: "picture paper" },
    svg("rect", { width, height, class: "sheet" }), label(title, 20, 24, "strong"), svg("g", { transform: "translate(20 48)" }, [...drawn.childNodes]));
  document.body.append(file);
  for (const part of file.querySelectorAll("[class], text")) {
    const style = getComputedStyle(part);
    for (const name of painted) part.setAttribute(name, style.getPropertyValue(name));
  }
  file.setAttribute("font-family", getComputedStyle(file).fontFamily);
  file.remove();
  for (const link of file.querySelectorAll("a")) link.removeAttribute("href");
  for (const target of file.querySelectorAll(".target")) target.remove();
  return new XMLSerializer().serializeToString(file);
}

/**
 * @param {string} name
 * @param {string} type
 * @param {string} text
 */
function save(name, type, text) {
  const address = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/**
 * @param {Figure} figure
 * @param {Mark[]} marks
 * @returns {HTMLElement}
 */
function figureTable(figure, marks) {
  /** @type {(column: number) => string} */
  const kind = (column) => (figure.header[column].words ? "words" : "number");
  return h("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": `Table: ${figure.title}` }, h("table", {},
    h("thead", {}, h("tr", {}, figure.header.map((head, i) => h("th", { scope: "col", class: kind(i) }, head.text)), h("th", { scope: "col" }, "evidence"))),
    h("tbody", {}, marks.map((mark) => h("tr", { class: mark.weak && "weak" },
      mark.cells.map((text, i) => h("td", { class: text.length > 40 ? "words long" : kind(i) }, text)), h("td", {}, h("a", { href: mark.link }, "trials")))))));
}

/** @type {{frame: HTMLElement, fit: (room: number) => void}[]} */
const cards = [];

/**
 * Draws each picture that is on show at the width of its frame, or of paper.
 * @param {boolean} [onPaper]
 */
export function fitPictures(onPaper) {
  const widths = cards.map(({ frame }) => (onPaper ? paperWidth : frame.clientWidth));
  cards.forEach(({ fit }, i) => fit(widths[i]));
}

/**
 * @param {Figure} figure
 * @returns {HTMLElement}
 */
export function figureCard(figure) {
  /** @type {(view: string) => number} */
  const rank = (view) => ["all", "none", "no overlay", view].indexOf(view);
  const views = distinct(figure.marks.map((mark) => mark.view)).sort((a, b) => rank(a) - rank(b));
  const opening = figure.opening ?? views.find((view) => figure.marks.some((mark) => mark.view === view && mark.value !== null));
  const picker = h("select", {}, views.map((view) => h("option", { selected: view === opening }, view)));
  const view = () => views[picker.selectedIndex];
  const marks = () => figure.marks.filter((mark) => mark.view === view());
  const hasPicture = figure.kind !== "table";
  const frame = h("div", { class: "frame" });
  const table = h("div", { class: "figures", hidden: hasPicture }, figure.note && h("p", { class: "aside" }, figure.note));
  let width = 0;
  const draw = () => {
    if (hasPicture && width > 0) frame.replaceChildren(picture(figure, marks(), width));
  };
  const tabulate = () => {
    table.querySelector(".scroll")?.remove();
    if (!table.hidden) table.prepend(figureTable(figure, marks()));
  };
  /** @type {(room: number) => void} */
  const fit = (room) => {
    if (room === 0 || room === width) return;
    width = room;
    draw();
  };
  picker.addEventListener("change", () => [draw(), tabulate()]);
  cards.push({ frame, fit });
  const toggle = button("Table", () => {
    table.hidden = !table.hidden;
    toggle.setAttribute("aria-expanded", String(!table.hidden));
    tabulate();
    table.scrollIntoView({ block: "nearest" });
  }, { "aria-expanded": "false", class: "toggle" });
  tabulate();

  const name = figure.simulated ? `${figure.id}-simulated` : figure.id;
  const choice = views.length > 1 ? h("label", { class: "picker" }, figure.picker, picker) : views[0] && views[0] !== "all" && h("span", { class: "tag" }, views[0]);
  return h("section", { id: figure.id, class: "card figure", tabindex: -1 },
    h("header", {}, h("h2", {}, figure.title), figure.simulated && h("span", { class: "tag simulated" }, "simulated"), choice,
      h("div", { class: "tools" }, hasPicture && toggle,
        hasPicture && button("SVG", () => save(`${name}.svg`, "image/svg+xml", pictureFile(figure, marks(), view())), { class: "svg", "aria-label": `Download as SVG: ${figure.title}` }),
        button("CSV", () => save(`${name}.csv`, "text/csv", figure.csv), { class: "csv", "aria-label": `Download as CSV: ${figure.title}` }))),
    figure.lead && h("p", { class: "lead" }, figure.lead),
    hasPicture && frame,
    figure.items && h("ul", {}, figure.items.map((item) => h("li", {}, withCode(item)))),
    table);
}
