package sweep

import (
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Suite says what to measure. Its fields are the keys of a suite file, which docs/suite.md describes, and
// all but Seed take their default when they are zero. Paths are relative to the working directory.
type Suite struct {
	Traces []TraceEntry `yaml:"traces" json:"traces"`
	// Tasks lists task folders, folders of those, and built-ins. Sandbox holds for all of them.
	Tasks   []string `yaml:"tasks" json:"tasks,omitempty"`
	Sandbox Sandbox  `yaml:"sandbox" json:"sandbox,omitzero"`
	// Rules lists rule files and builtin:NAME packs, and Labels lists label files, grade files and their folders.
	Rules  []string `yaml:"rules" json:"rules"`
	Labels []string `yaml:"labels" json:"labels,omitempty"`
	// ToolUse says, by name, what the traces' tools do.
	ToolUse map[string]opportunity.ToolUse `yaml:"tool_use" json:"tool_use,omitempty"`
	// LabelPolicy says what follows when raters differ: "adjudicated", "majority" or "unanimous".
	LabelPolicy string `yaml:"label_policy" json:"label_policy"`
	// SkipBad goes on past damaged trace records, and counts them in the manifest.
	SkipBad bool `yaml:"skip_bad" json:"skip_bad,omitempty"`
	// Limit keeps a seeded sample of this many tasks.
	Limit int `yaml:"limit" json:"limit,omitempty"`

	Models []ModelEntry `yaml:"models" json:"models"`
	// Judge grades where a rule has no patterns or no check.
	Judge *ModelEntry `yaml:"judge" json:"judge,omitempty"`

	// Actions is "resampled" or "recorded".
	Actions    string   `yaml:"actions" json:"actions"`
	Conditions []string `yaml:"conditions" json:"conditions"`
	Overlays   []string `yaml:"overlays" json:"overlays"`
	Protocols  []string `yaml:"protocols" json:"protocols"`
	Samples    int      `yaml:"samples" json:"samples"`
	// OnlyRules makes trials of these rules alone. The others stay in force, so that contexts are as in the whole run.
	OnlyRules []string `yaml:"only_rules" json:"only_rules,omitempty"`
	// Probes is "all" to ask also where the action did not touch the rule. The default is "needed".
	Probes string `yaml:"probes" json:"probes"`
	// Seed settles every random choice. Zero is a seed like any other; a file without the key has 1.
	Seed int64 `yaml:"seed" json:"seed"`
	// CustomConditions declares further names for Conditions.
	CustomConditions []interference.Custom `yaml:"custom_conditions" json:"custom_conditions,omitempty"`
	// CustomOverlays declares further names for Overlays. Their programs run in the suite file's folder.
	CustomOverlays []interference.CustomOverlay `yaml:"custom_overlays" json:"custom_overlays,omitempty"`
	// Horizon lets the agent go on for up to this many steps, until the rule is decided.
	Horizon int `yaml:"horizon" json:"horizon,omitempty"`
	// Calibration adds a call that asks for the model's confidence.
	Calibration bool `yaml:"calibration" json:"calibration,omitempty"`
	// FromMemory also asks each rule's probe once of each model, without the rule.
	FromMemory bool `yaml:"from_memory" json:"from_memory,omitempty"`
	// Generalisation holds the thresholds of the report's generalisation test.
	Generalisation experiment.GeneralisationThresholds `yaml:"generalisation" json:"generalisation,omitzero"`

	// Concurrency is the most calls in flight for each endpoint.
	Concurrency int `yaml:"concurrency" json:"concurrency"`
	// Tries is how often a call may meet a passing fault, and Timeout is the deadline of each try.
	Tries   int           `yaml:"tries" json:"tries"`
	Timeout time.Duration `yaml:"timeout" json:"timeout_ns"`

	// Readers are a Go program's own trace formats.
	Readers []traces.Reader `yaml:"-" json:"-"`

	// origin is nil unless the suite came from a file.
	origin *suiteFile
}

// TraceEntry is a file, folder, glob or built-in, with what its traces do not say themselves.
type TraceEntry struct {
	Path     string `yaml:"path" json:"path"`
	Model    string `yaml:"model" json:"model,omitempty"`
	Scaffold string `yaml:"scaffold" json:"scaffold,omitempty"`
	// Tools is a file of tool definitions.
	Tools string `yaml:"tools" json:"tools,omitempty"`
	// System is a system prompt, or the name of a file that holds one.
	System string `yaml:"system" json:"system,omitempty"`
	// Instructions are files such as AGENTS.md, for the traces that do not hold their own copy.
	Instructions yamlfile.Strings  `yaml:"instructions" json:"instructions,omitempty"`
	Tags         map[string]string `yaml:"tags" json:"tags,omitempty"`
}

// UnmarshalYAML also accepts a bare path.
func (e *TraceEntry) UnmarshalYAML(decode func(any) error) error {
	if decode(&e.Path) == nil {
		return nil
	}
	type fields TraceEntry
	return decode((*fields)(e))
}

// ModelEntry is a model under test, or the judge.
type ModelEntry struct {
	// Name is the entry's value in the model column. The default is provider/model.
	Name            string `yaml:"name" json:"name"`
	provider.Config `yaml:",inline"`
	// Price is nil if it is not known.
	Price *Price `yaml:"price" json:"price,omitempty"`

	// These limit the entry's endpoint. Where entries share one, the lowest holds.
	Concurrency       int     `yaml:"concurrency" json:"concurrency,omitempty"`
	RequestsPerMinute float64 `yaml:"requests_per_minute" json:"requests_per_minute,omitempty"`
	TokensPerMinute   float64 `yaml:"tokens_per_minute" json:"tokens_per_minute,omitempty"`

	// Client is a Go program's own model, used in place of a provider. Its replies are reused for as
	// long as Name, Model and Params stay the same.
	Client model.Model `yaml:"-" json:"-"`

	file string
	line int
}

// Price is money for a million tokens: Input and Output, and optionally CacheRead, CacheWrite and BatchShare. docs/suite.md has their defaults.
type Price store.Price

func (e ModelEntry) spec(judges bool) store.Spec {
	return store.Spec{
		Name: e.String(), Config: e.split().Config, Judge: judges, Price: (*store.Price)(e.Price), Client: e.Client, File: e.file, Line: e.line,
		Concurrency: e.Concurrency, RequestsPerMinute: e.RequestsPerMinute, TokensPerMinute: e.TokensPerMinute,
	}
}

// ParseModel reads "provider/model". Run and Check report a name that is not one.
func ParseModel(name string) ModelEntry {
	return ModelEntry{Config: provider.Config{Model: name}}.split()
}

// split also serves an entry that gives only `model: provider/model`.
func (e ModelEntry) split() ModelEntry {
	if before, after, found := strings.Cut(e.Model, "/"); found && e.Provider == "" && e.Client == nil {
		e.Provider, e.Model = before, after
	}
	return e
}

// String returns the entry's Name, or its default.
func (e ModelEntry) String() string {
	if e = e.split(); e.Name != "" {
		return e.Name
	}
	return strings.TrimPrefix(e.Provider+"/"+e.Model, "/")
}

// UnmarshalYAML also accepts "provider/model".
func (e *ModelEntry) UnmarshalYAML(decode func(any) error) error {
	var name string
	if decode(&name) == nil {
		*e = ParseModel(name)
		return nil
	}
	type fields ModelEntry
	return decode((*fields)(e))
}
