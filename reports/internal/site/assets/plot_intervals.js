import { svg } from "../../../../internal/webpage/assets/dom.js";
import { distinct } from "./page.js";
import { addCaption, addKeys, columnsFor, inOrder, label, linked, narrow, point, ticksOf, tickText, weakKey, widest } from "./plot.js";
/** @import { Figure, Mark } from "./page.js" */
/** @import { Drawing, Key } from "./plot.js" */

const seriesHeight = 18;

/**
 * Draws a point and its interval on each row, with the panels side by side as far as they fit.
 * @param {Figure} figure
 * @param {Mark[]} marks
 * @param {number} width
 * @returns {Drawing}
 */
export function drawIntervals(figure, marks, width) {
  const panels = distinct(marks.map((mark) => mark.panel));
  const series = distinct(marks.map((mark) => mark.series));
  const labels = inOrder(figure, marks.map((mark) => mark.label)).slice(0, figure.most);
  const ticks = ticksOf(figure);
  const above = width < narrow ? 16 : 0;
  const labelWidth = above ? 0 : Math.min(widest(labels) + 16, width * 0.3);
  const seriesWidth = series.length > 1 ? Math.min(widest(series, "11.5px") + 12, width * 0.22) : 0;
  const left = labelWidth + seriesWidth;
  const valueWidth = widest(marks.map((mark) => mark.text)) + 6;
  const textWidth = valueWidth + widest(marks.map((mark) => mark.remark ?? ""), "600 11.5px") + 10;
  const gap = 22;
  const columns = above ? 1 : columnsFor(panels.length, (width - left + gap) / (textWidth + 130 + gap));
  const panelWidth = (width - left + gap) / columns - gap;
  const plotWidth = panelWidth - textWidth - 24;
  const rowHeight = above + series.length * seriesHeight + 10;

  /** @type {Drawing} */
  const drawing = { nodes: [], height: 0 };
  const { nodes } = drawing;
  for (let first = 0; first < panels.length; first += columns) {
    const inBand = panels.slice(first, first + columns);
    const rows = labels.filter((text) => marks.some((mark) => mark.label === text && inBand.includes(mark.panel)));
    const top = drawing.height + (panels[0] ? 28 : 0);
    const bottom = top + rows.length * rowHeight;
    rows.forEach((text, row) => {
      const y = top + row * rowHeight;
      const rules = inBand.map((_, column) => `M${column && left + column * (panelWidth + gap)} ${y}H${left + column * (panelWidth + gap) + panelWidth}`);
      nodes.push(svg("path", { d: rules.join(""), class: "rule" }), label(text, 0, y + (above ? 12 : 14), "", above ? width : labelWidth - 12, labels));
      if (seriesWidth) nodes.push(...series.map((name, i) => label(name, labelWidth, y + above + 5 + (i + 0.5) * seriesHeight, "small", seriesWidth - 8, series)));
    });
    inBand.forEach((panel, column) => {
      const start = left + column * (panelWidth + gap);
      /** @type {(value: number) => number} */
      const x = (value) => start + textWidth + 8 + ((value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0])) * plotWidth;
      /** @type {(value: number, kind: string) => SVGElement} */
      const upright = (value, kind) => svg("path", { d: rows.map((_, row) => `M${x(value)} ${top + row * rowHeight + above * 1.3}V${top + (row + 1) * rowHeight}`).join(""), class: kind });
      if (panel) nodes.push(label(panel, above ? 0 : start, top - 14, "strong", above ? width : panelWidth, panels));
      for (const tick of ticks) {
        nodes.push(upright(tick, tick === 0 && figure.signed ? "zero" : "rule"));
        const crowded = plotWidth / (ticks.length - 1) < 28 && (ticks.indexOf(tick) - ticks.indexOf(0)) % 2 !== 0;
        if (!crowded) nodes.push(label(tickText(tick, figure.signed), x(tick), bottom + 11, "small middle"));
      }
      if (figure.limit !== undefined) nodes.push(upright(figure.limit, "limit"));
      for (const mark of marks.filter((m) => m.panel === panel && rows.includes(m.label))) {
        const shape = series.indexOf(mark.series);
        const y = top + rows.indexOf(mark.label) * rowHeight + above + 5 + (shape + 0.5) * seriesHeight;
        const textAt = start + valueWidth;
        nodes.push(linked(mark, [
          svg("rect", { x: start + 2, y: y - seriesHeight / 2, width: panelWidth - 4, height: seriesHeight, rx: 4, class: "target" }),
          mark.ci && svg("path", { d: `M${x(mark.ci[0])} ${y}H${x(mark.ci[1])}`, class: "whisker" }),
          mark.value !== null && point(shape, x(mark.value), y),
          label(mark.text, textAt, y, mark.weak ? "end faint" : "end"),
          label(mark.remark ?? "", textAt + 6, y, "small remark"),
        ]));
      }
    });
    drawing.height = bottom + 28;
  }
  addCaption(drawing, `${figure.axis}. Lines are 95% intervals.`, width);
  /** @type {Key[]} */
  const keys = [];
  if (figure.limit !== undefined) {
    keys.push({ name: `${figure.limitName} of ${tickText(figure.limit, figure.signed)}`, swatch: (x, y) => svg("path", { d: `M${x} ${y - 7}v14`, class: "limit" }) });
  }
  if (marks.some((mark) => mark.weak && mark.value !== null)) keys.push(weakKey);
  addKeys(drawing, keys, width);
  return drawing;
}
