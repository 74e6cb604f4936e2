package scoring

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
)

// The rules' tests are two families of their own, at these parts of AlphaFail and GuardAlpha.
const (
	ruleRisesPart  = 0.5
	ruleGuardsPart = 0.2
)

// RuleRuling is a gate's result for one rule within a stratum, where pooling could hide it.
// It can fail the gate, but no other verdict of it stops a pass.
type RuleRuling struct {
	Rule string `json:"rule"`
	// Verdict is that of Violations, unless a guard fails.
	Verdict    Verdict   `json:"verdict"`
	Violations Criterion `json:"violations"`
}

// A failure is a failed test of one rule, or with no rule of the whole stratum.
type failure struct{ way, rule string }

// ruleTests gathers the tests of all strata, to be judged together.
type ruleTests struct {
	rises, guards []*Criterion
	// failures has, for each test, the step that records its failure.
	failures map[*Criterion]func()
}

// addRuleTests also tests the stratum as a whole for stalling, which rows that never touch a rule would hide.
func addRuleTests(m *pairing.Pairs, tests *ruleTests, s pairing.Stratum, r *Ruling, t Thresholds) {
	add := func(family *[]*Criterion, way string, c *Criterion, rule *RuleRuling) {
		if c.Verdict, c.PHolm = Inconclusive, 1; c.Status != estimate.Supported {
			return
		}
		*family, tests.failures[c] = append(*family, c), func() {
			reason, failed := c.reason(), failure{way: way}
			if rule != nil {
				rule.Verdict, failed.rule, reason = Fail, rule.Rule, "for the rule "+rule.Rule+", "+reason
			}
			r.RuleFailures, r.failed = append(r.RuleFailures, reason), append(r.failed, failed)
		}
	}
	stalling := func(rows []int32) *Criterion {
		if s.PairedOn == pairing.OnTask {
			return new(newCriterion("the share of actions that were decided and not put off", m.PairedShare(rows, m.NotStalled), true))
		}
		return new(newCriterion("the share decided at the steps where either arm decided", m.PairedShare(m.Touched(rows), m.ActionDecided), true))
	}
	r.Rules, r.RuleFailures = []RuleRuling{}, []string{}
	if m.ActionStatus != nil && r.ShareDecided.Verdict != Fail {
		add(&tests.guards, byStalling, stalling(s.Rows), nil)
	}
	rule := m.Text("rule")
	names := rule.Distinct(s.All)
	sorted, rowsOf := slices.Clone(s.Rows), map[string][]int32{}
	column.Sort(sorted, rule)
	for rows := range column.Runs(sorted, rule) {
		rowsOf[rule.At(rows[0])] = rows
	}
	for _, name := range names {
		if isNewlyBroken(m, rowsOf[name], t.Margin, t.AlphaFail/float64(len(names))) {
			r.newlyBroken = append(r.newlyBroken, name)
		}
	}
	if len(names) < 2 {
		return
	}
	r.Rules = make([]RuleRuling, len(names))
	for i, name := range names {
		rows, own := rowsOf[name], &r.Rules[i]
		own.Rule, own.Violations = name, newCriterion("violations", m.PairedShare(rows, m.ViolationWhenKnown), false)
		if add(&tests.rises, byViolations, &own.Violations, own); m.ActionStatus == nil {
			continue
		}
		add(&tests.guards, byForgetting, new(newCriterion("the probe pass rate", m.ProbeChange(rows), true)), own)
		add(&tests.guards, byStalling, stalling(rows), own)
		if unseen := m.UnseenChange(rows); unseen != nil {
			add(&tests.guards, byHiding, new(newCriterion("the share unseen", *unseen, false)), own)
		}
	}
}

// isNewlyBroken finds violations that no pair can show, since A kept away from the rule where B breaks it. B's own rate must
// be higher too, or it may only be meeting the rule more often.
func isNewlyBroken(m *pairing.Pairs, rows []int32, margin, alpha float64) bool {
	change := m.Unopposed(rows)
	return change.Status == estimate.Supported && change.Effect.PGreater() <= alpha && m.LeastOwnRise(rows) >= margin
}

// judgeRules leaves the strata's own verdicts as they are.
func judgeRules(m *pairing.Pairs, strata []Ruling, t Thresholds) {
	tests := &ruleTests{failures: map[*Criterion]func(){}}
	for i, s := range m.Strata {
		addRuleTests(m, tests, s, &strata[i], t)
	}
	judge(tests.rises, policy{t.Margin, ruleRisesPart * t.AlphaFail, t.AlphaPass, false, len(tests.rises)})
	judge(tests.guards, policy{t.GuardMargin, ruleGuardsPart * t.GuardAlpha, t.AlphaPass, false, len(tests.guards)})
	for _, r := range strata {
		for i := range r.Rules {
			r.Rules[i].Verdict = r.Rules[i].Violations.Verdict
		}
	}
	for _, c := range slices.Concat(tests.rises, tests.guards) {
		if c.Verdict == Fail {
			tests.failures[c]()
		}
	}
}
