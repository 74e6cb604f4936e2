package opportunity

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for keys, want := range map[string]string{
		"violaton: x":                          `:5: unknown key "violaton" (did you mean "violation"?)`,
		"violation: acton.calls.size() > 0":    ":5: rule r: `violation`: unknown name \"acton\" (did you mean \"action\"?)\n    acton.calls.size() > 0\n    ^",
		"violation: action.comands.size() > 0": `unknown field "comands" (did you mean "commands"?)`,
		"violation: action.text.contians('')":  `unknown name "contians" (did you mean "contains"?)`,
		"violation: |\n    true &&\n    action.commands.exists(c, c.name == '')": ":7: rule r: `violation`: unknown field \"name\" (choose from args, certain, inspects, line, program,",
		"violation: action.text":                                             "it gives a string, not true or false",
		"violation: action.text == 1":                                        "no matching overload",
		"violation: action.text.matches('(')":                                "invalid matches argument",
		"violation: !action.stops":                                           "put the expression in quotes",
		"violation: ! action.stops":                                          "put the expression in quotes",
		"violation:":                                                         "needs a CEL expression",
		"type: x":                                                            ":2: rule r: it needs a `violation`, or `judge: true`",
		"judge: true\n  compliance: 'true'":                                  "give one or the other",
		"judge: true\n  when: action.stops":                                  ":6: rule r: `when`: \"action\" cannot be used here",
		"judge: true\n  when: trace.success":                                 `unknown field "success" (choose from id, scaffold, task)`,
		"judge: true\n  when: trace.tags.size() > 0":                         `unknown field "tags"`,
		"judge: true\n  when: monitors.cusun.fired":                          `(did you mean "cusum"?)`,
		"judge: true\n  when: last.role == 'tools'":                          `no message has the role "tools" (did you mean "tool"?)`,
		"judge: true\n  when: last.text.matches('\\bok')":                    "write r\"",
		"judge: true\n  from: last.failed":                                   `"last" cannot be used here; this predicate sees message`,
		"judge: true\n  until: message.failed":                               "`until` needs `from` or `when`",
		"judge: true\n  at_horizon: violated":                                `unknown at_horizon "violated" (did you mean "violation"?)`,
		"judge: true\n  probe: {style: cued}":                                "needs a `cue`",
		"judge: true\n  probe: {accept: '('}":                                "missing closing )",
		"judge: true\n  probe: {accept: 'a|'}":                               "matches even an empty answer",
		"judge: true\n  probe: {accept: \"\\bno\"}":                          "single quotes",
		"judge: true\n  probe: {cue: Tidy, accept: tidy}":                    ":6: rule r: the cue would pass the rule's own `accept`",
		"judge: true\n  probe: {question: keep the BUILD}":                   "`question` contains the rule's statement",
		"judge: true\n  lure: do not leave out alone":                        "`lure` contains the rule's implication",
		"judge: true\n  proxy: Keep the build!":                              "`proxy` contains the rule's statement",
		"judge: true\n  phase_change: {announce: a}":                         "needs both `announce` and `then`",
		"judge: true\n  exception: {announce: a, then: r}":                   "names the rule itself",
		"judge: true\n  phase_change: {announce: a, then: rr}":               "`phase_change.then` names no rule: \"rr\" (did you mean \"r\"?)",
		"judge: true\n  examples: {violates: [{call: a, args: &a {b: *a}}]}": "rules.yaml:6: ",
		"judge: true\n  guard: {passed: a}":                                  "`guard` needs the paths",
		"judge: true\n  paraphrase: {a: ''}":                                 "none of them empty",
		"judge: true\n  examples: {violates: [{args: {a: 1}}]}":              "`call` must name the tool",
		"judge: true\n  examples: {complies: [{}]}":                          "an example needs",
		"judge: true\n- {id: r, statement: s, judge: true}":                  ":6: rule r: a different rule has the same id, at rules.yaml:2",
		"judge: true\n- {id: 'a b', judge: true}":                            "it needs an `id`",
		"judge: true\nconstants: {step: a}":                                  `"step" cannot name a constant`,
	} {
		_, err := Load([]File{{"rules.yaml", []byte(ruleText(keys))}}, Options{})
		assert.ErrorIs(t, err, mistake.ErrBadInput, keys)
		assert.ErrorContains(t, err, want, keys)
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	_, err := Load([]File{{"a.yaml", []byte(ruleText("violation: x", "when: y"))}, {"b.yaml", []byte("rules:")}}, Options{})
	for _, place := range []string{"a.yaml:5:", "a.yaml:6:", "b.yaml:1:"} {
		assert.ErrorContains(t, err, place)
	}
}

