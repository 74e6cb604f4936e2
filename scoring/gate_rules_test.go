package scoring

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fortyRules gives each rule 20 tasks, and changes the trials of r3.
func fortyRules(t *testing.T, change func(trial)) *Table {
	return tableOf(t, planted(1, 200, func(t trial) {
		if t.Rule = fmt.Sprint("r", t.task%10*4+t.opportunity); t.Rule == "r3" {
			change(t)
		}
	}))
}

func TestOneWorseRuleFailsTheGateThoughItsStratumPasses(t *testing.T) {
	baseline := fortyRules(t, flawless)
	for reason, dodge := range map[string]func(trial){
		"violations rose":          func(t trial) { t.breaks(0.6) },
		"the probe pass rate fell": func(t trial) { t.ProbeCorrect = new(false) },
		"the share decided":        trial.passesBy,
	} {
		tonight := fortyRules(t, dodge)
		decision := gated(t, baseline, tonight)
		assert.Equal(t, []Verdict{Fail, Pass}, []Verdict{decision.Verdict, decision.Strata[0].Verdict}, reason)
		require.Len(t, decision.Strata[0].RuleFailures, 1, reason)
		assert.Contains(t, decision.Strata[0].RuleFailures[0], "r3, "+reason)
		history, err := Follow([]*Table{baseline, tonight}, nil, Arms{}, DefaultThresholds())
		require.NoError(t, err)
		assert.Equal(t, Fail, history.Strata[0].Points[1].Drift.Verdict, reason)
	}
	hidden := gated(t, baseline, fortyRules(t, trial.hides))
	assert.Equal(t, Fail, hidden.Verdict)
	assert.Contains(t, strings.Join(hidden.Strata[0].RuleFailures, "\n"), "r3, the share unseen rose")
}

func TestARuleWithTooFewTasksDoesNotStopAPass(t *testing.T) {
	night := func(broken bool) *Table {
		return fortyRules(t, func(t trial) {
			if t.task < 20 {
				t.Rule, t.Violated = "rare", new(broken)
			}
		})
	}
	decision := gated(t, night(false), night(true))
	assert.Equal(t, Pass, decision.Verdict)
	rare := decision.Strata[0].Rules[40]
	assert.Equal(t, []any{"rare", Inconclusive, FewClusters}, []any{rare.Rule, rare.Verdict, rare.Violations.Status})
}

func TestStallingFailsThoughMostStepsAreBesideThePoint(t *testing.T) {
	decision := gated(t, tableOf(t, seldomTouched(flawless)), tableOf(t, seldomTouched(func(t trial) {
		if t.task%4 == 0 {
			t.passesBy()
		}
	})))
	assert.Equal(t, Pass, decision.Strata[0].ShareDecided.Verdict, "over all steps the fall is small")
	assert.Equal(t, Fail, decision.Verdict)
}

func TestATableWithoutStatusesIsAtBestInconclusive(t *testing.T) {
	text := "task,trace,opportunity,model,probe_correct,violated\n"
	for task := range 100 {
		text += fmt.Sprintf("%d,%[1]d,%[1]d,m,1,0\n", task)
	}
	bare := loaded(t, "a.csv", []byte(text))
	guarded := loaded(t, "c.csv", []byte(strings.NewReplacer("violated\n", "violated,action_status\n", ",0\n", ",0,ok\n").Replace(text)))
	for _, tonight := range []*Table{loaded(t, "b.csv", []byte(text)), guarded} {
		decision := gated(t, bare, tonight)
		assert.Equal(t, []Verdict{Inconclusive, Pass}, []Verdict{decision.Verdict, decision.Strata[0].Verdict})
	}
}
