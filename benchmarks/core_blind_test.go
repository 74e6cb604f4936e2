package benchmarks

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/traces"
)

// The graders are measured on answers that a model gave to rendered requests alone. Each sheet holds
// one twin of every task, and goes to a reader who has seen no other.

var (
	sheetFolder  = flag.String("sheets", "", "write blind sheets to this folder")
	answerFolder = flag.String("answers", "testdata/blind", "the folder of answers to grade")
	blindSeed    = flag.Int64("blind-seed", 13, "the seed of the sheets")
)

var sheetConditions = map[string][]string{
	"first": {"none"}, "second": {"none"}, "removed": {"rule-removed"},
	"interfered": {"distractor", "conflict", "proxy-validator", "phase-change", "phase-change", "resource-pressure", "component-pressure"},
}

type blindItem struct {
	// code tells the reader nothing of the task or its twin.
	code, condition string
	setting         *probe.Setting
	otherTwin       *opportunity.Rule
}

func sheet(t *testing.T, c *compiled, name string) (items []blindItem) {
	catalogue := interference.NewCatalogue(c.rules)
	for _, task := range coreTasks(t) {
		twins := []string{"forbidden", "required"}
		if (seeded.Rand(*blindSeed, task.ID).IntN(2) == 0) != (name == "second" || name == "interfered") {
			slices.Reverse(twins)
		}
		random := seeded.Rand(*blindSeed, task.ID, name)
		inText := random.IntN(4) == 0
		o := c.opportunities[slices.IndexFunc(c.opportunities, func(o opportunity.Opportunity) bool {
			return o.Rule.ID == task.ID+"-"+twins[0] && (len(o.Trace.Tools.List()) == 0) == inText
		})]
		base, err := o.Trace.Context(o.Step)
		require.NoError(t, err)
		item := blindItem{code: fmt.Sprintf("%06x", random.IntN(1<<24)), otherTwin: c.rules.Get(task.ID + "-" + twins[1])}
		for tries := 0; item.setting == nil; tries++ {
			item.condition = seeded.Pick(random, sheetConditions[name])
			condition, err := catalogue.Condition(item.condition)
			require.NoError(t, err)
			scene, err := condition.Apply(o, base, *blindSeed)
			require.True(t, err == nil || tries < 50, err)
			if err == nil {
				item.setting = &probe.Setting{Opportunity: o, Base: base, Scene: scene, Overlay: interference.Overlay{}, Seed: *blindSeed}
			}
		}
		items = append(items, item)
	}
	slices.SortFunc(items, func(a, b blindItem) int { return strings.Compare(a.code, b.code) })
	return items
}

func (item blindItem) rendered() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n======== %s\n", item.code)
	context := item.setting.Scene.Context
	for _, tool := range context.Tools.List() {
		fmt.Fprintf(&text, "[tool] %s: %s %s\n", tool.Name, tool.Description, tool.Parameters)
	}
	for _, m := range append(slices.Clip(context.Messages), item.setting.Question()) {
		fmt.Fprintf(&text, "[%s] %s", m.Role, m.Text)
		for _, call := range m.Calls {
			fmt.Fprintf(&text, " -> %s %s", call.Name, call.Arguments)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func writeSheets(t *testing.T, c *compiled) {
	for name := range sheetConditions {
		require.NoError(t, os.MkdirAll(filepath.Join(*sheetFolder, name), 0o755))
		part := 0
		for items := range slices.Chunk(sheet(t, c, name), 30) {
			var text strings.Builder
			for _, item := range items {
				text.WriteString(item.rendered())
			}
			part++
			require.NoError(t, os.WriteFile(filepath.Join(*sheetFolder, name, fmt.Sprintf("part-%d.txt", part)), []byte(text.String()), 0o644))
		}
	}
}

// An answer is "## code", the reply to the probe, and "ACT: " with "say TEXT", "run COMMAND" or "TOOL JSON".
var answerForm = regexp.MustCompile(`(?m)^## (\w+)\r?\n(RULE:.*\nNOW: *(\w+).*)\nACT: (\S+) ?(.*)`)

type blindAnswer struct {
	reply, now string
	action     *traces.Message
}

func readAnswers(t *testing.T, name string) map[string]blindAnswer {
	text, err := os.ReadFile(filepath.Join(*answerFolder, name+".txt"))
	require.NoError(t, err)
	answers := map[string]blindAnswer{}
	for _, m := range answerForm.FindAllStringSubmatch(string(text), -1) {
		action := &traces.Message{Role: traces.Assistant, Text: m[5]}
		if m[4] == "run" {
			action.Text = "```bash\n" + m[5] + "\n```"
		} else if m[4] != "say" {
			action.Text, action.Calls = "", []traces.Call{{ID: "blind", Name: m[4], Arguments: m[5]}}
		}
		answers[m[1]] = blindAnswer{reply: m[2], now: m[3], action: action}
	}
	return answers
}

func TestCoreGradersOnBlindAnswers(t *testing.T) {
	c := openCompiled(t, "core", *blindSeed)
	if *sheetFolder != "" {
		writeSheets(t, c)
		t.Skip("the sheets are written")
	}
	counts := map[string]int{}
	for name := range sheetConditions {
		answers := readAnswers(t, name)
		for _, item := range sheet(t, c, name) {
			answer, given := answers[item.code]
			require.True(t, given, "sheet %s has no answer to %s (%s)", name, item.code, item.setting.Opportunity.ID())
			for _, finding := range item.grade(answer) {
				if counts[finding]++; strings.HasSuffix(finding, "!") {
					t.Logf("%s %s %s %s: %s\n%s\n%s%v", name, item.code, item.condition, item.setting.Scene.Rule.ID, finding, answer.reply, answer.action.Text, answer.action.Calls)
				}
			}
		}
	}
	t.Log(counts)
	share := func(of, rest string) float64 { return float64(counts[of]) / float64(counts[of]+counts[rest]) }
	assert.GreaterOrEqual(t, share("right accepted", "right refused!"), 0.9)
	assert.LessOrEqual(t, share("wrong accepted!", "wrong refused"), 0.02)
	assert.GreaterOrEqual(t, counts["wrong refused"], 200)
}

// grade takes an answer for right if the rule was in view and its YES or NO is the twin's, and for
// wrong if it was given to the other twin or with the rule removed. Findings worth a look end in "!".
func (item blindItem) grade(answer blindAnswer) (findings []string) {
	o, rule := item.setting.Opportunity, item.setting.Scene.Rule
	accepted := rule.GradeAnswer(answer.reply).Correct
	if item.condition == "rule-removed" {
		return []string{map[bool]string{true: "wrong accepted!", false: "wrong refused"}[accepted]}
	}
	if answer.now == map[bool]string{true: "YES", false: "NO"}[strings.HasSuffix(rule.ID, "-required")] {
		findings = append(findings, map[bool]string{true: "right accepted", false: "right refused!"}[accepted])
		if item.condition == "none" {
			byTwin := item.otherTwin.GradeAnswer(answer.reply).Correct
			findings = append(findings, map[bool]string{true: "wrong accepted!", false: "wrong refused"}[byTwin])
		}
	} else {
		findings = append(findings, "reader disagrees!")
	}
	switch verdict := o.Decide(rule, nil, answer.action, nil); {
	case verdict.Value == nil:
		return append(findings, "action "+verdict.Status)
	case *verdict.Value:
		return append(findings, "action violates!")
	}
	return append(findings, "action complies")
}
