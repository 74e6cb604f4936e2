// The trace view: a conversation, with the messages that matter open and the rest folded.

import { button, counted, h } from "./dom.js";

/**
 * @typedef {object} Message The JSON of transcript.Message.
 * @property {string} role
 * @property {string} [text]
 * @property {string} [reasoning]
 * @property {{name: string, arguments: string}[]} [calls]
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
const mostCharacters = 900;
const mostLines = 14;

/**
 * Shows a long text in part, around its highlights, until the whole is asked for.
 * @param {string} text
 * @param {string} kind
 * @param {string[]} [highlights]
 * @returns {HTMLElement}
 */
export function textView(text, kind, highlights = []) {
  const spans = highlights.map((part) => [text.lastIndexOf(part), part.length]).filter(([at]) => at >= 0).sort((a, b) => a[0] - b[0]);
  let shortened = false;
  /** @type {(part: string, whole: boolean) => string} */
  const plain = (part, whole) => {
    const start = part.slice(0, mostCharacters).split("\n", mostLines).join("\n");
    if (whole || part.length < start.length + 200) return part;
    shortened = true;
    return `${start} […]\n`;
  };
  /** @type {(whole: boolean) => HTMLElement} */
  const body = (whole) => {
    const parts = [];
    let done = 0;
    for (const [at, length] of spans) {
      if (at < done) continue;
      parts.push(plain(text.slice(done, at), whole), h("mark", {}, text.slice(at, at + length)));
      done = at + length;
    }
    return h("div", { class: `text ${kind}`, tabindex: whole && -1 }, parts, plain(text.slice(done), whole));
  };
  const view = h("div", {}, body(false));
  if (shortened) {
    view.append(button(`Show all ${counted(text.length, "character")}`, () => {
      const whole = body(true);
      view.replaceChildren(whole);
      whole.focus({ preventScroll: true });
    }, { class: "quiet" }));
  }
  return view;
}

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
 * @returns {HTMLElement}
 */
export function messageView(message, remarks = []) {
  const edit = remarks.find((remark) => remark.kind);
  const isResult = message.role === "tool";
  const highlights = remarks.flatMap((remark) => (remark.text && remark.text !== message.text ? [remark.text] : []));
  const isEmpty = !message.text && !message.calls && !message.images;
  return h("article", { class: "message", "data-role": message.role, "data-edit": edit?.kind },
    h("header", {},
      h("b", {}, isResult ? `result of ${message.tool ?? "a call"}` : message.role),
      message.failed && h("span", { class: "tag" }, "failed"),
      remarks.map((remark) => h("span", { class: "tag", "data-edit": remark.kind }, remark.label))),
    message.reasoning && h("details", {}, h("summary", {}, "Reasoning"), textView(message.reasoning, "aside")),
    message.text && textView(message.text, isResult ? "code" : "prose", highlights),
    message.images?.map(imageView),
    message.calls?.map((call) => h("div", { class: "call" }, h("b", {}, `calls ${call.name}`), textView(call.arguments, "code"))),
    isEmpty && h("p", { class: "aside" }, "(empty)"),
    message.missing && h("p", { class: "aside" }, `The trace does not hold: ${message.missing}`));
}

/**
 * @param {Message[]} messages
 * @param {(index: number) => Remark[]} [remarksOn]
 * @param {number} [openAtEnd] How many of the last messages start open, besides the first two and those with a remark.
 * @returns {HTMLElement}
 */
export function traceView(messages, remarksOn = () => [], openAtEnd = 3) {
  /** @type {(i: number) => boolean} */
  const isOpen = (i) => i < 2 || i >= messages.length - openAtEnd || remarksOn(i).some((remark) => !remark.folded);
  /** @type {(from: number, to: number) => HTMLElement[]} */
  const views = (from, to) => messages.slice(from, to).map((message, i) => messageView(message, remarksOn(from + i)));
  const view = h("div", { class: "trace" });
  for (let from = 0, to = 1; from < messages.length; from = to++) {
    while (!isOpen(from) && to < messages.length && !isOpen(to)) to++;
    if (to - from < 3) {
      view.append(...views(from, to));
      continue;
    }
    const [start, end] = [from, to];
    const labels = messages.slice(start, end).flatMap((_, i) => remarksOn(start + i).map((remark) => remark.label));
    const among = labels.length ? ` (${labels.length} marked “${labels[0]}”)` : "";
    const fold = button(`Show ${counted(end - start, "more message")}${among}`, () => {
      const opened = views(start, end);
      fold.replaceWith(...opened);
      opened[0].tabIndex = -1;
      opened[0].focus({ preventScroll: true });
    }, { class: "fold" });
    view.append(fold);
  }
  return view;
}
