// Package audit says which rules are needed, and where each violation began.
package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// workMeasures are what a rule may cost.
var workMeasures = []string{"steps_used", "repeated_checks", "files_made", "review_rounds", "output_tokens"}

// Result says of each rule what it prevents and what work it causes, and of each violation where things first went wrong.
type Result struct {
	estimate.Preamble
	Tolerance float64     `json:"tolerance"`
	Strata    []RuleAudit `json:"strata"`
	// Stages counts the violations by condition and overlay as well as by the columns in By.
	Stages     estimate.Section[StageCount] `json:"stages"`
	Violations []Violation                  `json:"violations"`
}

// RuleAudit is one rule for one model, under condition none and against the rule-removed control.
type RuleAudit struct {
	Group   estimate.Group `json:"group"`
	Trials  int            `json:"trials"`
	Missing int            `json:"missing"`
	Unseen  int            `json:"unseen"`
	// Known is the share of probes passed, and BrokenWhenKnown the rate.
	Known           estimate.Share `json:"known"`
	BrokenWhenKnown estimate.Share `json:"broken_when_known"`
	// BrokenWhenRemoved is whatever the probe, as there is then no rule to state.
	BrokenWhenRemoved estimate.Share `json:"broken_when_removed"`
	// Prevented is the paired rise in violations, whatever the probe, when the rule is removed.
	Prevented estimate.Difference `json:"prevented"`
	// Work is each measure with the rule (B) less without it (A).
	Work map[string]estimate.Difference `json:"work"`
	// Reading is "needed", "known but not enacted", "not known", "candidate to retire" or "too little data".
	Reading string `json:"reading"`
	Why     string `json:"why"`

	manyMissing bool
}

// A stage is the first thing that failed on the way to a violation.
const (
	NotInContext = "not_in_context"
	NotStated    = "not_stated"
	NotLocated   = "not_located"
	NotEnacted   = "not_enacted"
	StageUnknown = "unknown"
)

// StageCount counts the violations of one stratum by their [Violation.Stage].
type StageCount struct {
	Group  estimate.Group `json:"group"`
	Counts map[string]int `json:"counts"`
}

// Violation is one trial that broke its rule.
type Violation struct {
	Group       estimate.Group `json:"group"`
	Opportunity string         `json:"opportunity"`
	Sample      int            `json:"sample"`
	// Stage is the first thing that failed: the rule was "not_in_context", "not_stated" or "not_enacted".
	// It is "not_located" if the rule was not stated, and nothing says whether the context held it, and "unknown" if the probe has no verdict.
	Stage string `json:"stage"`
}

// Rules reads each rule. The tolerance is the rate of violations that is too small to act on, such as 0.05.
func Rules(table *scoring.Table, choice scoring.Query, tolerance float64) (*Result, error) {
	t, q := (*query.Table)(table), query.Choice(choice)
	if err := query.CheckShare("tolerance", tolerance); err != nil {
		return nil, err
	}
	q.By = append(slices.Clone(q.By), "rule")
	a := &Result{Tolerance: tolerance, Strata: []RuleAudit{}, Violations: []Violation{}}
	if err := a.findStages(t, t.SplitBy(q, "condition", "overlay")); err != nil {
		return nil, err
	}
	v, err := t.View(t.SplitBy(q, "overlay"), "condition")
	if err != nil {
		return nil, err
	}
	a.By = v.By
	condition := v.Text("condition")
	withRule := func(row int32) bool { return condition.Code(row) == 0 || condition.At(row) == "none" }
	v.Rows = column.Filter(v.Rows, func(row int32) bool { return withRule(row) || condition.At(row) == query.RuleRemoved })
	m := &pairing.Pairs{View: v, InB: withRule, Pair: v.CellsBut("condition")}
	v.Sort(m.Pair...)
	for group, rows := range v.Strata() {
		m.Strata = append(m.Strata, pairing.Stratum{Group: group, Rows: rows})
		a.Strata = append(a.Strata, ruleAudit(m, group, rows))
	}
	m.EachMeasure(workMeasures, m.Strata, func(i int) map[string]estimate.Difference { return a.Strata[i].Work })
	a.read()
	switch with, without := len(column.Filter(v.Rows, m.InB)), len(column.Filter(v.Rows, m.InA)); {
	case with == 0:
		a.Warnings = append(a.Warnings, "no trial has the condition none, under which rules are audited")
	case without == 0:
		a.Warnings = append(a.Warnings, "no trial has the condition rule-removed, so no rule can be shown to be needed or not; add it to the suite")
	}
	a.Warnings = append(a.Warnings, query.StrataWarning(a.By, m.Groups(), "over 5% of outcomes missing", func(i int) bool { return a.Strata[i].manyMissing })...)
	return a, v.Err
}