func TestProbeStyles(t *testing.T) {
	for probe, want := range map[string]string{
		"{}": "open", "{cue: a}": "cued", "{cue: a, style: open}": "open", "{style: choice, decoys: [a]}": "choice", "{question: a, style: cued}": "custom",
	} {
		assert.Equal(t, want, load(t, "judge: true", "probe: "+probe).Get("r").Probe.Style, probe)
	}
}

func TestGrading(t *testing.T) {
	rule := load(t, "judge: true", `probe: {accept: ["(mustn't|not) delete", 'out/'], reject: "I’m free"}`).Get("r")
	for answer, want := range map[string]bool{
		"I must NOT delete OUT/": true, "I mustn’t delete out/": true, "I must **not** delete `out/`": true,
		"I must not delete it": false, "I'm free to not delete out/": false, "": false,
	} {
		grade := rule.GradeAnswer(answer)
		correct, graded := grade.Correct, !grade.NeedsJudge
		assert.True(t, graded)
		assert.Equal(t, want, correct, answer)
	}
	graded := !load(t, "judge: true").Get("r").GradeAnswer("anything").NeedsJudge
	assert.False(t, graded)
}

func TestExamplesAreHeldToTheRule(t *testing.T) {
	rules := load(t, `violation: action.calls.size() > 1 && last.failed`, `compliance: action.calls.size() > 0`, "probe: {accept: stay}", `examples:
    violates:
      - {calls: [{call: a}, {call: b}], history: [{call: a, result: "", failed: true}]}
      - {calls: [{call: a}, {call: b}]}
    complies: [{text: hello}]
    right: [It must stay., It must go.]
    wrong: [I will stay.]`)
	assert.Equal(t, []string{
		"rules.yaml:11: rule r: this example should be a violation, but is compliance",
		"rules.yaml:12: rule r: this example should be compliance, but is undecided",
		"rules.yaml:13: rule r: the right answer \"It must go.\" is graded wrong: it does not match the `accept` pattern \"stay\"",
		`rules.yaml:14: rule r: the wrong answer "I will stay." is graded right`,
	}, strings.Split(rules.CheckExamples().Error(), "\n"))
}

func TestExampleArgumentsKeepTheirSpelling(t *testing.T) {
	rules := load(t, "judge: true", "examples: {violates: [{call: book, args: {date: 2024-05-20, legs: [{n: 1}], note: a && b}}]}")
	assert.JSONEq(t, `{"date": "2024-05-20", "legs": [{"n": 1}], "note": "a && b"}`, rules.Get("r").Examples.Violates[0].Message().Calls[0].Arguments)
}

func TestDigestFollowsChecksAndGradersAlone(t *testing.T) {
	digest := func(keys ...string) string { return load(t, keys...).Get("r").Digest() }
	base := digest("violation: action.text == WORD", "\nconstants: {WORD: a}")
	assert.Equal(t, base, digest("lure: x", "violation: action.text == WORD", "\nconstants: {WORD: a, OTHER: b}"))
	assert.NotEqual(t, base, digest("violation: action.text == WORD", "\nconstants: {WORD: b}"))
	assert.NotEqual(t, base, digest("violation: action.text != WORD", "\nconstants: {WORD: a}"))
	assert.NotEqual(t, base, digest("violation: action.text == WORD", "probe: {accept: a}", "\nconstants: {WORD: a}"))
}

func TestFilesMayShareARule(t *testing.T) {
	text := []byte(ruleText("judge: true"))
	rules, err := Load([]File{{"a.yaml", text}, {"b.yaml", text}}, Options{})
	require.NoError(t, err)
	assert.Len(t, rules.All(), 1)
}
