// Builds elements from text alone. No markup is ever parsed, so other people's text stays text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

const acting = /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\uFFFE\uFFFF]/gu;

/**
 * Spells out the control and direction codes that could hide or reorder text.
 * @param {string} text
 * @returns {string}
 */
export function spelt(text) {
  return text.replace(acting, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 * @returns {E}
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? spelt(child) : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {SVGElementTagNameMap[T]}
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} label
 * @param {() => void} pressed
 * @param {Attributes} [attributes]
 * @returns {HTMLButtonElement}
 */
export function button(label, pressed, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", pressed);
  return element;
}

/**
 * Sets what one of our own messages has in backticks as code.
 * @param {string} text
 * @returns {(string | HTMLElement)[]}
 */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h("code", {}, part) : part));
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element ${id}`);
  return element;
}

/**
 * Returns a value that the page was written with.
 * @param {string} id
 * @returns {unknown}
 */
export function embedded(id) {
  return JSON.parse(byId(id).textContent ?? "");
}

/**
 * @param {number} n
 * @param {string} noun
 * @returns {string}
 */
export function counted(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * Storage is for one port, which a restarted server does not keep, so a cookie is set too. A file has only storage.
 * @param {string} [choice]
 * @returns {string | undefined}
 */
function chosenTheme(choice) {
  try {
    if (choice) document.cookie = `ruleprobe-theme=${choice}; max-age=31536000; samesite=strict`;
    if (choice) localStorage.setItem("ruleprobe-theme", choice);
    return document.cookie.match(/\bruleprobe-theme=(light|dark)/)?.[1] ?? localStorage.getItem("ruleprobe-theme") ?? undefined;
  } catch {
    // A sandboxed frame, such as a CI server's, may keep nothing.
    return undefined;
  }
}

/**
 * The page follows the system's theme until this is pressed.
 * @returns {HTMLButtonElement}
 */
export function themeButton() {
  const root = document.documentElement;
  const earlier = chosenTheme();
  if (earlier) root.dataset.theme = earlier;
  const other = () => ((root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark" ? "light" : "dark");
  const element = button(`Use ${other()} theme`, () => {
    root.dataset.theme = other();
    chosenTheme(root.dataset.theme);
    element.textContent = `Use ${other()} theme`;
  }, { id: "theme" });
  return element;
}
