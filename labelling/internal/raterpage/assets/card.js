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
 * @property {{rater: string, answer: string, note?: string, own?: boolean}[]} [votes]
 * @property {Choice[]} choices
 * @property {string} [note]
 * @property {string} [earlier]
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
  const task = card.context.findIndex((message) => message.role === "user");
  const lastAction = card.context.findLastIndex((message) => message.role === "assistant");
  return [
    ...listed("The agent's tools", card.tools),
    ...listed("The trace does not hold", card.missing),
    traceView(card.context, () => [], { openAtEnd: 4, isWhole: (i) => i <= task || i > lastAction }),
    card.shown
      ? h("div", { id: "shown" }, messageView(card.shown, [{ label: "to be judged" }], true))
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
  const cautions = [
    card.votes?.some((vote) => vote.own) && "One of these votes is your own. Someone else should settle this tie if they can.",
    card.earlier && `You answered “${card.earlier}”. A new answer replaces that.`,
  ].filter(Boolean);
  const choices = h("div", { class: "choices" }, card.choices.map((choice) => keyButton(choice.key, choice.label, () => choose(choice))));
  // The second click of a double click lands on the next card.
  choices.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  return [
    h("header", {}, h("h2", {}, card.title), card.blind !== undefined && h("span", { id: "blindness", class: "tag", "data-blind": String(card.blind) }, blindness)),
    h("ul", { class: "asked" }, card.rules.map(askedRuleView)),
    h("ul", { class: "votes", hidden: !card.votes }, card.votes?.map((vote) =>
      h("li", {}, h("b", {}, vote.rater), vote.own && " (you)", `: ${vote.answer}`, vote.note && h("p", { class: "aside" }, vote.note)))),
    h("p", { class: "caution", hidden: !cautions.length }, cautions.join(" ")),
    h("p", { id: "prompt" }, card.prompt),
    choices,
  ];
}
