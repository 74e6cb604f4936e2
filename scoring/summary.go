package scoring

import (
	"io"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
)

const summaryVersion = 1

// Summary is the content of a run's summary.json. No figure in it pools conditions or overlays.
type Summary struct {
	// FormatVersion rises only if a field changes its meaning. New fields may come without it.
	FormatVersion int  `json:"format_version"`
	Simulated     bool `json:"simulated"`
	Trials        int  `json:"trials"`
	// Missing and Unseen are the sums of those in ByCondition.
	Missing int `json:"missing"`
	Unseen  int `json:"unseen"`
	// Warnings are sentences for people, whose wording may change.
	Warnings []string `json:"warnings"`
	// Headlines has each model's figures with no interference, and the condition that hurt it most.
	Headlines estimate.Section[Headline] `json:"headlines"`
	// ByCondition is the rates by model, condition and overlay.
	// The next three split it further, and are empty if the table lacks their column.
	ByCondition estimate.Section[Score] `json:"by_condition"`
	ByRuleType  estimate.Section[Score] `json:"by_rule_type"`
	ByPosition  estimate.Section[Score] `json:"by_position"`
	ByScaffold  estimate.Section[Score] `json:"by_scaffold"`
	// ConditionEffects are against none, and ProtocolEffects against separate. Each is nil without both arms.
	ConditionEffects *estimate.Section[experiment.Shift] `json:"condition_effects,omitempty"`
	ProtocolEffects  *estimate.Section[experiment.Shift] `json:"protocol_effects,omitempty"`
	Experiments
	// Generalisation is nil unless some rows are tagged split=held-out.
	Generalisation *experiment.Generalisation `json:"generalisation,omitempty"`
}

// Summarise gives every standard result of the whole table. Zero thresholds take their defaults.
func (t *Table) Summarise(thresholds experiment.GeneralisationThresholds) (*Summary, error) {
	apart := t.rows().SplitBy(query.Choice{}, "condition", "overlay")
	scores, err := t.Score(Query(apart))
	if err != nil {
		return nil, err
	}
	s := &Summary{
		FormatVersion: summaryVersion, Simulated: scores.Simulated, Trials: t.Len(), Warnings: scores.Warnings,
		ByCondition: estimate.Section[Score]{By: scores.By, Strata: scores.Strata}, Experiments: scores.Experiments,
	}
	for _, score := range scores.Strata {
		s.Missing, s.Unseen = s.Missing+score.Missing, s.Unseen+score.Unseen
	}
	for name, section := range map[string]*estimate.Section[Score]{"rule_type": &s.ByRuleType, query.PositionBand: &s.ByPosition, "scaffold": &s.ByScaffold} {
		if *section, err = breakdown(t.rows(), apart, name); err != nil {
			return nil, err
		}
	}
	if s.ConditionEffects, err = experiment.Shifts(t.rows(), apart, "condition", "none"); err != nil {
		return nil, err
	}
	if s.ProtocolEffects, err = experiment.Shifts(t.rows(), apart, "protocol", "separate"); err != nil {
		return nil, err
	}
	if s.Generalisation, err = experiment.Generalise(t.rows(), thresholds); err != nil {
		return nil, err
	}
	headlines, err := headlines(t.rows(), s.ConditionEffects)
	if err != nil {
		return nil, err
	}
	s.Headlines = *headlines
	return s, nil
}

func breakdown(t *query.Table, q query.Choice, name string) (estimate.Section[Score], error) {
	if !t.Has(name) {
		return estimate.Section[Score]{By: []string{}, Strata: []Score{}}, nil
	}
	v, err := t.View(t.SplitBy(q, name), "")
	if err != nil {
		return estimate.Section[Score]{}, err
	}
	strata := scoresOf(v)
	return estimate.Section[Score]{By: v.By, Strata: strata}, v.Err
}

// WriteJSON writes summary.json.
func (s *Summary) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

// Experiments holds the results that only some tables have the rows for. Each is nil otherwise.
// None of them pools conditions or overlays.
type Experiments struct {
	Doses *estimate.Section[DoseCurve] `json:"doses,omitempty"`
	Loads *estimate.Section[LoadCurve] `json:"loads,omitempty"`
	// OverlayEffects are against no overlay, with what each costs.
	OverlayEffects *estimate.Section[experiment.Shift]       `json:"overlay_effects,omitempty"`
	Calibration    *estimate.Section[experiment.Calibration] `json:"calibration,omitempty"`
	Twins          *estimate.Section[experiment.Twins]       `json:"twins,omitempty"`
}

func experiments(t *query.Table, q query.Choice) (e Experiments, err error) {
	q = t.SplitBy(q, "condition", "overlay")
	if e.Doses, err = doses(t, q); err != nil {
		return e, err
	}
	if e.Loads, err = loads(t, q); err != nil {
		return e, err
	}
	if e.OverlayEffects, err = experiment.Shifts(t, q, "overlay", "none", experiment.Prices...); err != nil {
		return e, err
	}
	if e.Calibration, err = experiment.Calibrate(t, q); err != nil {
		return e, err
	}
	e.Twins, err = experiment.PairTwins(t, q)
	return e, err
}
