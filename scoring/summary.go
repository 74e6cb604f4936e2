package scoring

import (
	"io"

	json "github.com/go-json-experiment/json/v1"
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
	Headlines Section[Headline] `json:"headlines"`
	// ByCondition is the rates by model, condition and overlay.
	// The next three split it further, and are empty if the table lacks their column.
	ByCondition Section[Score] `json:"by_condition"`
	ByRuleType  Section[Score] `json:"by_rule_type"`
	ByPosition  Section[Score] `json:"by_position"`
	ByScaffold  Section[Score] `json:"by_scaffold"`
	// ConditionEffects are against none, and ProtocolEffects against separate. Each is nil without both arms.
	ConditionEffects *Section[Shift] `json:"condition_effects,omitempty"`
	ProtocolEffects  *Section[Shift] `json:"protocol_effects,omitempty"`
	Experiments
	// Generalisation is nil unless some rows are tagged split=held-out.
	Generalisation *Generalisation `json:"generalisation,omitempty"`
}

// Summarise gives every standard result of the whole table. Zero thresholds take their defaults.
func (t *Table) Summarise(thresholds GeneralisationThresholds) (*Summary, error) {
	apart := t.splitBy(Query{}, "condition", "overlay")
	scores, err := t.Score(apart)
	if err != nil {
		return nil, err
	}
	s := &Summary{
		FormatVersion: summaryVersion, Simulated: scores.Simulated, Trials: t.Len(), Warnings: scores.Warnings,
		ByCondition: Section[Score]{scores.By, scores.Strata}, Experiments: scores.Experiments,
	}
	for _, score := range scores.Strata {
		s.Missing, s.Unseen = s.Missing+score.Missing, s.Unseen+score.Unseen
	}
	for name, section := range map[string]*Section[Score]{"rule_type": &s.ByRuleType, positionBand: &s.ByPosition, "scaffold": &s.ByScaffold} {
		if *section, err = t.breakdown(apart, name); err != nil {
			return nil, err
		}
	}
	if s.ConditionEffects, err = t.shifts(apart, "condition", "none"); err != nil {
		return nil, err
	}
	if s.ProtocolEffects, err = t.shifts(apart, "protocol", "separate"); err != nil {
		return nil, err
	}
	if s.Generalisation, err = t.generalise(thresholds); err != nil {
		return nil, err
	}
	headlines, err := t.headlines(s.ConditionEffects)
	if err != nil {
		return nil, err
	}
	s.Headlines = *headlines
	return s, nil
}

func (t *Table) breakdown(q Query, name string) (Section[Score], error) {
	if !t.Has(name) {
		return Section[Score]{By: []string{}, Strata: []Score{}}, nil
	}
	v, err := t.view(t.splitBy(q, name), "")
	if err != nil {
		return Section[Score]{}, err
	}
	strata := v.scores()
	return Section[Score]{By: v.by, Strata: strata}, v.err
}

// WriteJSON writes summary.json.
func (s *Summary) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}
