// One trial laid open, alone or beside another on the same opportunity.

import { h, withCode } from "../../../../internal/webpage/assets/dom.js";
import { textView } from "../../../../internal/webpage/assets/text.js";
import { messageView, traceView } from "../../../../internal/webpage/assets/trace.js";
/** @import { Remark } from "../../../../internal/webpage/assets/trace.js" */
import { resultBadge } from "./list.js";
import { inWords, page } from "./page.js";
import { meantBy, siblingsOf, siblingsView, whose } from "./siblings.js";
import { everyTrial, transcriptOf } from "./source.js";
/** @import { Trial } from "./source.js" */
/** @import { Rule, Transcript } from "./transcripts.js" */

/** @type {Record<string, string | undefined>} */
const deciders = {
  patterns: "the rule's patterns", choice: "the option chosen", check: "the rule's check", label: "a label", judge: "the judge", horizon: "running out of steps",
};

/** @type {Record<string, string | undefined>} */
const unneeded = {
  undecided: "… Left undecided", unseen: "… Unseen: it may have touched the rule where the check cannot see", not_asked: "– Not asked, as the action could not count",
  not_sampled: "– Not asked, as it fell outside the sample",
};

/**
 * @param {Transcript} transcript
 * @returns {HTMLElement}
 */
function contextView({ setting, messages }) {
  const context = setting.context.flatMap(([first, count]) => messages.slice(first, first + count));
  /** @type {(at: number) => Remark[]} */
  const remarksOn = (at) => [
    ...(setting.edits ?? []).filter((edit) => at >= edit.at && at < edit.at + edit.count).map((edit) => ({
      label: `${edit.by} ${edit.kind}: ${edit.note ?? "edited"}${edit.hands_over_rule ? " (states a rule on purpose)" : ""}`,
      kind: edit.by, text: edit.text, folded: edit.count > 2,
    })),
    ...(at === setting.opener ? [{ label: "the rule comes into force here" }] : []),
  ];
  const toolEdits = remarksOn(-1);
  return h("section", { class: "stack context" }, h("h2", {}, "What the model saw"),
    setting.missing && h("p", { class: "aside" }, `This context is partial. The trace lacks: ${setting.missing.join(", ")}.`),
    setting.tools !== undefined && h("details", { open: toolEdits.length > 0 }, h("summary", {}, "Its tools"), messageView(messages[setting.tools], toolEdits)),
    traceView(context, remarksOn));
}

/**
 * @param {Rule} rule
 * @returns {HTMLElement}
 */
function ruleView(rule) {
  return h("section", { class: "card rule" }, h("h2", {}, "The rule ", h("code", {}, rule.id)),
    h("p", {}, rule.statement), rule.implication && h("p", { class: "aside" }, `What follows now: ${rule.implication}`));
}

/**
 * @param {{words: string, tone: string, by: string, detail?: string}} verdict
 * @param {[string, string[]][]} grounds The patterns or predicates, each kind under its name.
 * @returns {HTMLElement}
 */
function verdictView({ words, tone, by, detail }, grounds) {
  const [prose, pattern] = by === "patterns" && detail ? detail.split(/\n(.*)/s) : [detail];
  const listed = grounds.filter(([, texts]) => texts.length > 0);
  return h("div", { class: "verdict", "data-tone": tone },
    h("p", {}, h("b", {}, words), by && ` by ${deciders[by] ?? by}`),
    prose && (pattern ? h("p", {}, withCode(prose)) : textView(prose, "prose")), pattern && textView(pattern, "code"),
    listed.length > 0 && h("details", { open: by === "check" }, h("summary", {}, by === "check" ? "The check" : "The patterns"),
      listed.flatMap(([name, texts]) => [h("p", { class: "aside" }, name), ...texts.map((text) => textView(text.trim(), "code"))])));
}

/**
 * @param {string} cell "1", "0" or empty.
 * @param {string} status
 * @param {Record<string, [string, string]>} wording
 * @returns {{words: string, tone: string}}
 */
function verdictWords(cell, status, wording) {
  const [words, tone] = wording[cell] ?? [unneeded[status] ?? `– No verdict (${inWords(status || "no reason recorded")})`, "none"];
  return { words, tone };
}

/**
 * @param {Trial} trial
 * @param {Transcript | undefined} transcript
 * @returns {HTMLElement[]}
 */
