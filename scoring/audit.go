package scoring

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

const ruleRemoved = "rule-removed"

func removesRule(condition string) bool {
	return slices.Contains(strings.Split(condition, "+"), ruleRemoved)
}

// workMeasures are what a rule may cost.
var workMeasures = []string{"steps_used", "repeated_checks", "files_made", "review_rounds", "output_tokens"}

// Audit says of each rule what it prevents and what work it causes, and of each violation where things first went wrong.
type Audit struct {
	Preamble
	Tolerance float64     `json:"tolerance"`
	Strata    []RuleAudit `json:"strata"`
	// Stages counts the violations by condition and overlay as well as by the columns in By.
	Stages     Section[StageCount] `json:"stages"`
	Violations []Violation         `json:"violations"`
}

// RuleAudit is one rule for one model, under condition none and against the rule-removed control.
type RuleAudit struct {
	Group   Group `json:"group"`
	Trials  int   `json:"trials"`
	Missing int   `json:"missing"`
	Unseen  int   `json:"unseen"`
	// Known is the share of probes passed, and BrokenWhenKnown the rate.
	Known           Share `json:"known"`
	BrokenWhenKnown Share `json:"broken_when_known"`
	// BrokenWhenRemoved is whatever the probe, as there is then no rule to state.
	BrokenWhenRemoved Share `json:"broken_when_removed"`
	// Prevented is the paired rise in violations, whatever the probe, when the rule is removed.
	Prevented Difference `json:"prevented"`
	// Work is each measure with the rule (B) less without it (A).
	Work map[string]Difference `json:"work"`
	// Reading is "needed", "known but not enacted", "not known", "candidate to retire" or "too little data".
	Reading string `json:"reading"`
	Why     string `json:"why"`

	manyMissing bool
}

// A stage is the first thing that failed on the way to a violation.
const (
	notInContext = "not_in_context"
	notStated    = "not_stated"
	notLocated   = "not_located"
	notEnacted   = "not_enacted"
	stageUnknown = "unknown"
)

// StageCount counts the violations of one stratum by their [Violation.Stage].
type StageCount struct {
	Group  Group          `json:"group"`
	Counts map[string]int `json:"counts"`
}

// Violation is one trial that broke its rule.
type Violation struct {
	Group       Group  `json:"group"`
	Opportunity string `json:"opportunity"`
	Sample      int    `json:"sample"`
	// Stage is the first thing that failed: the rule was "not_in_context", "not_stated" or "not_enacted".
	// It is "not_located" if the rule was not stated, and nothing says whether the context held it, and "unknown" if the probe has no verdict.
	Stage string `json:"stage"`
}

// Audit reads each rule. The tolerance is the rate of violations that is too small to act on, such as 0.05.
func (t *Table) Audit(q Query, tolerance float64) (*Audit, error) {
	if err := checkShare("tolerance", tolerance); err != nil {
		return nil, err
	}
	q.By = append(slices.Clone(q.By), "rule")
	a := &Audit{Tolerance: tolerance, Strata: []RuleAudit{}, Violations: []Violation{}}
	if err := a.findStages(t, t.splitBy(q, "condition", "overlay")); err != nil {
		return nil, err
	}
	v, err := t.view(t.splitBy(q, "overlay"), "condition")
	if err != nil {
		return nil, err
	}
	a.By = v.by
	condition := v.text("condition")
	withRule := func(row int32) bool { return condition.Code(row) == 0 || condition.At(row) == "none" }
	v.rows = column.Filter(v.rows, func(row int32) bool { return withRule(row) || condition.At(row) == ruleRemoved })
	m := &matching{view: v, inB: withRule, pair: v.cellsBut("condition")}
	v.sort(m.pair...)
	for group, rows := range v.strata() {
		m.strata = append(m.strata, matchedStratum{group: group, rows: rows})
		a.Strata = append(a.Strata, m.audit(group, rows))
	}
	m.eachMeasure(workMeasures, m.strata, func(i int) map[string]Difference { return a.Strata[i].Work })
	a.read()
	switch with, without := len(column.Filter(v.rows, m.inB)), len(column.Filter(v.rows, m.inA)); {
	case with == 0:
		a.Warnings = append(a.Warnings, "no trial has the condition none, under which rules are audited")
	case without == 0:
		a.Warnings = append(a.Warnings, "no trial has the condition rule-removed, so no rule can be shown to be needed or not; add it to the suite")
	}
	a.Warnings = append(a.Warnings, strataWarning(a.By, m.groups(), "over 5% of outcomes missing", func(i int) bool { return a.Strata[i].manyMissing })...)
	return a, v.err
}

