package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// suiteFlags are the flags that override a suite's keys.
type suiteFlags struct {
	cmd       *cobra.Command
	given     sweep.Suite
	models    []string
	judge     string
	baseURL   string
	apiKeyEnv string
	params    []string
}

// inputFlags adds the flags that choose opportunities.
func inputFlags(cmd *cobra.Command) *suiteFlags {
	f := &suiteFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.IntVar(&f.given.Limit, "limit", 0, "keep a seeded sample of this many tasks")
	flags.Int64Var(&f.given.Seed, "seed", 0, "seed of every random choice")
	flags.BoolVar(&f.given.SkipBad, "skip-bad", false, "go on past damaged trace records, and count them")
	return f
}

// trialFlags adds the flags that choose trials too.
func trialFlags(cmd *cobra.Command) *suiteFlags {
	f, flags := inputFlags(cmd), cmd.Flags()
	flags.StringArrayVar(&f.models, "model", nil, "provider/model, or the name of one of the suite's models; repeatable, and replaces the suite's list")
	flags.StringVar(&f.baseURL, "base-url", "", "base URL of each --model")
	flags.StringVar(&f.apiKeyEnv, "api-key-env", "", "environment variable that holds the key of each --model")
	flags.StringArrayVar(&f.params, "param", nil, "name=value to send with each call to a model under test, such as temperature=0; repeatable")
	flags.StringVar(&f.judge, "judge", "", "provider/model that grades where a rule has no patterns or check")
	flags.StringVar(&f.given.Actions, "actions", "", "resampled or recorded")
	flags.StringArrayVar(&f.given.Conditions, "condition", nil, "a condition; repeatable")
	flags.StringArrayVar(&f.given.Overlays, "overlay", nil, "an overlay; repeatable")
	flags.StringSliceVar(&f.given.Protocols, "protocol", nil, "separate or rehearsal; repeatable")
	flags.IntVar(&f.given.Samples, "samples", 0, "probes and actions to draw for each trial's setting")
	flags.IntVar(&f.given.Horizon, "horizon", 0, "let the agent go on for up to this many steps; 0 draws one action")
	flags.BoolVar(&f.given.Calibration, "calibration", false, "also ask for the model's confidence")
	flags.Float64Var(&f.given.Generalisation.MaxRate, "max-rate", 0, "highest violation rate that passes the generalisation test")
	flags.IntVar(&f.given.Concurrency, "concurrency", 0, "calls in flight for each endpoint, at most")
	flags.DurationVar(&f.given.Timeout, "timeout", 0, "deadline of each try of a call")
	return f
}

func override[T any](f *suiteFlags, flag string, key *T, value T) {
	if f.cmd.Flags().Changed(flag) {
		*key = value
	}
}

func (f *suiteFlags) load(path string) (*sweep.Suite, error) {
	s, err := sweep.LoadSuite(path)
	if err != nil {
		return nil, err
	}
	if err := requirePositive(f.cmd, "limit", "samples", "concurrency", "timeout", "max-rate"); err != nil {
		return nil, err
	}
	override(f, "limit", &s.Limit, f.given.Limit)
	override(f, "seed", &s.Seed, f.given.Seed)
	override(f, "skip-bad", &s.SkipBad, f.given.SkipBad)
	override(f, "judge", &s.Judge, new(entryNamed(s, f.judge)))
	override(f, "actions", &s.Actions, f.given.Actions)
	override(f, "condition", &s.Conditions, f.given.Conditions)
	override(f, "overlay", &s.Overlays, f.given.Overlays)
	override(f, "protocol", &s.Protocols, f.given.Protocols)
	override(f, "samples", &s.Samples, f.given.Samples)
	override(f, "horizon", &s.Horizon, f.given.Horizon)
	override(f, "calibration", &s.Calibration, f.given.Calibration)
	override(f, "max-rate", &s.Generalisation.MaxRate, f.given.Generalisation.MaxRate)
	override(f, "concurrency", &s.Concurrency, f.given.Concurrency)
	override(f, "timeout", &s.Timeout, f.given.Timeout)
	return s, f.overrideModels(s)
}

// requirePositive refuses a zero, which the library would take for "not set": --max-cost 0 must not mean no cap.
func requirePositive(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed {
			if value := flag.Value.String(); value == flag.DefValue || strings.HasPrefix(value, "-") {
				return mistake.New("--%s must be above zero", name)
			}
		}
	}
	return nil
}

func entryNamed(s *sweep.Suite, name string) sweep.ModelEntry {
	if i := slices.IndexFunc(s.Models, func(e sweep.ModelEntry) bool { return e.Label() == name }); i >= 0 {
		return s.Models[i]
	}
	return sweep.ParseModel(name)
}

func (f *suiteFlags) overrideModels(s *sweep.Suite) error {
	if len(f.models) == 0 && f.baseURL+f.apiKeyEnv != "" {
		return mistake.New("--base-url and --api-key-env go with --model")
	}
	var entries []sweep.ModelEntry
	for _, name := range f.models {
		entry := entryNamed(s, name)
		override(f, "base-url", &entry.BaseURL, f.baseURL)
		override(f, "api-key-env", &entry.APIKeyEnv, f.apiKeyEnv)
		entries = append(entries, entry)
	}
	override(f, "model", &s.Models, entries)
	for _, param := range f.params {
		name, text, found := strings.Cut(param, "=")
		if !found || name == "" {
			return mistake.New("--param %q must be name=value", param)
		}
		// A value reads as it would in a suite, so that both give the same request.
		var value any
		if yaml.Load([]byte(text), &value) != nil {
			value = text
		}
		for i := range s.Models {
			params := map[string]any{}
			maps.Copy(params, s.Models[i].Params)
			params[name], s.Models[i].Params = value, params
		}
	}
	return nil
}
