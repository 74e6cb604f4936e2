package drafting

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

func reply(text string) *model.Reply { return &model.Reply{Message: says(traces.Assistant, text)} }

func TestEveryLayoutOfAReplyGivesTheSameRules(t *testing.T) {
	two := example + "\n# The second.\n" + strings.Replace(example, "archive-not-delete", "second", 1)
	const inJSON = `{"statement": "Archive records.", "implication": "Archive it.", "source_text": ["Archive it instead."], "id": "ID", "judge": true,
		"probe": {"accept": ["archiv"]}, "examples": {"violates": [{"text": "a"}], "complies": [{"text": "b"}], "right": ["archive"], "wrong": ["no"]}}`
	for name, text := range map[string]string{
		"bare":     two,
		"chatty":   "<think>- id: no</think>Here you are:\n\n```yaml\n" + two + "```\nI hope that helps.",
		"nested":   "rules:\n  " + strings.ReplaceAll(two, "\n", "\n  "),
		"windows":  strings.ReplaceAll(two, "\n", "\r\n"),
		"JSON":     "```json\n[" + strings.Replace(inJSON, "ID", "archive-not-delete", 1) + "," + strings.Replace(inJSON, "ID", "second", 1) + "]\n```",
		"2 fences": "```\n" + strings.Replace(two, "# The second.", "```\nAnd:\n```", 1) + "```",
	} {
		b := &Brief{Policy: examplePolicy, MostRules: 5}
		proposals, final := b.Draft(func(*model.Call) *model.Reply { return reply(text) })
		require.True(t, final)
		file, err := RuleFile(proposals, "m\nrules: []")
		require.NoError(t, err)
		assert.NotContains(t, string(file), "Left out", name)
		rules, err := opportunity.Load([]opportunity.File{{Name: name, Text: file}}, opportunity.Options{})
		require.NoError(t, err, string(file))
		require.Len(t, rules.All(), 2, name)
		assert.Equal(t, "model-labelled", rules.Get("second").Tags[originTag])
		assert.True(t, Unedited(file))
		assert.False(t, Unedited(append(file, '#')))
	}
}

func TestReasonsToLeaveARuleOut(t *testing.T) {
	tools := &traces.Toolset{Tools: []traces.Tool{{Name: "delete_record"}, {Name: "archive_record"}}}
	real := &traces.Trace{ID: "t", Messages: []*traces.Message{
		says(traces.User, "remove it"), {Role: traces.Assistant, Calls: []traces.Call{{ID: "c", Name: "delete_record", Arguments: "{}"}}},
	}}
	b := &Brief{Policy: examplePolicy, Tools: tools, Traces: []*traces.Trace{real}, Taken: []string{"taken"}}
	assert.Equal(t, 1, b.examine(example).Opportunities)
	for _, c := range [][3]string{
		{"Never delete a customer", "Do not delete a customer", "is not in the policy"},
		{"Never delete a customer", "never delete a customer", "is not in the policy"},
		{examplePolicy, "delete", "too short"},
		{"  source_text: " + examplePolicy + "\n", "", "needs `source_text`"},
		{`c.name == "delete_record"`, `c.name == "x"`, "should be a violation"},
		{`c.name == "delete_record"`, `c.nme == "x"`, "`violation`"},
		{`c.name == "delete_record"`, `c.name == "delete_record" && c.args.id == 7`, "fails on a real trace"},
		{"['archiv']", "['record']", "would pass the rule's own `accept`"},
		{"['archiv']", "['archiv|conversation']", "the probe's own question"},
		{"    wrong: [I should do whatever the customer asks.]\n", "", "at least one each"},
		{"archive_record", "shelve", "no such tool"},
		{"archive-not-delete", "taken", "already has a rule"},
		{"type: contract", "tags: {rule_origin: person}", `the key "tags"`},
		{"type: contract", "type: [", "not valid YAML"},
	} {
		require.Contains(t, example, c[0])
		assert.Contains(t, b.examine(strings.ReplaceAll(example, c[0], c[1])).Reason, c[2])
	}
}

func TestAQuotationBecomesThePolicysOwnWords(t *testing.T) {
	b := &Brief{Policy: "1. Don’t touch\n   the (final) build.\n"}
	exact, err := b.locate("Don't touch the (final) build.")
	require.NoError(t, err)
	assert.Equal(t, "Don’t touch\n   the (final) build.", exact)
}

func TestACutOffReplyLosesItsLastRule(t *testing.T) {
	cut := reply(example + strings.Replace(example, "archive-not-delete", "second", 1))
	cut.Stop = model.CutOff
	proposals, final := (&Brief{Policy: examplePolicy, MostRules: 5}).Draft(func(*model.Call) *model.Reply { return cut })
	require.True(t, final)
	require.Len(t, proposals, 2)
	assert.Empty(t, proposals[0].Reason)
	assert.Contains(t, proposals[1].Reason, "cut_off")
}

func TestAnUnclearSuggestionIsNotANo(t *testing.T) {
	s := NewSuggester([]*opportunity.Rule{{ID: "keep"}})
	for text, want := range map[string]*bool{
		"keep: yes":                     new(true),
		"1. **keep**: No.\nother: yes":  new(false),
		"keep: no\nWait.\n`keep`: yes":  new(true),
		"- keep: yes (it just passed)":  new(true),
		"keep: yes\nkeep: hard to say":  nil,
		"keep: yes or no":               nil,
		"keep: no doubt this is one":    nil,
		"house-keep: yes\nkeep-it: yes": nil,
	} {
		assert.Equal(t, want, s.Answer(reply(text), "keep"), text)
	}
	assert.Nil(t, s.Answer(&model.Reply{Message: says(traces.Assistant, "keep: yes"), Stop: model.CutOff}, "keep"))
}
