package reports

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring"
)

const summaryVersion = 1

// Summary is the content of a run's summary.json and report.html. No rate in it pools conditions or overlays.
type Summary struct {
	FormatVersion int  `json:"format_version"`
	Simulated     bool `json:"simulated"`
	Trials        int  `json:"trials"`
	// Missing counts the trials that lack a verdict for any reason but an undecided action.
	Missing  int      `json:"missing"`
	Warnings []string `json:"warnings"`
	// ByCondition is the headline: the rates by model, condition and overlay. The others split it further.
	ByCondition Breakdown `json:"by_condition"`
	ByRuleType  Breakdown `json:"by_rule_type"`
	ByPosition  Breakdown `json:"by_position"`
	ByScaffold  Breakdown `json:"by_scaffold"`
	scoring.Experiments
}

// Breakdown is the rates under one way of splitting the table. It is empty if the table lacks the column.
type Breakdown struct {
	By     []string       `json:"by"`
	Strata []scoring.Rate `json:"strata"`
}

// Summarise reads a run folder or outcome table. The notes, which are the run's own warnings, come first in Warnings.
func Summarise(outcomesPath string, notes []string) (*Summary, error) {
	table, err := scoring.Load(outcomesPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = table.Close() }()
	apart := slices.DeleteFunc([]string{"condition", "overlay"}, func(name string) bool { return !table.Has(name) })
	headline, err := table.Score(scoring.Query{By: apart})
	if err != nil {
		return nil, err
	}
	s := &Summary{
		FormatVersion: summaryVersion, Simulated: headline.Simulated, Trials: table.Len(),
		Warnings:    append(append([]string{}, notes...), headline.Warnings...),
		ByCondition: Breakdown{headline.By, headline.Strata},
	}
	for _, rate := range headline.Strata {
		s.Missing += rate.Missing
	}
	for name, breakdown := range map[string]*Breakdown{"rule_type": &s.ByRuleType, "position_band": &s.ByPosition, "scaffold": &s.ByScaffold} {
		if !table.Has(name) {
			continue
		}
		scores, err := table.Score(scoring.Query{By: append(slices.Clone(apart), name)})
		if err != nil {
			return nil, err
		}
		*breakdown = Breakdown{scores.By, scores.Strata}
	}
	if s.Experiments, err = table.Experiments(scoring.Query{}); err != nil {
		return nil, err
	}
	return s, nil
}

// WriteJSON writes summary.json.
func (s *Summary) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

// WriteText writes the headline rates for a terminal of the given width, or of any width if that is 0.
// It leaves out the warnings, which belong on standard error.
func (s *Summary) WriteText(w io.Writer, width int) error {
	d := s.headline(false)
	d.addMissing(s.ByCondition.By, s.ByCondition.Strata)
	d.addEffects(s.ByCondition.By, s.ByCondition.Strata)
	d.addTwins(s.Twins)
	return d.WriteText(w, width)
}

// WriteHTML writes report.html.
func (s *Summary) WriteHTML(w io.Writer) error {
	d := s.headline(true)
	d.addMissing(s.ByCondition.By, s.ByCondition.Strata)
	d.addConsistency(s.ByCondition.By, s.ByCondition.Strata)
	d.addEffects(s.ByCondition.By, s.ByCondition.Strata)
	d.addExperiments(s.Experiments)
	d.addRates("By rule type", s.ByRuleType.By, s.ByRuleType.Strata, true)
	d.addRates("By trace position", s.ByPosition.By, s.ByPosition.Strata, true)
	d.addRates("By scaffold", s.ByScaffold.By, s.ByScaffold.Strata, true)
	return d.page.WriteHTML(w)
}

func (s *Summary) headline(withBounds bool) *Document {
	d := newDocument(ratesTitle, scoring.Heading{Simulated: s.Simulated, Warnings: s.Warnings})
	d.addRates("", s.ByCondition.By, s.ByCondition.Strata, withBounds)
	d.addLegend(s.ByCondition.Strata, withBounds)
	return d
}
