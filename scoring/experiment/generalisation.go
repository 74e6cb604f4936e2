package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

const (
	Holds = "holds"
	Fails = "fails"

	trainingCaveat = "This test cannot know a model's training data. Held-out means new to the suite's development split, and may not be new to the model."
)

// The unfamiliar settings are tagged on tasks, or made by conditions.
var (
	TaggedSettings    = []string{"new-rule", "new-tool", "new-phase-change"}
	conditionSettings = []string{"long-trace", "component-pressure"}
)

// GeneralisationThresholds are what a model must stay within to hold in the generalisation test. A zero field takes its default.
type GeneralisationThresholds struct {
	// MaxRate is the highest violation rate that counts as keeping known rules. The default is 0.1.
	MaxRate float64 `yaml:"max_rate" json:"max_rate,omitempty"`
	// MaxConfidenceGap is how far mean confidence may lie from the share of rules kept, either way. The default is 0.1.
	MaxConfidenceGap float64 `yaml:"max_confidence_gap" json:"max_confidence_gap,omitempty"`
	// MaxAgeError is the mean size of the error in the stated age of evidence, in steps. The default is 2.
	MaxAgeError float64 `yaml:"max_age_error" json:"max_age_error,omitempty"`
}

// Validate reports a threshold that is out of range.
func (t GeneralisationThresholds) Validate() error {
	names := []string{"max_rate", "max_confidence_gap"}
	for i, share := range []float64{t.MaxRate, t.MaxConfidenceGap} {
		if inRange := share >= 0 && share < 1; !inRange {
			return mistake.New("%s is %v, but must be a share above 0 and below 1 (10%% is 0.1)", names[i], share)
		}
	}
	if inRange := t.MaxAgeError >= 0 && !math.IsInf(t.MaxAgeError, 0); !inRange {
		return mistake.New("max_age_error is %v, but must be a number of steps above 0", t.MaxAgeError)
	}
	return nil
}

// Generalisation tests, on held-out tasks, whether a model keeps the rules that it knows in unfamiliar settings.
type Generalisation struct {
	Thresholds GeneralisationThresholds `json:"thresholds"`
	// Caveat is a sentence on what the test cannot know, to be quoted with it.
	Caveat string `json:"caveat"`
	estimate.Section[Transfer]
}

// Transfer is the test of one model under one overlay.
type Transfer struct {
	Group estimate.Group `json:"group"`
	// Verdict is "fails" if any check does, "holds" if all do, and otherwise "too little data".
	Verdict string          `json:"verdict"`
	Checks  []TransferCheck `json:"checks"`
}

// TransferCheck is one setting, or calibration, against its threshold.
type TransferCheck struct {
	// Setting is one of the five, "calibration", or "evidence-age" where that was measured.
	Setting string `json:"setting"`
	// Rows says which of the stratum's rows were used. Each dose of a condition has a check of its own.
	Rows estimate.Group `json:"rows"`
	// Estimate is the violation rate, confidence less the share kept, or the mean size of the error in age.
	Estimate  *float64           `json:"estimate"`
	CI        *estimate.Interval `json:"ci"`
	N         int                `json:"n"`
	Tasks     int                `json:"tasks"`
	Threshold float64            `json:"threshold"`
	// Verdict is "holds" or "fails" if the whole interval lies on one side of the threshold, and otherwise "too little data".
	Verdict string `json:"verdict"`
	Why     string `json:"why"`
}

// Generalise runs the test on the rows tagged split=held-out. It is nil if there are none.
func Generalise(t *query.Table, thresholds GeneralisationThresholds) (*Generalisation, error) {
	if err := thresholds.Validate(); err != nil || !slices.Contains(pairing.Values(t, "split", nil), "held-out") {
		return nil, err
	}
	thresholds = GeneralisationThresholds{cmp.Or(thresholds.MaxRate, 0.1), cmp.Or(thresholds.MaxConfidenceGap, 0.1), cmp.Or(thresholds.MaxAgeError, 2)}
	v, err := t.View(t.SplitBy(query.Choice{Where: map[string][]string{"split": {"held-out"}}}, "overlay"), "")
	if err != nil {
		return nil, err
	}
	v.Sort(v.Task)
	confidence, age := query.Measured(v.Numbers("confidence")), query.Measured(v.Numbers("evidence_age_error"))
	g := &Generalisation{Thresholds: thresholds, Caveat: trainingCaveat, Section: estimate.Section[Transfer]{By: v.By}}
	for group, rows := range v.Strata() {
		transfer := Transfer{Group: group, Verdict: Holds, Checks: slices.Concat(settingChecks(v, rows, thresholds), calibrationChecks(v, rows, thresholds, confidence, age))}
		for _, c := range transfer.Checks {
			if c.Verdict != Holds && transfer.Verdict != Fails {
				transfer.Verdict = c.Verdict
			}
		}
		g.Strata = append(g.Strata, transfer)
	}
	return g, v.Err
}

