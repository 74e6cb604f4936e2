import { svg } from "../../../../internal/webpage/assets/dom.js";
import { distinct } from "./page.js";
import { addCaption, addKeys, columnsFor, inOrder, label, linked, point, ticksOf, tickText, weakKey, widest } from "./plot.js";
/** @import { Figure, Mark } from "./page.js" */
/** @import { Drawing } from "./plot.js" */

const curveHeight = 140;
const axisWidth = 38;

/**
 * Draws a curve in each panel. Marks with an x are shares against shares, and get a diagonal.
 * @param {Figure} figure
 * @param {Mark[]} marks
 * @param {number} width
 * @returns {Drawing}
 */
export function drawCurves(figure, marks, width) {
  const panels = distinct(marks.map((mark) => mark.panel));
  const isSquare = marks[0].x !== undefined;
  const labels = isSquare ? [] : inOrder(figure, marks.map((mark) => mark.label));
  const ticks = isSquare ? [0, 0.5, 1] : ticksOf(figure);
  const gap = 24;
  const columns = columnsFor(panels.length, (width + gap) / (Math.max(250, labels.length * 26) + gap));
  const panelWidth = Math.min((width + gap) / columns - gap, isSquare ? 340 : Math.max(480, labels.length * 170));
  const plotWidth = panelWidth - axisWidth - (isSquare ? 16 : 0);
  const slot = plotWidth / Math.max(labels.length, 1);
  const labelWidth = Math.min(widest(labels, "11.5px"), 110);
  const upright = labelWidth + 4 > slot;
  const stride = Math.ceil(14 / slot);
  const header = marks.some((mark) => mark.panelNote) ? 58 : 40;
  const bandHeight = header + curveHeight + (upright ? labelWidth + 22 : 34);

  /** @type {Drawing} */
  const drawing = { nodes: [], height: Math.ceil(panels.length / columns) * bandHeight };
  const { nodes } = drawing;
  panels.forEach((panel, i) => {
    const [left, top] = [(i % columns) * (panelWidth + gap), Math.floor(i / columns) * bandHeight];
    const start = left + axisWidth;
    /** @type {(value: number) => number} */
    const y = (value) => top + header + curveHeight * (1 - value / ticks[ticks.length - 1]);
    /** @type {(mark: Mark) => number} */
    const x = (mark) => start + (mark.x === undefined ? (labels.indexOf(mark.label) + 0.5) * slot : mark.x * plotWidth);
    const own = marks.filter((mark) => mark.panel === panel).sort((a, b) => x(a) - x(b));
    nodes.push(label(panel, left, top + 10, "strong", panelWidth, panels), label(own[0].panelNote ?? "", left, top + 28, "small", panelWidth));
    for (const tick of ticks) {
      nodes.push(svg("path", { d: `M${start} ${y(tick)}h${plotWidth}`, class: "rule" }), label(tickText(tick), start - 6, y(tick), "small end"));
      if (isSquare) nodes.push(label(tickText(tick), start + tick * plotWidth, y(0) + 14, "small middle"));
    }
    labels.forEach((text, at) => {
      const middle = start + (at + 0.5) * slot;
      if (!upright) nodes.push(label(text, middle, y(0) + 14, "small middle", slot - 4, labels));
      else if ((labels.length - 1 - at) % stride === 0) {
        nodes.push(svg("g", { transform: `rotate(-90 ${middle} ${y(0) + 8})` }, label(text, middle, y(0) + 8, "small end", labelWidth, labels)));
      }
    });
    if (isSquare) nodes.push(svg("path", { d: `M${start} ${y(0)}L${start + plotWidth} ${y(1)}`, class: "limit" }));
    own.forEach((mark, at) => {
      const before = own[at - 1];
      if (at > 0 && !before.apart && before.value !== null && mark.value !== null) {
        nodes.push(svg("path", { d: `M${x(before)} ${y(before.value)}L${x(mark)} ${y(mark.value)}`, class: mark.weak || before.weak ? "curve weak" : "curve" }));
      }
    });
    for (const mark of own) {
      const peak = y(mark.ci?.[1] ?? ticks[ticks.length - 1] / 2);
      nodes.push(linked(mark, [
        svg("rect", { x: x(mark) - 9, y: top + header - 6, width: 18, height: curveHeight + 12, rx: 4, class: "target" }),
        mark.ci && svg("path", { d: `M${x(mark)} ${y(mark.ci[0])}V${peak}`, class: "whisker" }),
        mark.value !== null && point(0, x(mark), y(mark.value)),
        mark.value !== null && slot >= 80 && !isSquare && label(mark.text, x(mark) + 6, y(mark.value) - 10, "small halo"),
        (!!mark.tone || (mark.value === null && slot >= 44)) && label(mark.remark ?? mark.text, x(mark), peak - 10, "small middle remark"),
      ]));
    }
  });
  addCaption(drawing, `${figure.axis}, by ${figure.across?.toLowerCase()}. Upright lines are 95% intervals.`, width);
  addKeys(drawing, marks.some((mark) => mark.weak && mark.value !== null) ? [weakKey] : [], width);
  return drawing;
}
