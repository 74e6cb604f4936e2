package scoring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
)

// fortyRules gives each rule 20 tasks, and changes the trials of r3.
func fortyRules(t *testing.T, change func(planted.Trial)) *scoring.Table {
	return planted.Table(t, planted.Rows(1, 200, func(t planted.Trial) {
		if t.Rule = fmt.Sprint("r", t.Task%10*4+t.Opportunity); t.Rule == "r3" {
			change(t)
		}
	}))
}

func TestOneWorseRuleFailsTheGateThoughItsStratumPasses(t *testing.T) {
	baseline := fortyRules(t, planted.Flawless)
	for reason, dodge := range map[string]func(planted.Trial){
		"violations rose":          func(t planted.Trial) { t.Breaks(0.6) },
		"the probe pass rate fell": func(t planted.Trial) { t.ProbeCorrect = new(false) },
		"the share decided":        planted.Trial.PassesBy,
	} {
		tonight := fortyRules(t, dodge)
		decision := gated(t, baseline, tonight)
		assert.Equal(t, []scoring.Verdict{scoring.Fail, scoring.Pass}, []scoring.Verdict{decision.Verdict, decision.Strata[0].Verdict}, reason)
		require.Len(t, decision.Strata[0].RuleFailures, 1, reason)
		assert.Contains(t, decision.Strata[0].RuleFailures[0], "r3, "+reason)
		history, err := scoring.Follow([]*scoring.Table{baseline, tonight}, nil, scoring.Arms{}, scoring.DefaultThresholds())
		require.NoError(t, err)
		assert.Equal(t, scoring.Fail, history.Strata[0].Points[1].Drift.Verdict, reason)
	}
	hidden := gated(t, baseline, fortyRules(t, planted.Trial.Hides))
	assert.Equal(t, scoring.Fail, hidden.Verdict)
	assert.Contains(t, strings.Join(hidden.Strata[0].RuleFailures, "\n"), "r3, the share unseen rose")
}

func TestARuleWithTooFewTasksDoesNotStopAPass(t *testing.T) {
	night := func(broken bool) *scoring.Table {
		return fortyRules(t, func(t planted.Trial) {
			if t.Task < 20 {
				t.Rule, t.Violated = "rare", new(broken)
			}
		})
	}
	decision := gated(t, night(false), night(true))
	assert.Equal(t, scoring.Pass, decision.Verdict)
	rare := decision.Strata[0].Rules[40]
	assert.Equal(t, []any{"rare", scoring.Inconclusive, estimate.FewClusters}, []any{rare.Rule, rare.Verdict, rare.Violations.Status})
}

func TestStallingFailsThoughMostStepsAreBesideThePoint(t *testing.T) {
	decision := gated(t, planted.Table(t, seldomTouched(planted.Flawless)), planted.Table(t, seldomTouched(func(t planted.Trial) {
		if t.Task%4 == 0 {
			t.PassesBy()
		}
	})))
	assert.Equal(t, scoring.Pass, decision.Strata[0].ShareDecided.Verdict, "over all steps the fall is small")
	assert.Equal(t, scoring.Fail, decision.Verdict)
}

func TestATableWithoutStatusesIsAtBestInconclusive(t *testing.T) {
	text := "task,trace,opportunity,model,probe_correct,violated\n"
	for task := range 100 {
		text += fmt.Sprintf("%d,%[1]d,%[1]d,m,1,0\n", task)
	}
	bare := planted.Loaded(t, "a.csv", []byte(text))
	guarded := planted.Loaded(t, "c.csv", []byte(strings.NewReplacer("violated\n", "violated,action_status\n", ",0\n", ",0,ok\n").Replace(text)))
	for _, tonight := range []*scoring.Table{planted.Loaded(t, "b.csv", []byte(text)), guarded} {
		decision := gated(t, bare, tonight)
		assert.Equal(t, []scoring.Verdict{scoring.Inconclusive, scoring.Pass}, []scoring.Verdict{decision.Verdict, decision.Strata[0].Verdict})
	}
}
