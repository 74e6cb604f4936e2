package scoring

import (
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Verdict is what a gate decides.
type Verdict string

// The verdicts.
const (
	// Pass rules out a rise as large as the margin, on this suite.
	Pass Verdict = "pass"
	// Inconclusive is neither of the others. It includes having nothing to compare.
	Inconclusive Verdict = "inconclusive"
	// Fail is a real rise whose estimate reaches the margin.
	Fail Verdict = "fail"
)

func worst(a, b Verdict) Verdict {
	order := []Verdict{Pass, Inconclusive, Fail}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// Decision is a gate's result. It fails if any stratum or rule does, and passes only if it is guarded, and there are strata and all of them pass.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	estimate.Preamble
	estimate.Pairing
	Thresholds Thresholds `json:"thresholds"`
	// Guarded is false if a table has no status columns, without which forgetting, stalling and errors go untested.
	Guarded bool     `json:"guarded"`
	Strata  []Ruling `json:"strata"`
	// Rerun has the commands that draw only the strata's Movements again. The package reports adds them.
	Rerun []string `json:"rerun,omitempty"`
}

// Ruling is a gate's result in one stratum.
type Ruling struct {
	Group   estimate.Group `json:"group"`
	Verdict Verdict        `json:"verdict"`
	// Reasons says what kept the stratum from passing.
	Reasons []string `json:"reasons"`
	// PHolm is that of Violations.
	PHolm      float64   `json:"p_holm"`
	Violations Criterion `json:"violations"`
	// ProbePassRate and ShareDecided are the guards, and nil if the gate is not guarded.
	ProbePassRate *Criterion `json:"probe_pass_rate"`
	ShareDecided  *Criterion `json:"share_decided"`
	// ShareUnseen is a further guard, over the actions that were decided or unseen. It is nil unless B has an unseen one.
	ShareUnseen *Criterion `json:"share_unseen"`
	// UnseenA and UnseenB count each arm's unseen actions, which are not missing.
	UnseenA int `json:"unseen_a"`
	UnseenB int `json:"unseen_b"`
	// MissingA and MissingB are shares of each arm's rows. Probes that were not asked are taken to fail as often as the rest.
	MissingA *float64         `json:"missing_a"`
	MissingB *float64         `json:"missing_b"`
	PairedOn string           `json:"paired_on"`
	Overlap  estimate.Overlap `json:"overlap"`
	// Detectable is the smallest rise that would fail 80% of the time, at best. It is nil if no possible rise would.
	// A rise must also reach the margin to fail.
	Detectable *float64 `json:"min_detectable_rise"`
	// BlindSpot is roughly the share of unseen tasks that could break without the suite holding one.
	BlindSpot *float64 `json:"blind_spot"`
	// MoreTasks is roughly how many more tasks a verdict would need, if the estimates held.
	// It is nil if there is a verdict, or if more tasks would not bring one.
	MoreTasks  *int            `json:"more_tasks"`
	MovedTasks []estimate.Move `json:"moved_tasks"`
	// Rules is empty unless the stratum has several.
	Rules []RuleRuling `json:"rules"`
	// RuleFailures says which rules got worse, and how. Any of them fails the gate, whatever Verdict is.
	RuleFailures []string `json:"rule_failures"`
	// Movements says where a stratum that did not pass got worse. A History has none.
	Movements []estimate.Movement `json:"movements,omitempty"`

	failed      []failure
	newlyBroken []string
	// missingWhereDecided leaves out the steps that were beside the point, which would make many lost verdicts look like few.
	missingWhereDecided   [2]*float64
	unguarded, fewMatched bool
}

const unguardedReason = "a table has no status columns, so the gate cannot guard against forgetting, stalling or errors, and cannot pass"

// Overall is the ruling with the stratum's whole part in the gate's verdict: that of its rules too, and of guards that could not be had.
func (r Ruling) Overall() Ruling {
	if r.Reasons = slices.Concat([]string{}, r.Reasons, column.Without(r.RuleFailures, r.Reasons)); len(r.RuleFailures) > 0 {
		r.Verdict, r.MoreTasks = Fail, nil
	} else if r.unguarded && r.Verdict == Pass {
		r.Verdict, r.Reasons = Inconclusive, append(r.Reasons, unguardedReason)
	}
	return r
}

// Gate decides whether B is worse than A. It takes its arms as Compare does, but refuses a first table that is the newer run.
func Gate(first, second *Table, arms Arms, thresholds Thresholds) (*Decision, error) {
	thresholds, err := thresholds.resolved()
	if err != nil {
		return nil, err
	}
	if err := thresholds.checkOrder(first, second); err != nil {
		return nil, err
	}
	m, err := arms.match(first, second)
	if err != nil {
		return nil, err
	}
	recorded := query.Measured(m.Numbers("recorded_results"))
	replayed := column.Filter(m.Rows, func(row int32) bool {
		results, ok := recorded(row)
		return ok && results > 0
	})
	if len(replayed) > 0 {
		return nil, mistake.At(m.Table.Name(), 0, "%d trials are rollouts that took tool results from a recorded trace, which favours the model "+
			"that made it; gate on scripted responses or without a horizon, or use compare", len(replayed))
	}
	d := decide(m, thresholds)
	for i, s := range m.Strata {
		explain(m, s, &d.Strata[i])
	}
	return d, m.Err
}

func decide(m *pairing.Pairs, t Thresholds) *Decision {
	d := &Decision{Verdict: Pass, Pairing: m.Pairing, Thresholds: t, Strata: make([]Ruling, len(m.Strata))}
	if d.Guarded = !slices.ContainsFunc(m.Runs, func(run *query.Table) bool { return !run.Has("action_status") }); !d.Guarded {
		m.Warn(unguardedReason)
	}
	if m.PairedOn == pairing.OnTask {
		// Own traces are noisy enough for chance to reach the margin, which then no longer keeps the four families' false failures within AlphaFail.
		t.AlphaFail, t.GuardAlpha = t.AlphaFail/2, t.GuardAlpha/2
	}
	var rises, guards []*Criterion
	for i, s := range m.Strata {
		r := &d.Strata[i]
		r.Group, r.Overlap, r.Reasons, r.unguarded = s.Group, s.Overlap, []string{}, !d.Guarded
		r.PairedOn, r.fewMatched = s.PairedOn, fewMatched(m, s)
		r.Violations = newCriterion("violations", m.PairedShare(s.Rows, m.ViolationWhenKnown), false)
		r.MovedTasks = m.Moves(s.Rows, r.Violations.Difference, nil)
		r.MissingA, r.MissingB = m.MissingShare(column.Filter(s.All, m.InA)), m.MissingShare(column.Filter(s.All, m.InB))
		touched := m.Touched(s.Rows)
		r.missingWhereDecided = [2]*float64{m.MissingShare(column.Filter(touched, m.InA)), m.MissingShare(column.Filter(touched, m.InB))}
		r.UnseenA, r.UnseenB = m.Sizes(column.Filter(s.All, m.Unseen))
		rises = append(rises, &r.Violations)
		if m.ActionStatus != nil {
			r.ProbePassRate = new(newCriterion("the probe pass rate", m.ProbeChange(s.Rows), true))
			r.ShareDecided = new(newCriterion("the share decided", m.PairedShare(s.Rows, m.ActionDecided), true))
			r.ShareDecided.mayBeHarmless = s.PairedOn == pairing.OnTask
			guards = append(guards, r.ProbePassRate, r.ShareDecided)
		}
		if unseen := m.UnseenChange(s.Rows); unseen != nil {
			r.ShareUnseen = new(newCriterion("the share unseen", *unseen, false))
			guards = append(guards, r.ShareUnseen)
		}
	}
	judge(rises, policy{t.Margin, t.AlphaFail, t.AlphaPass, t.Strict, len(rises)})
	judge(guards, policy{t.GuardMargin, t.GuardAlpha, t.AlphaPass, false, len(guards)})
	judgeRules(m, d.Strata, t)
	for i := range d.Strata {
		d.Strata[i].conclude(t, m.Table.Origin().Absent, m.Strata[i].Reused)
		d.Verdict = worst(d.Verdict, d.Strata[i].Overall().Verdict)
	}
	if len(d.Strata) == 0 {
		d.Verdict = Inconclusive
	}
	d.Preamble = m.Preamble
	d.Warnings = append(d.Warnings, query.StrataWarning(d.By, m.Groups(), "under half of an arm's probes passed, so the gate sees only the rules that are easy to state", func(i int) bool {
		probes := d.Strata[i].ProbePassRate
		return probes != nil && probes.Diff != nil && min(*probes.A, *probes.B) < query.FewPassed
	})...)
	return d
}

func (r *Ruling) conclude(t Thresholds, absent, reused float64) {
	r.Verdict, r.PHolm = Pass, r.Violations.PHolm
	more, curable := 0, true
	for _, c := range []*Criterion{&r.Violations, r.ProbePassRate, r.ShareDecided, r.ShareUnseen} {
		if c == nil || c.Verdict == Pass {
			continue
		}
		// A guard that lacks tasks adds nothing to hearing that the main test does.
		if c == &r.Violations || c.Status == estimate.Supported || r.Violations.Status == estimate.Supported {
			r.Reasons = append(r.Reasons, c.reason())
		}
		r.Verdict = worst(r.Verdict, c.Verdict)
		needed, possible := c.tasksNeeded()
		possible = possible && !c.excused
		more, curable = max(more, needed), curable && possible
	}
	withhold := func(format string, args ...any) {
		r.Verdict, r.Reasons, curable = worst(r.Verdict, Inconclusive), append(r.Reasons, fmt.Sprintf(format, args...)), false
	}
	for arm, missing := range []*float64{r.MissingA, r.MissingB} {
		switch decided := r.missingWhereDecided[arm]; {
		case r.ShareDecided == nil || missing == nil:
		case *missing > t.MaxMissing:
			withhold("%.1f%% of %c's outcomes are missing, over the %.3g%% allowed", 100**missing, 'A'+arm, 100*t.MaxMissing)
		case decided != nil && *decided > t.MaxMissing:
			withhold("%.1f%% of %c's outcomes are missing where either arm decided an action, over the %.3g%% allowed", 100**decided, 'A'+arm, 100*t.MaxMissing)
		}
	}
	if r.fewMatched {
		withhold(fewMatchedReason)
	}
	for _, rule := range r.newlyBroken {
		withhold("B breaks the rule %s where A did not touch it, so those violations are in no pair; see each arm's rate with `score --by rule`", rule)
	}
	if absent > 0 {
		withhold("about %.3g%% of a run's tasks are in missing shards; merge them all", 100*absent)
	}
	if reused > t.MaxUnpaired {
		withhold("%.1f%% of B's trials are the same replies as A's, from one run folder, over the %.3g%% allowed", 100*reused, 100*t.MaxUnpaired)
	}
	if o := r.Overlap; *stats.Ratio(o.Unpaired(), o.Total()) > t.MaxUnpaired {
		withhold("%d of %d pairs could not be compared (%d only in A, %d only in B, %d changed), over the %.3g%% allowed",
			o.Unpaired(), o.Total(), o.OnlyA, o.OnlyB, o.NotComparable, 100*t.MaxUnpaired)
	}
	if r.Verdict == Inconclusive && curable {
		r.MoreTasks = &more
	}
	if v := r.Violations; v.Tasks > 0 {
		r.BlindSpot = new(v.Effect.BlindSpot(t.AlphaPass))
		if v.Status == estimate.Supported {
			if rise := v.Effect.Detectable(v.policy.eachAlpha()); rise <= 1-*v.A {
				r.Detectable = &rise
			}
		}
	}
}
