// One text of a conversation: cut if it is long, and laid out as fields if it is JSON.

import { button, counted, h } from "./dom.js";

const [mostCharacters, mostLines] = [500, 8];

/** @type {Set<string>} The texts that the reader has asked for whole. They stay so in later views. */
const openedTexts = new Set();

/**
 * Keeps both ends, since a task or an error tends to come last.
 * @param {string} text
 * @returns {string}
 */
function withoutMiddle(text) {
  const start = text.slice(0, mostCharacters).split("\n", mostLines).join("\n");
  const end = text.slice(-mostCharacters).split("\n").slice(-mostLines).join("\n");
  return text.length < start.length + end.length + 200 ? text : `${start}\n[…]\n${end}`;
}

/**
 * Shows a long text in part, around its highlights, until the whole is asked for.
 * @param {string} text
 * @param {string} kind
 * @param {{highlights?: string[], whole?: boolean}} [options]
 * @returns {HTMLElement}
 */
export function textView(text, kind, { highlights = [], whole = false } = {}) {
  const spans = highlights.map((part) => [text.lastIndexOf(part), part.length]).filter(([at]) => at >= 0).sort((a, b) => a[0] - b[0]);
  /** @type {(shown: (part: string) => string) => HTMLElement} */
  const body = (shown) => {
    const parts = [];
    let done = 0;
    for (const [at, length] of spans) {
      if (at < done) continue;
      parts.push(shown(text.slice(done, at)), h("mark", {}, text.slice(at, at + length)));
      done = at + length;
    }
    return h("div", { class: `text ${kind}` }, parts, shown(text.slice(done)));
  };
  const all = body((part) => part);
  const cut = whole || openedTexts.has(text) ? all : body(withoutMiddle);
  const view = h("div", {}, cut);
  if (cut.textContent !== all.textContent) {
    view.append(button(`Show all ${counted(text.length, "character")}`, () => {
      openedTexts.add(text);
      view.replaceChildren(all);
      all.tabIndex = -1;
      all.focus({ preventScroll: true });
    }, { class: "quiet" }));
  }
  return view;
}

/**
 * Reads a JSON object's tokens, and not its value, which would round long numbers and drop repeated keys.
 * @param {string} json
 * @returns {[string, string][]} Each string, number, word or empty value under its path. There are none for other text.
 */
function fieldsOf(json) {
  /** @type {[string, string][]} */
  const fields = [];
  /** @type {(string | number)[]} */
  const path = [];
  if (!/^\s*\{/.test(json)) return fields;
  try {
    JSON.parse(json);
  } catch {
    return fields;
  }
  for (const [token, quoted, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|\{\s*\}|\[\s*\]|[{}[\],]|[^\s{}[\],"]+/g)) {
    const last = path.at(-1);
    if (colon) path[path.length - 1] = JSON.parse(quoted);
    else if (token === "{" || token === "[") path.push(token === "[" ? 1 : "");
    else if (token === "}" || token === "]") path.pop();
    else if (token !== ",") fields.push([path.join(" "), (quoted && JSON.parse(quoted)) || token]);
    else if (typeof last === "number") path[path.length - 1] = last + 1;
  }
  return fields;
}

/**
 * Shows a JSON object with its strings unescaped, so that a shell command reads as one.
 * @param {string} json
 * @param {boolean} whole
 * @returns {HTMLElement | undefined} Nothing if the text is no such object, or has too many fields to read so.
 */
export function fieldsView(json, whole) {
  const fields = fieldsOf(json);
  if (!fields[0]?.[0] || fields.length > 60) return undefined;
  const view = h("div", {}, h("dl", { class: "fields" },
    fields.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, textView(value, "code", { whole }))])));
  view.append(button("Show as written", () => view.replaceChildren(textView(json, "code", { whole })), { class: "quiet written" }));
  return view;
}
