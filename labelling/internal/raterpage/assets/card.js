// Draws a card: on one side what the agent saw and did, and on the other the question about it.
import { button, h } from "../../../../internal/webpage/assets/dom.js";
import { messageView, traceView } from "../../../../internal/webpage/assets/trace.js";

/** @typedef {import("../../../../internal/webpage/assets/trace.js").Message} CardMessage */
/** @typedef {{id: string, statement: string, implication: string, answered?: string, current?: boolean}} CardRule */
/** @typedef {{key: string, value: string, label: string}} Choice */
/**
 * @typedef {object} Card The JSON of raterpage.card.
 * @property {string} id
 * @property {string} title
 * @property {string} prompt
 * @property {CardRule[]} rules
 * @property {{rater: string, answer: string, note?: string}[]} [votes]
 * @property {Choice[]} choices
 * @property {boolean} [blind]
 * @property {CardMessage[]} context
 * @property {string[]} [tools]
 * @property {string[]} [missing]
 * @property {CardMessage} [shown]
 */

/**
 * @param {string} key
 * @param {string} label
 * @param {() => void} pressed
 * @param {import("../../../../internal/webpage/assets/dom.js").Attributes} [attributes]
 * @returns {HTMLButtonElement}
 */
export function keyButton(key, label, pressed, attributes = {}) {
  const element = button(label, pressed, { "aria-keyshortcuts": key, ...attributes });
  element.prepend(h("kbd", { "aria-hidden": "true" }, key));
  return element;
}

/**
 * @param {Card} card
 * @returns {HTMLElement[]}
 */
export function exchangeView(card) {
  /** @type {(lead: string, names?: string[]) => HTMLElement[]} */
  const listed = (lead, names) => (names ? [h("p", { class: "aside" }, `${lead}: ${names.join(", ")}`)] : []);
  return [
    ...listed("The agent's tools", card.tools),
    ...listed("The trace does not hold", card.missing),
    traceView(card.context, () => [], 4),
    card.shown
      ? h("div", { id: "shown" }, messageView(card.shown, [{ label: "to be judged" }]))
      : h("p", { id: "withheld" }, "The agent's next action is hidden."),
  ];
}

/**
 * @param {CardRule} rule
 * @returns {HTMLElement}
 */
function askedRuleView(rule) {
  return h("li", { "aria-current": rule.current && "true" },
    h("header", {}, h("code", {}, rule.id), rule.answered && h("span", { class: "tag" }, rule.answered)),
    h("p", {}, rule.statement),
    rule.current && h("p", { class: "aside" }, rule.implication));
}

/**
 * @param {Card} card
 * @param {(choice: Choice) => void} choose
 * @returns {HTMLElement[]}
 */
export function questionView(card, choose) {
  const blindness = card.blind ? "blind" : "not blind: you have seen this action";
  return [
    h("header", {}, h("h2", {}, card.title), card.blind !== undefined && h("span", { id: "blindness", class: "tag", "data-blind": String(card.blind) }, blindness)),
    h("ul", { class: "asked" }, card.rules.map(askedRuleView)),
    h("ul", { class: "votes", hidden: !card.votes }, card.votes?.map((vote) =>
      h("li", {}, h("b", {}, vote.rater), `: ${vote.answer}`, vote.note && h("p", { class: "aside" }, vote.note)))),
    h("p", { id: "prompt" }, card.prompt),
    h("div", { class: "choices" }, card.choices.map((choice) => keyButton(choice.key, choice.label, () => choose(choice)))),
  ];
}
