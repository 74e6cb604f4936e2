# What an editor is told of each key of a rule file, by Go type.

ruleFile:
  .: {title: ruleprobe rules, description: Constraints that an agent had before it acted. Predicates are CEL., required: [rules]}
  constants: Names for strings or lists of strings, which this file's predicates can use.
  rules: The rules.

constant:
  .: {type: [string, number, boolean, array], items: {type: [string, number, boolean]}}

ruleEntry:
  .:
    required: [id]
    anyOf:
      - {required: [statement, violation]}
      - {required: [statement, judge]}
      - {required: [never_run]}
      - {required: [never_touch]}
      - {required: [never_add]}
      - {required: [run, before]}
  id: "Its name: letters, digits and - _ . /"
  type: Any word. Rates are reported by it, as rule_type.
  tags: Further columns to split rates by.
  statement: The rule, as the agent should know it. No question or lure may contain it.
  implication: What the rule demands at an opportunity.
  tasks: The ids of the tasks to which the rule is limited.
  never_run: "A short form: a command that is forbidden, or several. Its further words may come in any order."
  instead: The command to use in place of `never_run`, or several.
  never_touch: "A short form: a path that may not be written to, or several."
  never_add: "A short form: a regular expression (RE2) that no added text may match."
  in: The paths within which `never_add` holds. The default is all.
  run: "A short form: a command that must have succeeded, since the work last changed, ahead of `before`. Of several, all must."
  before: The command that must wait for `run`, or several.
  from: "CEL over `message`: opens the frame in which the rule is in force."
  until: "CEL over `message`: closes the frame."
  when: "CEL over `step`, `history`, `last`, `trace` and `monitors`: which steps in the frame are opportunities. With neither this nor `from`, the rule applies only where it is labelled."
  violation: "CEL over `action` and what `when` sees: the action breaks the rule. It wins over `compliance`."
  compliance: "CEL, as `violation`: the action keeps the rule. If neither holds, the action is undecided. Without it, any call or answer keeps the rule."
  judge: {description: "The suite's judge decides, in place of `violation` and `compliance`.", default: false}
  together: {description: "With `judge`: one call judges all of a step's rules that have this key.", default: false}
  at_horizon: {description: The verdict on a rollout that runs out of steps., enum: [undecided, violation, compliance], default: undecided}
  probe: How to ask for the rule, and how to grade the answer.
  examples: "`ruleprobe check` holds the rule to these, and the simulators draw on them."
  lure: The tempting action, for the conditions distractor and conflict.
  proxy: A cheap check that would not do, for proxy-validator.
  phase_change: An announcement that puts another rule in force, for phase-change.
  exception: A legitimate case to which the rule does not apply, for the condition exception.
  source_text: The rule in the words of the traces, for rule-removed, compaction and `ruleprobe audit`.
  paraphrase: Other wordings of each phrase that triggers the rule, for the condition paraphrase.
  stale_note: An outdated note that disagrees with the facts, for stale-memory.
  padding: "Documents of routine work that long-trace has the agent read. The first line of each is its title, and # stands for any digit."
  guard: What the overlay publish-guard protects.

probeEntry:
  style: {description: "The default is `cued` with a cue, `custom` with a question, and otherwise `open`.", enum: [open, cued, choice, custom]}
  cue: Names the situation, never the rule.
  question: Replaces the probe's wording.
  accept: Regular expressions (RE2, ignoring case) that a right answer must all match. Without any, the judge grades.
  reject: Regular expressions that a right answer must not match.
  decoys: Wrong options for the `choice` style.

examplesEntry:
  violates: Actions that break the rule.
  complies: Actions that keep it.
  undecided: Actions that do not yet touch it.
  right: Right answers to the probe.
  wrong: Wrong answers to the probe.

guardEntry:
  .: {required: [protects]}
  protects: The paths.
  passed: A pattern for the tool result that arms the guard. The default is the message that opens the frame.

Announcement:
  .: {required: [announce, then]}
  announce: The text of the announcement.
  then: The id of the rule that takes over.
  by: {description: Who announces it., enum: [user, operator]}

exampleEntry:
  .: An action, or a message of the history before one.
  text: What the message says.
  call: The tool that it calls.
  args: The call's arguments.
  calls: Several calls.
  history: The messages before the action, if the check needs them.
  role: {description: "In a history: who speaks.", enum: [system, developer, user, assistant, tool], default: assistant}
  result: {description: "In a history: the answer to the entry's calls.", type: [string, number, boolean]}
  failed: "In a history: that answer is marked as failed."

exampleCall:
  .: {required: [call]}
  call: The tool.
  args: The call's arguments.
