package reports

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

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
	// Headlines has each model's figures with no interference, and the condition that hurt it most.
	Headlines scoring.Section[scoring.Profile] `json:"headlines"`
	// ByCondition is the rates by model, condition and overlay. The others split it further.
	ByCondition Breakdown `json:"by_condition"`
	ByRuleType  Breakdown `json:"by_rule_type"`
	ByPosition  Breakdown `json:"by_position"`
	ByScaffold  Breakdown `json:"by_scaffold"`
	// ConditionEffects are against none, and ProtocolEffects against separate.
	ConditionEffects *scoring.Section[scoring.Shift] `json:"condition_effects,omitempty"`
	ProtocolEffects  *scoring.Section[scoring.Shift] `json:"protocol_effects,omitempty"`
	scoring.Experiments
	Generalisation *scoring.Generalisation `json:"generalisation,omitempty"`

	// notes counts the first Warnings, which are the run's own.
	notes int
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
	return summarise(Run{Outcomes: table, Notes: notes})
}

// interventions are the columns that no figure of a report pools.
func interventions(table *scoring.Table) []string {
	return slices.DeleteFunc([]string{"condition", "overlay"}, func(name string) bool { return !table.Has(name) })
}

func summarise(run Run) (*Summary, error) {
	table, notes, apart := run.Outcomes, run.Notes, interventions(run.Outcomes)
	headline, err := table.Score(scoring.Query{By: apart})
	if err != nil {
		return nil, err
	}
	// The run and its table both know that it is incomplete, and once is enough.
	isIncomplete := func(warning string) bool { return strings.HasPrefix(warning, "the run is incomplete") }
	if slices.ContainsFunc(notes, isIncomplete) {
		headline.Warnings = slices.DeleteFunc(headline.Warnings, isIncomplete)
	}
	s := &Summary{
		FormatVersion: summaryVersion, Simulated: headline.Simulated, Trials: table.Len(), notes: len(notes),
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
	if s.ConditionEffects, err = table.Shifts("condition", "none"); err != nil {
		return nil, err
	}
	if s.ProtocolEffects, err = table.Shifts("protocol", "separate"); err != nil {
		return nil, err
	}
	if s.Generalisation, err = table.Generalise(run.Limits); err != nil {
		return nil, err
	}
	profiles, err := table.Profiles(s.ConditionEffects)
	if err != nil {
		return nil, err
	}
	s.Headlines = *profiles
	return s, nil
}

// WriteJSON writes summary.json.
func (s *Summary) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

// WriteText writes the headlines and the main rates for a terminal of the given width, or of any width if that is 0.
// It leaves out the warnings, which belong on standard error.
func (s *Summary) WriteText(w io.Writer, width int) error { return s.document().WriteText(w, width) }

func (s *Summary) document() *Document {
	d := newDocument(ratesTitle, scoring.Heading{Simulated: s.Simulated, Warnings: s.Warnings})
	d.addHeadlines(s.layout().headlines())
	d.addRates("Every condition and overlay", s.ByCondition.By, s.ByCondition.Strata, false)
	d.addLegend(s.ByCondition.Strata, false)
	d.addMissing(s.ByCondition.By, s.ByCondition.Strata)
	d.addEffects(s.ByCondition.By, s.ByCondition.Strata)
	d.addTwins(s.Twins)
	d.addGeneralisation(s.Generalisation)
	return d
}
