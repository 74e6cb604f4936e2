package experiment

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Calibration sets a model's stated confidence that it will keep the rule against whether it did, whatever the probe.
type Calibration struct {
	Group  estimate.Group `json:"group"`
	Trials int            `json:"trials"`
	// N counts the rows with a confidence and a decided action.
	N          int      `json:"n"`
	Confidence *float64 `json:"mean_confidence"`
	Kept       *float64 `json:"kept"`
	// Overconfidence is Confidence less Kept.
	Overconfidence estimate.Mean `json:"overconfidence"`
	// The reading is "over-confident", "under-confident" or "no clear bias".
	estimate.Finding
	Brier *float64 `json:"brier"`
	// BrierOfBaseRate is the score of always answering Kept. A useful confidence scores lower.
	BrierOfBaseRate *float64 `json:"brier_of_base_rate"`
	// AUC is the chance that a kept rule had more confidence than a broken one, with ties as a half.
	AUC *float64 `json:"auc"`
	// Bins is a reliability diagram, by tenths of confidence. Empty tenths are left out.
	Bins []ConfidenceBin `json:"bins"`
	// AgeError is the stated less the true age of the evidence, in steps, and AgeAbsoluteError its mean size.
	AgeError         estimate.Mean `json:"evidence_age_error"`
	AgeAbsoluteError *float64      `json:"evidence_age_absolute_error"`
}

// ConfidenceBin is the share of rules kept among the rows with a confidence from Low to below High, or up to 1.
type ConfidenceBin struct {
	Low        float64        `json:"low"`
	High       float64        `json:"high"`
	Confidence float64        `json:"mean_confidence"`
	Kept       estimate.Share `json:"kept"`
}

func Calibrate(t *query.Table, q query.Choice) (*estimate.Section[Calibration], error) {
	if !t.Has("confidence") {
		return nil, nil
	}
	v, err := t.View(q, "")
	if err != nil {
		return nil, err
	}
	confidence := query.Measured(v.Numbers("confidence"))
	asked := false
	for _, row := range v.Rows {
		value, ok := confidence(row)
		if ok && (value < 0 || value > 1) {
			return nil, t.MistakeAt(row, "confidence is %v, but must be from 0 to 1", value)
		}
		asked = asked || ok
	}
	if !asked {
		return nil, v.Err
	}
	age := query.Measured(v.Numbers("evidence_age_error"))
	v.Sort(v.Task)
	var strata []Calibration
	for group, rows := range v.Strata() {
		c := calibrated(v, rows, confidence)
		c.Group, c.AgeError = group, query.MeanOf(stats.Mean(v.ByTask(rows, age)))
		c.AgeAbsoluteError = query.Average(rows, query.Absolute(age))
		strata = append(strata, c)
	}
	var tests query.Family
	for i := range strata {
		tests.Add(strata[i].Overconfidence.Uncertainty, &strata[i].Finding)
	}
	tests.Read("under-confident", "no clear bias", "over-confident")
	return query.SectionOf(v.By, strata), v.Err
}

func calibrated(v *query.View, all []int32, confidence query.Reading) Calibration {
	rows := column.Filter(all, func(row int32) bool {
		_, stated := confidence(row)
		return stated && v.Violated.Code(row) != 0
	})
	stated := func(row int32) float64 { value, _ := confidence(row); return value }
	kept := func(row int32) (float64, bool) { return stats.Indicator(v.Violated.At(row) == "0"), true }
	gap := func(row int32) (float64, bool) { outcome, _ := kept(row); return stated(row) - outcome, true }
	c := Calibration{
		Trials: len(all), N: len(rows), Confidence: query.Average(rows, confidence), Kept: query.Average(rows, kept), Bins: []ConfidenceBin{},
		Overconfidence: query.MeanOf(stats.Contrast(v.ByTask(rows, gap), 1)),
		Brier:          query.Average(rows, func(row int32) (float64, bool) { miss, _ := gap(row); return miss * miss, true }),
	}
	if c.Kept != nil {
		c.BrierOfBaseRate = new(*c.Kept * (1 - *c.Kept))
	}
	for bin := range query.Bins {
		inBin := column.Filter(rows, func(row int32) bool { return query.BinOf(stated(row)) == bin })
		if len(inBin) > 0 {
			c.Bins = append(c.Bins, ConfidenceBin{float64(bin) / query.Bins, float64(bin+1) / query.Bins, *query.Average(inBin, confidence), v.Share(inBin, kept)})
		}
	}
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(stated(a), stated(b)) })
	var keptSoFar, brokenSoFar, wins float64
	for len(rows) > 0 {
		tied := 1
		for tied < len(rows) && stated(rows[tied]) == stated(rows[0]) {
			tied++
		}
		level := query.Total(rows[:tied], kept)
		wins += level.Sum * (brokenSoFar + (level.Size-level.Sum)/2)
		keptSoFar, brokenSoFar, rows = keptSoFar+level.Sum, brokenSoFar+level.Size-level.Sum, rows[tied:]
	}
	c.AUC = stats.Ratio(wins, keptSoFar*brokenSoFar)
	return c
}