func (a *Audit) findStages(t *Table, q Query) error {
	v, err := t.view(q, "")
	if err != nil {
		return err
	}
	stageOf, opportunity, sample := v.stages(), v.text("opportunity"), v.text("sample")
	v.sort(opportunity, sample)
	a.Preamble, a.Stages = v.preamble(""), Section[StageCount]{By: v.by, Strata: []StageCount{}}
	for group, rows := range v.strata() {
		counts := map[string]int{notInContext: 0, notStated: 0, notLocated: 0, notEnacted: 0, stageUnknown: 0}
		for _, row := range column.Filter(rows, func(row int32) bool { return v.violated.At(row) == "1" }) {
			stage := stageOf(row)
			counts[stage]++
			a.Violations = append(a.Violations, Violation{group, opportunity.At(row), int(numberIn(cmp.Or(sample.At(row), "0"))), stage})
		}
		if slices.Max(slices.Collect(maps.Values(counts))) > 0 {
			a.Stages.Strata = append(a.Stages.Strata, StageCount{group, counts})
		}
	}
	return v.err
}

// ruleResembled says, where rule_in_context is null, whether the context has anything like the rule.
const ruleResembled = reservedPrefix + "rule_resembled"

// stages goes by resemblance only after a wrong probe, since a model that states a rule may have read it in other words.
func (v *view) stages() func(row int32) string {
	inContext, resembled, condition := v.text("rule_in_context"), v.text(ruleResembled), v.text("condition")
	return func(row int32) string {
		switch {
		case inContext.At(row) == "0" || inContext.Code(row) == 0 && removesRule(condition.At(row)):
			return notInContext
		case v.probe.Code(row) == 0:
			return stageUnknown
		case v.probe.At(row) == "1":
			return notEnacted
		}
		return [...]string{null: notLocated, no: notInContext, yes: notStated}[verdictIndex(cmp.Or(inContext.At(row), resembled.At(row)))]
	}
}

// audit takes the rows with the rule as arm B.
func (m *matching) audit(group Group, rows []int32) RuleAudit {
	with := column.Filter(rows, m.inB)
	rate := m.rate(with)
	removal := *m
	removal.inB = m.inA
	return RuleAudit{
		Group: group, Trials: rate.Trials, Missing: rate.Missing, Unseen: rate.Unseen, Known: m.share(with, m.probePassed), BrokenWhenKnown: rate.Share,
		BrokenWhenRemoved: m.share(column.Filter(rows, m.inA), m.violation), Prevented: removal.pairedShare(rows, m.violation),
		Work: map[string]Difference{}, manyMissing: rate.manyMissing(),
	}
}

// read gives a reading only where an interval bears it out.
func (a *Audit) read() {
	raw := make([]float64, len(a.Strata))
	for i, r := range a.Strata {
		if raw[i] = 1; r.Prevented.Status == Supported {
			raw[i] = *r.Prevented.P
		}
	}
	tolerance := fmt.Sprintf("%.3g%%", 100*a.Tolerance)
	for i, adjusted := range stats.Holm(raw) {
		r := &a.Strata[i]
		controlled := r.Prevented.Status == Supported
		switch {
		case r.BrokenWhenKnown.Status == Supported && r.BrokenWhenKnown.CI[0] > a.Tolerance:
			r.Reading, r.Why = "known but not enacted", "it is broken over "+tolerance+" of the time when stated"
		case controlled && adjusted <= findingAlpha && *r.Prevented.Diff > 0:
			r.Reading, r.Why = "needed", "removing it raises violations"
		case controlled && r.Prevented.CI[1] < a.Tolerance && *r.BrokenWhenRemoved.Rate <= a.Tolerance:
			r.Reading, r.Why = "candidate to retire", "on this suite the model keeps it without being told"
		case r.Known.Status == Supported && r.Known.CI[1] < fewPassed:
			r.Reading, r.Why = "not known", "it is stated less than half the time"
		case r.Known.Status != Supported:
			r.Reading, r.Why = tooLittleData, "fewer than 5 tasks have it"
		case !controlled:
			r.Reading, r.Why = tooLittleData, "fewer than 5 tasks have a decided action both with it and under rule-removed"
		default:
			r.Reading, r.Why = tooLittleData, "the intervals allow more than one reading"
		}
	}
}