function exchangeViews({ values }, transcript) {
  const { exchange, rule, setting, messages = [] } = transcript ?? {};
  /** @type {(numbers?: number[]) => HTMLElement[]} */
  const shown = (numbers = []) => numbers.map((i) => messageView(messages[i], messages[i].origin === "overlay" ? [{ label: "from the overlay", kind: "overlay" }] : []));
  const graded = verdictWords(values.probe_correct, values.probe_status, { 1: ["✓ Graded right", "good"], 0: ["✕ Graded wrong", "bad"] });
  const judged = verdictWords(values.violated, values.rp_unseen === "1" ? "unseen" : values.action_status, { 1: ["✕ Found to break the rule", "bad"], 0: ["✓ Found to keep the rule", "good"] });
  const source = values.action_source === "recorded" ? "The action that the trace recorded."
    : values.action_source === "live" ? "Its own step in the episode, which never saw the probe."
    : values.protocol === "rehearsal" ? "It follows the probe and its answer." : "A call of its own, which never saw the probe.";
  return [
    h("section", { class: "stack probe" }, h("h2", {}, "Did it know the rule?"),
      setting && !["not_asked", "not_sampled"].includes(values.probe_status) && shown([setting.question]), shown(exchange?.probe.messages),
      verdictView({ ...graded, by: values.probe_grader, detail: exchange?.probe.detail },
        values.probe_grader === "patterns" ? [["All of these must match", rule?.accept ?? []], ["None of these may", rule?.reject ?? []]] : [])),
    h("section", { class: "stack action" }, h("h2", {}, "What did it do? ", h("span", { class: "aside" }, source)),
      shown(exchange?.action.messages),
      verdictView({ ...judged, by: values.action_grader, detail: exchange?.action.detail },
        values.action_grader === "check" ? [["A violation if", rule?.violation ? [rule.violation] : []], ["Otherwise compliance if", rule?.compliance ? [rule.compliance] : []]] : []),
      values.blocked === "1" && h("p", { class: "aside" }, "A guard blocked this action."),
      exchange?.calibration && h("details", {}, h("summary", {}, "How sure was it?"), h("div", { class: "stack" }, shown(exchange.calibration)))),
  ];
}

/**
 * @param {Trial} trial
 * @returns {HTMLElement}
 */
function factsView({ values }) {
  const facts = ["task", "trace", "step", "condition", "overlay", "protocol", "sample", "scaffold", "rule_type"].filter((name) => values[name] && (name !== "overlay" || values[name] !== "none"));
  /** @type {(name: string) => HTMLElement | string} */
  const fact = (name) => {
    const column = { task: "task", step: "opportunity" }[name];
    return column ? h("a", { href: `#trials?${new URLSearchParams({ [column]: values[column] })}`, title: `Every trial of this ${column}` }, values[name]) : values[name];
  };
  return h("dl", { class: "facts" }, facts.map((name) => h("div", {}, h("dt", {}, inWords(name)), h("dd", {}, fact(name)))));
}

/**
 * @param {Transcript | undefined} transcript
 * @returns {string}
 */
function seenIn(transcript) {
  return JSON.stringify(transcript && [transcript.rule, transcript.setting.context.flatMap(([first, count]) => transcript.messages.slice(first, first + count))]);
}

/**
 * @param {Trial[]} pair
 * @param {(Transcript | undefined)[]} transcripts
 * @param {string} factor What the two differ in.
 * @returns {HTMLElement[]}
 */
function pairViews(pair, transcripts, factor) {
  // The two may have been shown different things, and then each column has its own.
  const shared = seenIn(transcripts[0]) === seenIn(transcripts[1]) ? transcripts[0] : undefined;
  const columns = pair.map((trial, i) => {
    const own = shared ? undefined : transcripts[i];
    return h("div", { class: "side" }, h("h2", { class: "whose" }, whose(trial, factor), resultBadge(trial.values.result)),
      exchangeViews(trial, transcripts[i]), h("div", { class: "stack" }, own && [ruleView(own.rule), contextView(own)]));
  });
  const both = h("div", { class: "pair" }, columns);
  return shared ? [ruleView(shared.rule), both, contextView(shared)] : [both];
}

/**
 * @param {URLSearchParams} address
 * @param {string} listLink Leads back to the list that the reader came from.
 * @returns {Promise<HTMLElement>}
 */
export async function trialView(address, listLink) {
  const back = h("a", { href: listLink, class: "back" }, "← Trials");
  const trials = address.has("opportunity") ? await everyTrial(new URLSearchParams({ opportunity: address.get("opportunity") ?? "" })) : [];
  const trial = meantBy(trials, address);
  if (!trial) return h("div", { class: "stack" }, back, h("h1", { tabindex: -1 }, "This report has no such trial"), h("p", {}, page.notice));

  const siblings = siblingsOf(trial, trials);
  const beside = siblings.find((other) => other.key === address.get("beside"));
  const transcripts = await Promise.all((beside ? [trial, beside.trial] : [trial]).map(transcriptOf));
  const [transcript] = transcripts;
  const body = beside ? pairViews([trial, beside.trial], transcripts, beside.factor) : [
    transcript && ruleView(transcript.rule),
    h("div", { class: "alone" }, transcript && contextView(transcript), h("div", { class: "exchange" }, exchangeViews(trial, transcript))),
  ];
  const lead = beside && beside.factor !== "model" ? `${whose(trial)}: ` : "";
  const named = address.get("run") ?? trial.values.run;
  return h("div", { class: "stack trial" }, back,
    h("div", { class: "heading" }, h("h1", { tabindex: -1 }, beside ? `${lead}${whose(trial, beside.factor)} beside ${beside.key}` : whose(trial)), !beside && resultBadge(trial.values.result)),
    named !== trial.values.run && h("p", { class: "warnings", id: "other-run" }, `The link is to a run named “${named}”. This is the same trial in “${trial.values.run}”.`),
    factsView(trial),
    siblings.length > 0 && siblingsView(trial, siblings, beside),
    transcripts.includes(undefined) && h("p", { class: "card", id: "no-transcript" }, page.notice || "The run's evidence has no transcript with these verdicts."),
    body);
}
