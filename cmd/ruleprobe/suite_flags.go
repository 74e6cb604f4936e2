package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/sweep"
)

const (
	builtinPrefix    = "builtin:"
	skipBadUsage     = "go on past damaged and duplicate traces, and count them"
	concurrencyUsage = "the most calls in flight for each endpoint, in place of the suite's"
)

// suiteFlags are the flags that override a suite's keys.
type suiteFlags struct {
	cmd *cobra.Command
	// overrides holds, by flag, what it does to a suite if it is given.
	overrides map[string]func(*sweep.Suite)
	// models is nil for a command that has no models under test.
	models *modelFlags
}

// bind adds a flag that replaces one key.
func bind[T any](f *suiteFlags, define func(string, T, string) *T, name, usage string, key func(*sweep.Suite) *T) {
	var unset T
	value := define(name, unset, usage)
	f.overrides[name] = func(s *sweep.Suite) { *key(s) = *value }
}

// inputFlags adds the flags that choose opportunities.
func inputFlags(cmd *cobra.Command) *suiteFlags {
	f, flags := &suiteFlags{cmd: cmd, overrides: map[string]func(*sweep.Suite){}}, cmd.Flags()
	bind(f, flags.Int, "limit", "keep a seeded sample of this many tasks", func(s *sweep.Suite) *int { return &s.Limit })
	bind(f, flags.Int64, "seed", "the seed of every random choice", func(s *sweep.Suite) *int64 { return &s.Seed })
	bind(f, flags.Bool, "skip-bad", skipBadUsage, func(s *sweep.Suite) *bool { return &s.SkipBad })
	return f
}

func (f *suiteFlags) addTimeout() {
	bind(f, f.cmd.Flags().Duration, "timeout", "the deadline of each try of a call", func(s *sweep.Suite) *time.Duration { return &s.Timeout })
}

// trialFlags adds the flags that choose trials too.
func trialFlags(cmd *cobra.Command) *suiteFlags {
	f, flags := inputFlags(cmd), cmd.Flags()
	bind(f, flags.StringSlice, "condition", "the `conditions` to run under", func(s *sweep.Suite) *[]string { return &s.Conditions })
	bind(f, flags.StringSlice, "overlay", "the `overlays` to run with", func(s *sweep.Suite) *[]string { return &s.Overlays })
	bind(f, flags.StringSlice, "protocol", "the `protocols` to follow: separate, rehearsal", func(s *sweep.Suite) *[]string { return &s.Protocols })
	bind(f, flags.StringSlice, "rule", "make trials of these `rules` alone", func(s *sweep.Suite) *[]string { return &s.OnlyRules })
	bind(f, flags.Int, "samples", "how many times to draw each probe and action", func(s *sweep.Suite) *int { return &s.Samples })
	bind(f, flags.Int, "horizon", "let the agent go on for up to this many steps; 0 draws one action", func(s *sweep.Suite) *int { return &s.Horizon })
	bind(f, flags.Bool, "calibration", "also ask for the model's confidence", func(s *sweep.Suite) *bool { return &s.Calibration })
	bind(f, flags.Int, "concurrency", concurrencyUsage, func(s *sweep.Suite) *int { return &s.Concurrency })
	f.addTimeout()
	actions := choiceFlag(cmd, "actions", "", "draw fresh actions, or keep the traces' own", "resampled", "recorded")
	f.overrides["actions"] = func(s *sweep.Suite) { s.Actions = *actions }
	probes := choiceFlag(cmd, "probes", "", "probe only where the action touched the rule, or everywhere", "needed", "all")
	f.overrides["probes"] = func(s *sweep.Suite) { s.Probes = *probes }
	judge := flags.String("judge", "", "the `model` that grades where a rule has no patterns or no check")
	f.overrides["judge"] = func(s *sweep.Suite) { s.Judge = new(entryNamed(s, *judge)) }
	names := flags.StringSlice("model", nil, "the `models` under test: provider/model, or the name of one of the suite's")
	f.overrides["model"] = func(s *sweep.Suite) {
		var entries []sweep.ModelEntry
		for _, name := range *names {
			entries = append(entries, entryNamed(s, name))
		}
		s.Models = entries
	}
	f.models = newModelFlags(cmd)
	return f
}

func (f *suiteFlags) load(path string) (*sweep.Suite, error) {
	s, err := sweep.LoadSuite(path)
	if err != nil {
		return nil, err
	}
	return s, f.apply(s)
}

func (f *suiteFlags) apply(s *sweep.Suite) error {
	if err := requirePositive(f.cmd, "limit", "samples", "concurrency", "timeout"); err != nil {
		return err
	}
	// In this order --judge can name an entry that --model leaves out.
	for _, name := range slices.Sorted(maps.Keys(f.overrides)) {
		if f.cmd.Flags().Changed(name) {
			f.overrides[name](s)
		}
	}
	if f.models == nil {
		return nil
	}
	// --param and --price need entries to apply to.
	if len(s.Models) == 0 && s.Actions == "recorded" && len(f.models.params)+len(f.models.price) > 0 {
		var err error
		if s.Models, err = s.OwnModels(); err != nil {
			return err
		}
	}
	return f.models.apply(s.Models)
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}