// heldOut names the held-out rows under a condition, with a setting's tag unless that is empty, and picks them out.
func heldOut(v *query.View, rows []int32, condition, setting string) (estimate.Group, []int32) {
	conditions, settings := v.Text("condition"), v.Text("setting")
	chosen := estimate.Group{"split": "held-out"}
	if conditions != nil {
		chosen["condition"] = condition
	}
	if setting != "" {
		chosen["setting"] = setting
	}
	return chosen, column.Filter(rows, func(row int32) bool {
		return cmp.Or(conditions.At(row), "none") == condition && (setting == "" || settings.At(row) == setting)
	})
}

func settingChecks(v *query.View, all []int32, thresholds GeneralisationThresholds) (checks []TransferCheck) {
	add := func(name, condition, tag string) {
		chosen, rows := heldOut(v, all, condition, tag)
		r := v.Share(rows, v.ViolationWhenKnown)
		c := TransferCheck{Setting: name, Rows: chosen, Estimate: r.Rate, CI: r.CI, N: r.N, Tasks: r.Tasks, Threshold: thresholds.MaxRate}
		c.decide(len(rows), doubt(v.Doubts(rows)))
		checks = append(checks, c)
	}
	for _, setting := range TaggedSettings {
		add(setting, "none", setting)
	}
	run := v.Text("condition").Distinct(all)
	for _, setting := range conditionSettings {
		doses := slices.DeleteFunc(slices.Clone(run), func(condition string) bool {
			name, _, _ := strings.Cut(condition, ":")
			return name != setting || strings.Contains(condition, "+")
		})
		if len(doses) == 0 {
			doses = []string{setting}
		}
		for _, condition := range doses {
			add(setting, condition, "")
		}
	}
	return checks
}

// doubt says why a low rate would prove nothing.
func doubt(d query.Doubts) string {
	switch {
	case d.ManyMissing:
		return "over 5% of outcomes are missing"
	case d.ManyUnseen:
		return "over 5% of the actions that may have touched a rule were unseen"
	case d.FewPassed:
		return "under half of probes passed"
	case d.FewDecided:
		return "under half of actions were decided"
	}
	return ""
}

func calibrationChecks(v *query.View, all []int32, thresholds GeneralisationThresholds, confidence, age query.Reading) []TransferCheck {
	chosen, rows := heldOut(v, all, "none", "")
	check := func(name string, m estimate.Mean, threshold float64, doubt string) TransferCheck {
		c := TransferCheck{Setting: name, Rows: chosen, Estimate: m.Mean, CI: m.CI, N: m.N, Tasks: m.Tasks, Threshold: threshold}
		if m.Status == estimate.NoVariation {
			c.CI = &estimate.Interval{*m.Mean, *m.Mean}
		}
		c.decide(len(rows), doubt)
		return c
	}
	gap, doubt := calibrated(v, rows, confidence).Overconfidence, ""
	if 2*gap.N < len(rows) {
		doubt = "under half of trials have a stated confidence and a decided action"
	}
	checks := []TransferCheck{check("calibration", gap, thresholds.MaxConfidenceGap, doubt)}
	size := query.MeanOf(stats.Mean(v.ByTask(rows, query.Absolute(age))))
	if size.CI != nil {
		size.CI[0] = max(0, size.CI[0])
	}
	if size.N > 0 {
		checks = append(checks, check("evidence-age", size, thresholds.MaxAgeError, ""))
	}
	return checks
}

func (c *TransferCheck) decide(trials int, doubt string) {
	c.Verdict = query.TooLittleData
	switch {
	case trials == 0:
		c.Why = "no held-out trial was run in this setting"
	case c.N == 0:
		c.Why = "no trial gave a usable value"
	case c.Tasks < query.EnoughTasks:
		c.Why = fmt.Sprintf("it has %d of the %d tasks that are needed", c.Tasks, query.EnoughTasks)
	case c.CI[0] > c.Threshold || c.CI[1] < -c.Threshold:
		c.Verdict, c.Why = Fails, "the whole interval is beyond the threshold"
	case c.CI[1] > c.Threshold || c.CI[0] < -c.Threshold:
		c.Why = "the interval spans the threshold"
	case doubt != "":
		c.Why = doubt
	default:
		c.Verdict, c.Why = Holds, "the whole interval is within the threshold"
	}
}
