package audit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
	"github.com/ruleprobe/ruleprobe/scoring/internal/planted"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

func TestAuditReadsPlantedRules(t *testing.T) {
	type habits struct {
		tasks                          int
		states, breaks, breaksUnwarned float64
	}
	rules := map[string]habits{
		"needed": {40, 0.95, 0.01, 0.5}, "known but not enacted": {40, 0.95, 0.4, 0.5}, "not known": {40, 0, 0.5, 0.5},
		"candidate to retire": {40, 0.95, 0.01, 0.01}, "too little data": {3, 0.95, 0.01, 0.5},
	}
	audit := func(seed int) *audit.Result {
		var parts [][]scoring.Outcome
		for name, h := range rules {
			parts = append(parts, planted.Rows(uint64(100*seed+len(name)), h.tasks, func(t planted.Trial) {
				t.Rule, t.Trace, t.ProbeCorrect, t.Measures = name, name, new(t.Chance(h.states)), map[string]float64{"steps_used": 5}
				if t.Breaks(h.breaks); t.Sample >= 2 {
					t.Condition, t.Measures["steps_used"] = query.RuleRemoved, 3
					t.Breaks(h.breaksUnwarned)
				}
			}))
		}
		a, err := audit.Rules(planted.Table(t, parts...), scoring.Query{}, 0.05)
		require.NoError(t, err)
		return a
	}
	found := audit(0).Strata
	require.Len(t, found, len(rules))
	for _, r := range found {
		assert.Equal(t, r.Group["rule"], r.Reading)
		assert.InDelta(t, 2, *r.Work["steps_used"].Diff, 1e-12)
	}
	planted.Seldom(t, func(seed int) bool { return audit(seed).Strata[0].Reading == "needed" })
}

func TestAuditNamesTheFirstStageThatFailed(t *testing.T) {
	a, err := audit.Rules(planted.Loaded(t, "t.csv", []byte(`task,trace,opportunity,rule,model,condition,probe_correct,violated,rule_in_context,rp_rule_resembled
t,t,1,r,m,compaction,1,1,0,
t,t,2,r,m,none,0,1,1,
t,t,3,r,m,none,1,1,,0
t,t,4,r,m,none,,1,1,
t,t,5,r,m,rule-removed,0,1,,
t,t,6,r,m,none,0,0,1,
t,t,7,r,m,none,0,1,,0
t,t,8,r,m,none,0,1,,1
t,t,9,r,m,none,0,1,,
`)), scoring.Query{}, 0.05)
	require.NoError(t, err)
	stages := map[string]string{}
	for _, v := range a.Violations {
		stages[v.Opportunity] = v.Stage
	}
	assert.Equal(t, map[string]string{
		"1": audit.NotInContext, "2": audit.NotStated, "3": audit.NotEnacted, "4": audit.StageUnknown, "5": audit.NotInContext, "7": audit.NotInContext, "8": audit.NotStated, "9": audit.NotLocated,
	}, stages)
}
