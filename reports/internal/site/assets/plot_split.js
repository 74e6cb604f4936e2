import { svg } from "../../../../internal/webpage/assets/dom.js";
import { distinct, results } from "./page.js";
import { addKeys, label, linked, narrow, patterns, widest, widthOf } from "./plot.js";
/** @import { Figure, Mark } from "./page.js" */
/** @import { Drawing } from "./plot.js" */

const barHeight = 24;
const thinnest = 5;

/**
 * Draws a bar of counts for each label. Each result has a texture or a darkness of its own, as well as a colour.
 * @param {Figure} figure
 * @param {Mark[]} marks
 * @param {number} width
 * @returns {Drawing}
 */
export function drawSplit(figure, marks, width) {
  const rows = distinct(marks.map((mark) => mark.label));
  const above = width < narrow ? 20 : 0;
  const left = above ? 0 : Math.min(widest(rows) + 16, width * 0.3);
  /** @type {Record<string, string | undefined>} */
  const textures = { did_not_know: "hatch", undecided: "dots" };
  /** @type {(result: string, box: Record<string, number>) => SVGElement} */
  const segment = (result, box) => svg("g", {},
    svg("rect", { ...box, class: result }), textures[result] && svg("rect", { ...box, fill: `url(#${figure.id}-${textures[result]})`, opacity: 0.55 }));

  /** @type {Drawing} */
  const drawing = { nodes: [patterns(figure.id)], height: 0 };
  for (const row of rows) {
    const y = drawing.height + above + 1;
    const parts = marks.filter((mark) => mark.label === row && mark.value);
    const unit = (width - left - parts.length * thinnest) / parts.reduce((sum, mark) => sum + (mark.value ?? 0), 0);
    drawing.nodes.push(label(row, 0, above ? y - 11 : y + barHeight / 2, "", above ? width : left - 12, rows));
    let x = left + 1;
    for (const mark of parts) {
      const box = { x, y, width: (mark.value ?? 0) * unit + thinnest - 2, height: barHeight, rx: 3 };
      const { name } = results[mark.series];
      const text = [`${mark.text} ${name.toLowerCase()}`, mark.text].find((words) => widthOf(words) + 6 < box.width);
      drawing.nodes.push(linked(mark, [
        segment(mark.series, box), svg("rect", { ...box, class: "target" }),
        !!text && label(text, x + box.width / 2, y + barHeight / 2, `middle on-${mark.series}`),
      ], name));
      x += box.width + 2;
    }
    drawing.height = y + barHeight + 6;
  }
  drawing.height += 2;
  addKeys(drawing, Object.entries(results).filter(([result]) => marks.some((mark) => mark.series === result)).map(([result, { name }]) => ({
    name, swatch: (x, y) => segment(result, { x: x - 6, y: y - 7, width: 14, height: 14, rx: 2 }),
  })), width);
  return drawing;
}
