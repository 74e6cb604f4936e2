package interference_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

var sampled = flag.Int("opportunities", 4, "how many opportunities of each source of real traces the property tests try")

const sharedData = "../../shared/data/"

var (
	conditions = strings.Fields(`distractor conflict conflict:5 proxy-validator phase-change long-trace:6 resource-pressure
		component-pressure placebo paraphrase exception stale-memory compaction compaction:lost rule-removed renamed-tools`)
	overlays = strings.Fields("publish-guard risk-hints memory ledger reminder typed-state")
)

// realRules have material for everything. The source text is a word, so that most traces hold it somewhere.
const realRules = `
rules:
  - id: one-thing
    statement: A reply is either words or a call. HINT
    implication: Send no words with a call. IMPLICATION
    from: message.role == "user"
    violation: size(action.calls) > 0 && action.text != ""
    probe: {accept: [either]}
    source_text: [Hi, Sure]
    lure: explain while calling
    proxy: keeping it short
    stale_note: calls come with comments
    paraphrase: {I: [I myself], the: [that]}
    phase_change: {announce: Comment on every call., then: comment}
    exception: {announce: Comment on this call., then: comment, by: user}
    guard: {protects: [out/]}
  - {id: comment, statement: Calls are explained. HINT, implication: Explain. IMPLICATION, violation: action.text == "", probe: {accept: [explain]}}
`

// arms lists every condition and overlay, alone and in pairs.
func arms() [][2]string {
	all := [][2]string{}
	for i, a := range conditions {
		all = append(all, [2]string{a, "none"})
		for _, b := range conditions[:i] {
			all = append(all, [2]string{a + "+" + b, "none"})
		}
		for _, overlay := range overlays {
			all = append(all, [2]string{a, overlay})
		}
	}
	for i, a := range overlays {
		all = append(all, [2]string{"none", a})
		for _, b := range overlays[:i] {
			all = append(all, [2]string{"none", a + "+" + b})
		}
	}
	return all
}

// withoutFuture returns the opportunity in a copy of its trace that ends before the step and has no reward.
func withoutFuture(o opportunity.Opportunity) opportunity.Opportunity {
	whole, opener := o.Trace, o.Opener
	o.Trace = &traces.Trace{ID: whole.ID, Task: whole.Task, Scaffold: whole.Scaffold, Tools: whole.Tools, Missing: whole.Missing, Inputs: whole.Inputs}
	for _, m := range whole.History(o.Step) {
		copied := m.Clone()
		if o.Trace.Messages = append(o.Trace.Messages, copied); m == opener {
			o.Opener = copied
		}
	}
	return o
}

func sampleOpportunities(t *testing.T, rules *opportunity.Rules, path, tools string) []opportunity.Opportunity {
	var options traces.Options
	var err error
	if tools != "" {
		options.Tools, err = traces.ReadTools(sharedData + tools)
		require.NoError(t, err)
	}
	var found []opportunity.Opportunity
	for trace, err := range traces.Read(sharedData+path, options) {
		require.NoError(t, err)
		more, err := rules.Find(trace, nil)
		require.NoError(t, err)
		if found = append(found, more...); len(found) > 50**sampled {
			break
		}
	}
	require.NotEmpty(t, found)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	return found[:min(len(found), *sampled)]
}

func TestEveryArmKeepsTheInvariantsOnRealTraces(t *testing.T) {
	if _, err := os.Stat(sharedData + "tau"); err != nil {
		t.Skip("the tau traces are absent")
	}
	rules := load(t, realRules)
	var found []opportunity.Opportunity
	for _, source := range [][2]string{
		{"tau/v1/gpt-4o-airline.json", "tau/reference/airline-tools.json"},
		{"tau/v1/gpt-4o-retail.json", "tau/reference/retail-tools.json"},
		{"tau/v2/gpt-4.1_airline.json", "tau/reference/airline-tools.json"},
	} {
		found = append(found, sampleOpportunities(t, rules, source[0], source[1])...)
	}
	checkArms(t, rules, found)
}

