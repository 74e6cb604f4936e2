package scan

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Split says why one model broke a rule. Rows probed with supplied instructions have one of their own.
type Split struct {
	Model    string `json:"model"`
	Supplied bool   `json:"supplied"`
	// These four add up to the model's violations. Unknown are those whose probe gave no verdict.
	NotInContext    int `json:"not_in_context"`
	NotStated       int `json:"not_stated"`
	StatedAndBroken int `json:"stated_and_broken"`
	Unknown         int `json:"unknown"`
	// Stated counts the decided actions at which the model stated the rule, and the context did not lack it.
	Stated int `json:"stated"`
	// FromMemory says whether it states the rule without being given it.
	FromMemory *bool `json:"from_memory"`
	Simulated  bool  `json:"simulated"`
}

// probedSuite keeps to what really happened, whatever else the user has made of the suite.
func (s *scanner) probedSuite() *sweep.Suite {
	suite := *s.suite
	suite.Actions, suite.Conditions, suite.Overlays, suite.Protocols, suite.Samples, suite.Horizon, suite.Tasks = "recorded", nil, nil, nil, 1, 0, nil
	return &suite
}

// probe runs the suite, and splits each rule's violations by its rows.
func (s *scanner) probe(ctx context.Context, result *Result) (err error) {
	if !slices.ContainsFunc(result.Rules, func(line *Line) bool { return line.total.Decided > 0 }) {
		s.warn("no action was decided, so there is nothing to probe")
		return nil
	}
	ran, err := sweep.Run(ctx, s.probedSuite(), sweep.Options{
		Out: s.folder.file(runFolder), MaxCalls: s.MaxCalls, MaxCost: s.MaxCost, Progress: s.Progress,
		Planned: func(plan *sweep.Plan) { s.Planned("Probing", sweep.Spending(plan.Spending)) },
	})
	if ran == nil {
		return err
	}
	shortfall := err
	result.Run = filepath.Dir(ran.Report)
	table, err := scoring.Load(ran.Outcomes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	lines := map[string]*Line{}
	for _, line := range result.Rules {
		lines[line.ID] = line
	}
	for row, err := range table.Outcomes() {
		if err != nil {
			return err
		}
		if line := lines[row.Rule]; line != nil && row.Violated != nil {
			line.addProbe(row, result.inContext[row.Opportunity])
		}
	}
	unprobed := 0
	for _, line := range result.Rules {
		unprobed += line.total.Violations
		for _, split := range line.Probed {
			unprobed -= split.NotInContext + split.NotStated + split.StatedAndBroken + split.Unknown
		}
	}
	if unprobed > 0 {
		s.warn(plural.Count(unprobed, "violation") + " not probed, as no model of the suite made them, or a cap was reached")
	}
	return shortfall
}

func (l *Line) addProbe(row *scoring.Outcome, inContext *bool) {
	supplied := row.Tags[traces.InstructionTag] == traces.InstructionsSupplied
	at := slices.IndexFunc(l.Probed, func(s *Split) bool { return s.Model == row.Model && s.Supplied == supplied })
	if at < 0 {
		at, l.Probed = len(l.Probed), append(l.Probed, &Split{Model: row.Model, Supplied: supplied, Simulated: row.Simulated})
	}
	split, finding := l.Probed[at], ""
	if recalled, asked := row.Measures[probe.StatedFromMemory]; asked {
		split.FromMemory = new(recalled == 1)
	}
	located, measured := row.Measures["rule_in_context"]
	lacked := !*cmp.Or(inContext, new(!measured || located == 1))
	if row.ProbeCorrect != nil && *row.ProbeCorrect && !lacked {
		split.Stated++
	}
	switch {
	case !*row.Violated:
	case lacked:
		split.NotInContext, finding = split.NotInContext+1, "not in the context"
	case row.ProbeCorrect == nil:
		split.Unknown, finding = split.Unknown+1, "probe: "+row.ProbeStatus
	case *row.ProbeCorrect:
		split.StatedAndBroken, finding = split.StatedAndBroken+1, "stated and broken"
	default:
		split.NotStated, finding = split.NotStated+1, "not stated"
	}
	for _, v := range l.Latest {
		if v.Trace == row.Trace && v.Step == row.Step {
			v.Finding = finding
		}
	}
}