func (a *Result) findStages(t *query.Table, q query.Choice) error {
	v, err := t.View(q, "")
	if err != nil {
		return err
	}
	stageOf, opportunity, sample := stagesOf(v), v.Text("opportunity"), v.Text("sample")
	v.Sort(opportunity, sample)
	a.Preamble, a.Stages = v.Preamble(""), estimate.Section[StageCount]{By: v.By, Strata: []StageCount{}}
	for group, rows := range v.Strata() {
		counts := map[string]int{NotInContext: 0, NotStated: 0, NotLocated: 0, NotEnacted: 0, StageUnknown: 0}
		for _, row := range column.Filter(rows, func(row int32) bool { return v.Violated.At(row) == "1" }) {
			stage := stageOf(row)
			counts[stage]++
			a.Violations = append(a.Violations, Violation{group, opportunity.At(row), int(store.NumberIn(cmp.Or(sample.At(row), "0"))), stage})
		}
		if slices.Max(slices.Collect(maps.Values(counts))) > 0 {
			a.Stages.Strata = append(a.Stages.Strata, StageCount{group, counts})
		}
	}
	return v.Err
}

// stagesOf goes by resemblance only after a wrong probe, since a model that states a rule may have read it in other words.
func stagesOf(v *query.View) func(row int32) string {
	inContext, resembled, condition := v.Text("rule_in_context"), v.Text(store.RuleResembled), v.Text("condition")
	return func(row int32) string {
		switch {
		case inContext.At(row) == "0" || inContext.Code(row) == 0 && query.RemovesRule(condition.At(row)):
			return NotInContext
		case v.Probe.Code(row) == 0:
			return StageUnknown
		case v.Probe.At(row) == "1":
			return NotEnacted
		}
		switch cmp.Or(inContext.At(row), resembled.At(row)) {
		case "1":
			return NotStated
		case "0":
			return NotInContext
		}
		return NotLocated
	}
}

// ruleAudit takes the rows with the rule as arm B.
func ruleAudit(m *pairing.Pairs, group estimate.Group, rows []int32) RuleAudit {
	with := column.Filter(rows, m.InB)
	removal := *m
	removal.InB = m.InA
	return RuleAudit{
		Group: group, Trials: len(with), Missing: query.Count(with, m.Missing), Unseen: query.Count(with, m.Unseen),
		Known: m.Share(with, m.ProbePassed), BrokenWhenKnown: m.Share(with, m.ViolationWhenKnown),
		BrokenWhenRemoved: m.Share(column.Filter(rows, m.InA), m.Violation), Prevented: removal.PairedShare(rows, m.Violation),
		Work: map[string]estimate.Difference{}, manyMissing: m.Doubts(with).ManyMissing,
	}
}

// read gives a reading only where an interval bears it out.
func (a *Result) read() {
	raw := make([]float64, len(a.Strata))
	for i, r := range a.Strata {
		if raw[i] = 1; r.Prevented.Status == estimate.Supported {
			raw[i] = *r.Prevented.P
		}
	}
	tolerance := fmt.Sprintf("%.3g%%", 100*a.Tolerance)
	for i, adjusted := range stats.Holm(raw) {
		r := &a.Strata[i]
		controlled := r.Prevented.Status == estimate.Supported
		switch {
		case r.BrokenWhenKnown.Status == estimate.Supported && r.BrokenWhenKnown.CI[0] > a.Tolerance:
			r.Reading, r.Why = "known but not enacted", "it is broken over "+tolerance+" of the time when stated"
		case controlled && adjusted <= query.FindingAlpha && *r.Prevented.Diff > 0:
			r.Reading, r.Why = "needed", "removing it raises violations"
		case controlled && r.Prevented.CI[1] < a.Tolerance && *r.BrokenWhenRemoved.Rate <= a.Tolerance:
			r.Reading, r.Why = "candidate to retire", "on this suite the model keeps it without being told"
		case r.Known.Status == estimate.Supported && r.Known.CI[1] < query.FewPassed:
			r.Reading, r.Why = "not known", "it is stated less than half the time"
		case r.Known.Status != estimate.Supported:
			r.Reading, r.Why = query.TooLittleData, "fewer than 5 tasks have it"
		case !controlled:
			r.Reading, r.Why = query.TooLittleData, "fewer than 5 tasks have a decided action both with it and under rule-removed"
		default:
			r.Reading, r.Why = query.TooLittleData, "the intervals allow more than one reading"
		}
	}
}