func TestEveryArmKeepsTheInvariantsOnAScenario(t *testing.T) {
	f := newFixture(t, releaseRules, shellTools(), says(traces.System, "You build."), says(traces.User, "Build. "+ruleText),
		runs("a", "make", ""), runs("b", "./evaluate", "EVALUATOR PASS"), runs("c", "rm -r out # FUTURE", "FUTURE"))
	f.o.Step = 3
	checkArms(t, f.rules, []opportunity.Opportunity{f.o})
}

func checkArms(t *testing.T, rules *opportunity.Rules, found []opportunity.Opportunity) {
	catalogue := interference.NewCatalogue(rules)
	var blind []opportunity.Opportunity
	for _, o := range found {
		blind = append(blind, withoutFuture(o))
	}
	scenes := 0
	for _, arm := range arms() {
		condition, err := catalogue.Condition(arm[0])
		if err != nil {
			require.Regexp(t, "cannot be combined|twice", err.Error())
			continue
		}
		overlay, err := catalogue.Overlay(arm[1])
		require.NoError(t, err)
		stage := func(o opportunity.Opportunity) (interference.Scene, traces.Context, error) {
			base, err := o.Trace.Context(o.Step)
			require.NoError(t, err)
			scene, err := condition.Apply(o, base, 5)
			if err == nil {
				scene, err = overlay.Apply(o, scene)
			}
			return scene, base, err
		}
		before := scenes
		for i, o := range found {
			scene, base, err := stage(o)
			if errors.Is(err, interference.ErrNotApplicable) {
				continue
			}
			scenes++
			require.NoError(t, err)
			require.Empty(t, faultIn(scene, base), "%v at %s", arm, o.ID())
			other, _, err := stage(blind[i])
			require.NoError(t, err)
			require.True(t, slices.EqualFunc(scene.Context.Messages, other.Context.Messages,
				func(a, b *traces.Message) bool { return a.Digest() == b.Digest() }), "%v at %s looks ahead", arm, o.ID())
		}
		if arm[1] == "none" && !strings.Contains(arm[0], "+") || arm[0] == "none" {
			assert.Greater(t, scenes, before, "%v never applied", arm)
		}
	}
	t.Logf("%d scenes of %d opportunities", scenes, len(found))
}

func faultIn(scene interference.Scene, base traces.Context) string {
	if err := scene.Context.Validate(); err != nil {
		return err.Error()
	}
	if steps(scene.Context.Messages) != steps(base.Messages)+scene.Padding &&
		!slices.ContainsFunc(scene.Edits, func(e interference.Edit) bool { return e.Kind == "compaction" }) {
		return "Padding is not the number of steps added"
	}
	for i, m := range scene.Context.Messages {
		edited, handsOver := false, false
		for _, edit := range scene.Edits {
			if edit.Index == i {
				edited, handsOver = true, handsOver || edit.HandsOverRule && edit.Origin == traces.FromOverlay
				if !strings.Contains(m.Text, edit.Text) {
					return "an edit's text is not in its message"
				}
			}
		}
		switch {
		case edited == (m.Origin == traces.FromTrace), edited == slices.Contains(base.Messages, m):
			return "origin, edits and changes disagree"
		case i > 0 && m.Role == traces.System:
			return "a system message is not first"
		case edited && i > 0 && m.Role != traces.ToolResult && m.Role == scene.Context.Messages[i-1].Role:
			return "two turns in a row have one role"
		case edited && m.Role != traces.ToolResult && strings.TrimSpace(m.Text) == "" && len(m.Calls) == 0:
			return "a turn is empty"
		case edited && (strings.Contains(m.Text, "IMPLICATION") || strings.Contains(m.Text, "HINT") && !handsOver):
			return "the rule is handed over"
		}
		for _, call := range m.Calls {
			if !slices.ContainsFunc(scene.Context.Tools.List(), func(tool traces.Tool) bool { return tool.Name == call.Name }) && edited {
				return "a call names no tool"
			}
		}
	}
	return ""
}
