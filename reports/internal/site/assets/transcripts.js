// Reads the JSON Lines of package transcript.

/** @import { Message } from "../../../../internal/webpage/assets/trace.js" */

/** @typedef {{id: string, statement: string, implication?: string, accept?: string[], reject?: string[], violation?: string, compliance?: string}} Rule */
/** @typedef {{at: number, count: number, by: string, kind: string, note?: string, text?: string, hands_over_rule?: boolean}} Edit */
/** @typedef {{messages?: number[], value?: boolean, status: string, by?: string, detail?: string}} Part */
/** @typedef {{setting: number, model: string, protocol: string, sample: number, probe: Part, action: Part, calibration?: number[]}} Exchange */

/**
 * @typedef {object} Setting
 * @property {string} opportunity
 * @property {string} condition
 * @property {string} overlay
 * @property {boolean} [live]
 * @property {number} rule
 * @property {[number, number][]} context
 * @property {number} [tools]
 * @property {number} [opener]
 * @property {Edit[]} [edits]
 * @property {string[]} [missing]
 * @property {number} question
 */

/** @typedef {{trace?: string, message?: Message, rule?: Rule, setting?: Setting, trial?: Exchange}} Line */
/** @typedef {{exchange: Exchange, setting: Setting, rule: Rule, messages: Message[]}} Transcript */
/** @typedef {Map<string, Transcript[]>} Transcripts */

/** The columns that tell a run's trials apart. */
export const identity = ["opportunity", "condition", "overlay", "model", "protocol", "sample", "action_source"];

/**
 * @param {(name: string) => string} valueOf
 * @returns {string}
 */
export function keyOf(valueOf) {
  return identity.map((name) => name === "action_source" ? valueOf(name) === "live" : valueOf(name)).join("\0");
}

/**
 * A trial has several transcripts only if one shard was merged in twice.
 * @param {string} text
 * @returns {Transcripts}
 */
export function readTranscripts(text) {
  /** @type {Transcripts} */
  const found = new Map();
  /** @type {[Message[], Rule[], Setting[]]} */
  let [messages, rules, settings] = [[], [], []];
  for (const json of text.split("\n").filter(Boolean)) {
    /** @type {Line} */
    const line = JSON.parse(json);
    if (line.trace !== undefined) [messages, rules, settings] = [[], [], []];
    if (line.message) messages.push(line.message);
    if (line.rule) rules.push(line.rule);
    if (line.setting) settings.push(line.setting);
    if (!line.trial) continue;
    const [exchange, setting] = [line.trial, settings[line.trial.setting]];
    const key = [setting.opportunity, setting.condition, setting.overlay, exchange.model, exchange.protocol, exchange.sample, !!setting.live].join("\0");
    found.set(key, [...(found.get(key) ?? []), { exchange, setting, rule: rules[setting.rule], messages }]);
  }
  return found;
}

/**
 * Reports whether the model or the judge wrote a phrase, which is given in lower case.
 * @param {Transcript} transcript
 * @param {string} phrase
 * @returns {boolean}
 */
export function says({ exchange, messages }, phrase) {
  /** @type {(text?: string) => boolean} */
  const has = (text) => !!text?.toLowerCase().includes(phrase);
  /** @type {(message: Message) => boolean} */
  const holds = (message) => has(message.text) || has(message.reasoning) || !!message.calls?.some((call) => has(call.name) || has(call.arguments));
  return [exchange.probe, exchange.action].some((part) => has(part.detail) || part.messages?.some((i) => holds(messages[i])));
}
