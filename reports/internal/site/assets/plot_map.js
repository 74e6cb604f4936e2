import { svg } from "../../../../internal/webpage/assets/dom.js";
import { distinct } from "./page.js";
import { addCaption, addKeys, columnsFor, inOrder, label, linked, patterns, widest } from "./plot.js";
/** @import { Figure, Mark } from "./page.js" */
/** @import { Drawing } from "./plot.js" */

const cellHeight = 28;
const narrowestCell = 31;

/**
 * @param {Mark} mark
 * @returns {string}
 */
function cellText(mark) {
  if (mark.value === null) return "–";
  const whole = Math.round(mark.value * 100);
  const text = whole === 0 && mark.value > 0 ? "<1" : whole === 100 && mark.value < 1 ? ">99" : String(whole);
  return mark.weak ? `${text}?` : text;
}

/**
 * Draws a grid of shaded cells in each panel. It may be wider than it was asked to be.
 * @param {Figure} figure
 * @param {Mark[]} marks
 * @param {number} width
 * @returns {Drawing}
 */
export function drawMap(figure, marks, width) {
  const panels = distinct(marks.map((mark) => mark.panel));
  const rows = inOrder(figure, marks.map((mark) => mark.label)).slice(0, figure.most);
  const series = inOrder(figure, marks.map((mark) => mark.series)).slice(0, figure.most);
  const left = Math.min(widest(rows) + 12, width * 0.38, Math.max(80, width - series.length * narrowestCell));
  const gap = 24;
  const columns = columnsFor(panels.length, (width - left + gap) / (series.length * 38 + gap));
  const cellWidth = Math.max(narrowestCell, Math.min(96, ((width - left + gap) / columns - gap) / series.length));
  const headWidth = Math.min(widest(series, "11.5px"), 120);
  const upright = headWidth > cellWidth - 6;
  const header = 28 + (upright ? headWidth + 6 : 18);
  const bandHeight = header + rows.length * cellHeight + 16;
  const hatch = `url(#${figure.id}-hatch)`;

  /** @type {Drawing} */
  const drawing = {
    nodes: [patterns(figure.id)], height: Math.ceil(panels.length / columns) * bandHeight, width: Math.max(width, left + series.length * cellWidth),
  };
  const { nodes } = drawing;
  panels.forEach((panel, i) => {
    const [start, top] = [left + (i % columns) * (series.length * cellWidth + gap), Math.floor(i / columns) * bandHeight + header];
    nodes.push(label(panel, start, top - header + 10, "strong", Math.max(series.length * cellWidth, columns === 1 ? width - left : 0), panels));
    if (i % columns === 0) nodes.push(...rows.map((text, row) => label(text, 0, top + (row + 0.5) * cellHeight, "", left - 8, rows)));
    series.forEach((text, column) => {
      const x = start + (column + 0.5) * cellWidth;
      nodes.push(upright ? svg("g", { transform: `rotate(-90 ${x} ${top - 6})` }, label(text, x, top - 6, "small", 120, series)) : label(text, x, top - 10, "small middle"));
    });
    for (const mark of marks.filter((m) => m.panel === panel && rows.includes(m.label) && series.includes(m.series))) {
      const box = { x: start + series.indexOf(mark.series) * cellWidth + 1, y: top + rows.indexOf(mark.label) * cellHeight + 1, width: cellWidth - 2, height: cellHeight - 2, rx: 3 };
      nodes.push(linked(mark, [
        svg("rect", { ...box, class: mark.value === null ? "nothing" : "ground" }),
        mark.value !== null && svg("rect", { ...box, class: "heat", "fill-opacity": mark.value * (mark.weak ? 0.45 : 0.62) }),
        mark.value !== null && mark.weak && svg("rect", { ...box, fill: hatch, opacity: 0.4 }),
        svg("rect", { ...box, class: "target" }),
        label(cellText(mark), box.x + box.width / 2, box.y + box.height / 2, "middle cell"),
      ]));
    }
  });
  addCaption(drawing, `${figure.axis}, in percent. The table has the intervals.`, width);
  /** @type {(attributes: Record<string, string>) => (x: number, y: number) => SVGElement} */
  const square = (attributes) => (x, y) => svg("rect", { x: x - 7, y: y - 7, width: 14, height: 14, rx: 2, ...attributes });
  addKeys(drawing, [
    ...(marks.some((mark) => mark.weak && mark.value !== null) ? [{ name: "? fewer than five tasks, too few to trust", swatch: square({ fill: hatch }) }] : []),
    ...(marks.some((mark) => mark.value === null) ? [{ name: "no usable trial", swatch: square({ class: "nothing" }) }] : []),
  ], width);
  return drawing;
}
