package scoring

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/pairing"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

// History follows each stratum over a series of runs.
type History struct {
	estimate.Preamble
	Baseline string `json:"baseline"`
	// BaselineCreated is when its run folder was made, in RFC 3339, if that is recorded.
	BaselineCreated string          `json:"baseline_created,omitempty"`
	Margin          float64         `json:"margin"`
	Runs            []HistoryRun    `json:"runs"`
	Strata          []HistorySeries `json:"strata"`
}

// HistoryRun is one run of a History.
type HistoryRun struct {
	Run          string   `json:"run"`
	ServedModels []string `json:"served_models"`
	// Changes is how the run differs from the one before it, and FromBaseline how it differs from the baseline.
	Changes      []estimate.Discrepancy `json:"changes"`
	FromBaseline []estimate.Discrepancy `json:"from_baseline"`
}

// HistorySeries is one stratum's points, one for each of the History's runs.
type HistorySeries struct {
	Group  estimate.Group `json:"group"`
	Points []HistoryPoint `json:"points"`
}

// HistoryPoint is a stratum in one run. Score is nil if the run lacks the stratum, and a ruling if there is nothing to set it against.
type HistoryPoint struct {
	Run   string `json:"run"`
	Score *Score `json:"score"`
	// Step is the gate's ruling against the run before, and Drift against the baseline. Both are as [Ruling.Overall] gives them.
	Step  *Ruling `json:"step"`
	Drift *Ruling `json:"drift"`
}

// Follow gives the history of runs, in the order given. The baseline is the first of them if it is nil, and may not be newer than the last.
// Of arms it uses the query and AllowDifferent. If every run has a single model, they form one series whatever their names.
func Follow(runs []*Table, baseline *Table, arms Arms, thresholds Thresholds) (*History, error) {
	thresholds, err := thresholds.resolved()
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, mistake.New("a history needs at least one run")
	}
	if baseline == nil {
		baseline = runs[0]
	}
	if err := thresholds.checkOrder(baseline, runs[len(runs)-1]); err != nil {
		return nil, err
	}
	h := &History{BaselineCreated: baseline.rows().Origin().Date(), Preamble: estimate.Preamble{Where: maps.Clone(arms.Where), Warnings: []string{}}, Baseline: baseline.rows().Name(), Margin: thresholds.Margin, Strata: []HistorySeries{}}
	arms = Arms{Query: arms.Query, AllowDifferent: arms.AllowDifferent, Factor: pairing.FactorRun}
	if renamed(append([]*Table{baseline}, runs...), arms.Where) {
		arms.Factor = "model"
	}
	against := func(earlier, run *Table) (*Decision, error) {
		none := &Decision{Pairing: estimate.Pairing{Discrepancies: []estimate.Discrepancy{}}}
		if earlier == nil || earlier == run || earlier.rows().SameFile(run.rows()) {
			return none, nil
		}
		if thresholds.swapped(earlier, run) {
			h.absorb(estimate.Preamble{Warnings: []string{"a run that is older than the baseline, or than the run before it, is not gated against it; --newer-baseline does so"}})
			return none, nil
		}
		m, err := arms.match(earlier, run)
		if err != nil {
			return nil, err
		}
		decision := decide(m, thresholds)
		for i, ruling := range decision.Strata {
			decision.Strata[i] = ruling.Overall()
		}
		h.absorb(decision.Preamble)
		return decision, m.Err
	}
	var previous *Table
	places := map[string]int{}
	for night, run := range runs {
		scores, err := rates(run.rows(), query.Choice(arms.Query))
		if err != nil {
			return nil, err
		}
		h.absorb(scores.Preamble)
		step, err := against(previous, run)
		if err != nil {
			return nil, err
		}
		drift, err := against(baseline, run)
		if err != nil {
			return nil, err
		}
		h.Runs = append(h.Runs, HistoryRun{run.rows().Name(), pairing.Values(run.rows(), "served_model", nil), changes(step), changes(drift)})
		h.By = append(h.By, column.Without(scores.By, append([]string{arms.Factor}, h.By...))...)
		stepAt, driftAt := rulings(step), rulings(drift)
		for _, rate := range scores.Strata {
			point := &h.series(places, rate.Group, arms.Factor, runs).Points[night]
			point.Score, point.Step, point.Drift = &rate, stepAt(rate.Group), driftAt(rate.Group)
		}
		// A stratum that has gone from the run has no rate, but the gate still rules on it.
		for _, ruling := range drift.Strata {
			if ruling.Overlap.OnlyA == ruling.Overlap.Total() {
				point := &h.series(places, ruling.Group, arms.Factor, runs).Points[night]
				point.Step, point.Drift = stepAt(ruling.Group), &ruling
			}
		}
		previous = run
	}
	slices.SortStableFunc(h.Strata, func(a, b HistorySeries) int {
		return column.Compare(query.Label(a.Group, h.By), query.Label(b.Group, h.By))
	})
	return h, nil
}

// renamed reports that each run has one model, and not all under one name.
func renamed(runs []*Table, where map[string][]string) bool {
	var names []string
	for _, run := range runs {
		models := pairing.Values(run.rows(), "model", where)
		if len(models) != 1 {
			return false
		}
		names = append(names, models[0])
	}
	return len(column.Set(names)) > 1
}

func (h *History) absorb(other estimate.Preamble) {
	h.Simulated = h.Simulated || other.Simulated
	h.Warnings = append(h.Warnings, column.Without(other.Warnings, h.Warnings)...)
}

func (h *History) series(places map[string]int, group estimate.Group, except string, runs []*Table) *HistorySeries {
	group = maps.Clone(group)
	delete(group, except)
	key := query.Key(group, slices.Sorted(maps.Keys(group)))
	i, known := places[key]
	if !known {
		series := HistorySeries{Group: group}
		for _, run := range runs {
			series.Points = append(series.Points, HistoryPoint{Run: run.rows().Name()})
		}
		i, h.Strata = len(h.Strata), append(h.Strata, series)
		places[key] = i
	}
	return &h.Strata[i]
}

func changes(d *Decision) []estimate.Discrepancy {
	if d.Factor != "model" || d.A == d.B {
		return d.Discrepancies
	}
	model := estimate.Discrepancy{In: "model", A: []string{d.A}, B: []string{d.B}, Message: "the model differs (A: " + d.A + "; B: " + d.B + ")"}
	return append([]estimate.Discrepancy{model}, d.Discrepancies...)
}

// rulings finds the stratum that a group falls in. The group may have columns that the gate did not split by.
func rulings(d *Decision) func(estimate.Group) *Ruling {
	byKey := map[string]*Ruling{}
	for i, r := range slices.Backward(d.Strata) {
		byKey[query.Key(r.Group, d.By)] = &d.Strata[i]
	}
	return func(group estimate.Group) *Ruling { return byKey[query.Key(group, d.By)] }
}
