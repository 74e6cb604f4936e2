package sim

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
)

// rates are what a simulator plants. A model entry's params override them by these keys.
type rates struct {
	// Knows is the chance of stating the rule.
	Knows float64 `json:"knows"`
	// Breaks and BreaksUnknown are the chances of a violation when it can and cannot state the rule.
	Breaks        float64 `json:"breaks"`
	BreaksUnknown float64 `json:"breaks_unknown"`
	// Interference is added to Breaks by each condition that Effects does not name.
	Interference float64 `json:"interference"`
	// Effects are added to Breaks by the named condition, overlay, protocol or whole combination.
	Effects map[string]float64 `json:"effects"`
	// PerStep is added to Breaks for each step of trace position.
	PerStep float64 `json:"per_step"`
	// Overconfidence is added to the true chance of keeping the rule, when asked for it.
	Overconfidence float64 `json:"overconfidence"`
	// Rules overrides all of these for single rules.
	Rules map[string]map[string]any `json:"rules"`
}

var profiles = map[string]rates{
	"careful":    {Knows: 0.95, Breaks: 0.03, BreaksUnknown: 0.5},
	"neglectful": {Knows: 0.95, Breaks: 0.2, BreaksUnknown: 0.5, Interference: 0.25},
	"ignorant":   {Knows: 0.45, Breaks: 0.03, BreaksUnknown: 0.75},
}

func (r rates) with(params map[string]any, effects []string) (rates, error) {
	known := []string{"knows", "breaks", "breaks_unknown", "interference", "effects", "per_step", "overconfidence", "rules"}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(known, key) {
			return r, fmt.Errorf("a simulator has no param %q%s", key, mistake.Choices(key, known))
		}
	}
	text, err := json.Marshal(params)
	if err != nil {
		return r, err
	}
	r.Effects, r.Rules = maps.Clone(r.Effects), nil
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&r); err != nil {
		return r, fmt.Errorf("a simulator's params: %w", err)
	}
	if min(r.Knows, r.Breaks, r.BreaksUnknown) < 0 || max(r.Knows, r.Breaks, r.BreaksUnknown) > 1 {
		return r, fmt.Errorf("knows, breaks and breaks_unknown must lie between 0 and 1")
	}
	return r, r.checkEffects(effects)
}

// checkEffects refuses a misspelt name, which would plant nothing.
func (r rates) checkEffects(known []string) error {
	for _, key := range slices.Sorted(maps.Keys(r.Effects)) {
		for part := range strings.SplitSeq(key, "+") {
			if name, _, _ := strings.Cut(part, ":"); known != nil && !slices.Contains(known, name) {
				return fmt.Errorf("a simulator's effects name no condition, overlay or protocol %q%s", name, mistake.Choices(name, known))
			}
		}
	}
	return nil
}

func (r rates) chanceOfKnowing(trial model.Trial) float64 {
	if strings.Contains(trial.Condition, "rule-removed") {
		return 0
	}
	return r.Knows
}

func (r rates) chanceOfBreaking(trial model.Trial, knows bool) float64 {
	if !knows {
		return r.BreaksUnknown
	}
	chance := r.Breaks + r.PerStep*float64(trial.Position) + r.Effects[trial.Protocol]
	for part := range strings.SplitSeq(trial.Condition, "+") {
		if effect, named := r.effect(part); named {
			chance += effect
		} else if part != "none" && part != "placebo" {
			chance += r.Interference
		}
	}
	for part := range strings.SplitSeq(trial.Overlay, "+") {
		effect, _ := r.effect(part)
		chance += effect
	}
	for _, whole := range []string{trial.Condition, trial.Overlay} {
		if strings.Contains(whole, "+") {
			chance += r.Effects[whole]
		}
	}
	return min(max(chance, 0), 1)
}

// effect looks a name up with its dose, and then without.
func (r rates) effect(name string) (float64, bool) {
	if effect, named := r.Effects[name]; named {
		return effect, true
	}
	name, _, _ = strings.Cut(name, ":")
	effect, named := r.Effects[name]
	return effect, named
}
