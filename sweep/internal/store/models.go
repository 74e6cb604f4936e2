// Package store buys replies and keeps them. It names each call, prices it, holds it to the caps, and connects models to a scheduler
// and its journal. It knows nothing of suites or trials, so a run, a draft, a scan and a search all buy through it.
package store

import (
	"os"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
)

// Models are those that one piece of work calls.
type Models []*Model

// At returns those that an endpoint serves.
func (all Models) At(endpoint string) Models {
	return slices.DeleteFunc(slices.Clone(all), func(e *Model) bool { return e.Endpoint() != endpoint })
}

func (e *Model) HasBatches() bool {
	lines, _ := e.BatchLimits()
	return lines > 0 && e.Client == nil
}

// UseBatches has the models that can take batch jobs priced and bought that way, and warns of the others.
func (all Models) UseBatches() (warnings []string, err error) {
	if len(all) > 0 && !slices.ContainsFunc(all, (*Model).HasBatches) {
		return nil, mistake.New("no model of the suite can take batch jobs: only the providers openai and anthropic have them")
	}
	for _, e := range all {
		if e.Batched = e.HasBatches(); !e.Batched {
			warnings = append(warnings, e.Name+" has no batch interface, so it is called directly")
		}
	}
	return warnings, nil
}

// RememberKeys has a model's credentials masked from now on, even if it is never resolved.
func RememberKeys(c provider.Config) {
	secret.Remember(append(secret.InAddress(c.BaseURL), os.Getenv(c.KeyVariable()))...)
}
