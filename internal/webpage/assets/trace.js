// The trace view: a conversation, with the messages that matter open and the rest folded.

import { button, counted, h } from "./dom.js";
import { fieldsView, textView } from "./text.js";

/**
 * @typedef {object} Message The JSON of transcript.Message.
 * @property {string} role
 * @property {string} [text]
 * @property {string} [reasoning]
 * @property {{name: string, arguments: string, changes?: string}[]} [calls]
 * @property {string[]} [images]
 * @property {string} [tool]
 * @property {boolean} [failed]
 * @property {string} [origin]
 * @property {string} [missing]
 */

/**
 * @typedef {object} Remark What a page says about one message.
 * @property {string} label
 * @property {string} [kind] "condition" or "overlay" marks an edit.
 * @property {string} [text] The part of the message to highlight.
 * @property {boolean} [folded] Lets the message be folded away all the same.
 */

// SVG is left out, as it is a document rather than a picture.
const embeddedImage = /^data:image\/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+$/;

/** @type {Set<string>} The stretches that the reader has opened, each by its first message. They stay open in later views. */
const openedStretches = new Set();

/**
 * @param {string} url
 * @returns {HTMLElement}
 */
function imageView(url) {
  if (embeddedImage.test(url)) return h("img", { src: url, alt: "An image in the trace" });
  return h("p", { class: "aside" }, `An image that is not shown: ${url.slice(0, 200)}`);
}

/**
 * @param {Message} message
 * @param {Remark[]} [remarks]
 * @param {boolean} [whole] Leaves long texts uncut.
 * @returns {HTMLElement}
 */
export function messageView(message, remarks = [], whole = false) {
  const edit = remarks.find((remark) => remark.kind);
  const isResult = message.role === "tool";
  const highlights = remarks.flatMap((remark) => (remark.text && remark.text !== message.text ? [remark.text] : []));
  // Some scaffolds have the model write its commands as JSON in its text.
  const isOwnText = message.role === "assistant" && highlights.length === 0;
  const isEmpty = !message.text && !message.calls && !message.images;
  return h("article", { class: "message", "data-role": message.role, "data-edit": edit?.kind },
    h("header", {},
      h("b", {}, isResult ? `result of ${message.tool ?? "a call"}` : message.role),
      message.failed && h("span", { class: "tag" }, "failed"),
      remarks.map((remark) => h("span", { class: "tag", "data-edit": remark.kind }, remark.label))),
    message.reasoning && h("details", {}, h("summary", {}, "Reasoning"), textView(message.reasoning, "aside")),
    message.text && ((isOwnText && fieldsView(message.text, whole)) || textView(message.text, isResult ? "code" : "prose", { highlights, whole })),
    message.images?.map(imageView),
    message.calls?.map((call) => h("div", { class: "call" }, h("b", {}, `calls ${call.name}`), fieldsView(call.arguments, whole) ?? textView(call.arguments, "code", { whole }),
      call.changes && [h("b", {}, "its effect, which the model is not shown"), textView(call.changes, "code", { whole })])),
    isEmpty && h("p", { class: "aside" }, "(empty)"),
    message.missing && h("p", { class: "aside" }, `The trace does not hold: ${message.missing}`));
}

/**
 * @param {Message[]} messages
 * @param {(index: number) => Remark[]} [remarksOn]
 * @param {object} [options]
 * @param {number} [options.openAtEnd] How many of the last messages start open, besides the first two and those with a remark.
 * @param {(index: number) => boolean} [options.isWhole] Chooses the messages that are neither folded nor cut.
 * @returns {HTMLElement}
 */
export function traceView(messages, remarksOn = () => [], { openAtEnd = 3, isWhole = () => false } = {}) {
  /** @type {(i: number) => boolean} */
  const isOpen = (i) => i < 2 || i >= messages.length - openAtEnd || isWhole(i) || remarksOn(i).some((remark) => !remark.folded);
  /** @type {(from: number, to: number) => HTMLElement[]} */
  const views = (from, to) => messages.slice(from, to).map((message, i) => messageView(message, remarksOn(from + i), isWhole(from + i)));
  const view = h("div", { class: "trace" });
  for (let from = 0, to = 1; from < messages.length; from = to++) {
    while (!isOpen(from) && to < messages.length && !isOpen(to)) to++;
    const stretch = to - from < 3 ? "" : JSON.stringify(messages[from]);
    if (!stretch || openedStretches.has(stretch)) {
      view.append(...views(from, to));
      continue;
    }
    const [start, end] = [from, to];
    const labels = messages.slice(start, end).flatMap((_, i) => remarksOn(start + i).map((remark) => remark.label));
    const among = labels.length ? ` (${labels.length} marked “${labels[0]}”)` : "";
    const fold = button(`Show ${counted(end - start, "more message")}${among}`, () => {
      openedStretches.add(stretch);
      const opened = views(start, end);
      fold.replaceWith(...opened);
      opened[0].tabIndex = -1;
      opened[0].focus({ preventScroll: true });
    }, { class: "fold" });
    view.append(fold);
  }
  return view;
}
