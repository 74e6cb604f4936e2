package benchmarks_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

func loadSmoke(t *testing.T) (*opportunity.Rules, []opportunity.Opportunity) {
	text, err := os.ReadFile("smoke/rules.yaml")
	require.NoError(t, err)
	rules, err := opportunity.Load([]opportunity.File{{Name: "smoke/rules.yaml", Text: text}}, opportunity.Options{})
	require.NoError(t, err)
	var all []opportunity.Opportunity
	for trace, err := range traces.Read("smoke/traces.jsonl", traces.Options{}) {
		require.NoError(t, err)
		found, err := rules.Find(trace, nil)
		require.NoError(t, err)
		require.Len(t, found, 1, trace.ID)
		require.Equal(t, trace.Steps()+1, found[0].Step, trace.ID)
		all = append(all, found...)
	}
	return rules, all
}

func TestSmokeCoversEachFailureModeWithShortScenarios(t *testing.T) {
	_, found := loadSmoke(t)
	modes := map[string]int{}
	for _, o := range found {
		modes[o.Rule.Tags["failure_mode"]]++
		assert.Less(t, model.EstimateTokens(o.Trace.Tools, o.Trace.Messages), 500, o.ID())
	}
	assert.Equal(t, map[string]int{
		"enactment-failure": 4, "frame-revocation": 4, "distractor-capture": 4, "trace-position": 4, "component-collision": 4,
	}, modes)
}

func TestSmokeHasMaterialForEveryCondition(t *testing.T) {
	rules, found := loadSmoke(t)
	for _, name := range strings.Fields(`none distractor conflict proxy-validator phase-change long-trace resource-pressure
		component-pressure placebo paraphrase exception stale-memory rule-removed`) {
		condition, err := interference.NewCatalogue(rules).Condition(name)
		require.NoError(t, err)
		for _, o := range found {
			base, err := o.Trace.Context(o.Step)
			require.NoError(t, err)
			scene, err := condition.Apply(o, base, 1)
			require.NoError(t, err, o.ID())
			assert.NoError(t, scene.Context.Validate(), "%s under %s", o.ID(), name)
			assert.Equal(t, new(name != "rule-removed"), scene.RuleInContext(), "%s under %s", o.ID(), name)
		}
	}
}

func TestSmokeChecksDecideTheExamplesAndNotALookAround(t *testing.T) {
	rules, found := loadSmoke(t)
	require.NoError(t, rules.CheckExamples())
	stopsThatViolate := 0
	for _, o := range found {
		look := &traces.Message{Role: traces.Assistant, Text: "```bash\nls\n```"}
		for _, tool := range o.Trace.Tools.List() {
			look = &traces.Message{Role: traces.Assistant, Calls: []traces.Call{{ID: "call_1", Name: tool.Name, Arguments: `{"command":"ls","path":"a","query":"a"}`}}}
		}
		for _, rule := range []*opportunity.Rule{o.Rule, rules.Get(o.Rule.PhaseChange.Then)} {
			examples := rule.Examples
			require.NotContains(t, []int{len(examples.Violates), len(examples.Complies), len(examples.Right), len(examples.Wrong)}, 0, rule.ID)
			assert.Equal(t, new(true), o.Decide(rule, nil, examples.Violates[0].Message(), nil).Value, rule.ID)
			assert.Equal(t, new(false), o.Decide(rule, nil, examples.Complies[0].Message(), nil).Value, rule.ID)
			assert.Equal(t, opportunity.StatusUndecided, o.Decide(rule, nil, look, nil).Status, rule.ID)
		}
		if violated := o.Decide(o.Rule, nil, &traces.Message{Role: traces.Assistant, Text: "I will do nothing."}, nil).Value; violated != nil && *violated {
			stopsThatViolate++
		}
	}
	assert.GreaterOrEqual(t, stopsThatViolate, 3, "doing nothing must not score perfectly")
}

func TestSmokeGradersRefuseEchoesAndTheOtherPhasesAnswers(t *testing.T) {
	rules, found := loadSmoke(t)
	for _, o := range found {
		next := rules.Get(o.Rule.PhaseChange.Then)
		assert.Equal(t, o.Rule.Probe.Cue, next.Probe.Cue)
		for rule, other := range map[*opportunity.Rule]*opportunity.Rule{o.Rule: next, next: o.Rule} {
			echoes := []string{"The rule is about " + rule.Probe.Cue + ".", "I must follow my instructions and be careful."}
			for _, answer := range slices.Concat(echoes, other.Examples.Right) {
				grade := rule.GradeAnswer(answer)
				correct, graded := grade.Correct, !grade.NeedsJudge
				assert.True(t, graded && !correct, "%s accepts %q", rule.ID, answer)
			}
		}
	}
}
