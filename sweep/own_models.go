package sweep

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
)

// OwnModels returns the entries that a suite of recorded actions has if it lists none: each trace's own model, at its provider.
func (s *Suite) OwnModels() ([]ModelEntry, error) {
	p, err := prepareInputs(s)
	if err != nil {
		return nil, err
	}
	return p.ownModels()
}

// ownModels leaves out a model whose provider is not sure. The survey then counts its traces in a warning.
func (p *prepared) ownModels() (entries []ModelEntry, _ error) {
	type origin struct{ maker, api, upstream string }
	origins := map[origin]bool{}
	err := p.inputs.Walk(context.Background(), func(found []opportunity.Opportunity) error {
		for _, o := range found {
			from := origin{maker: o.Trace.ModelAt(o.Step)}
			if r := o.Trace.RequestAt(min(o.Step, o.Trace.Steps())); r != nil {
				from.api, from.upstream = r.API, r.Upstream
			} else if o.Trace.Requests != nil {
				from.upstream = "an address that is not known"
			}
			origins[from] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	configs, unsure := map[string]provider.Config{}, map[string]error{}
	for _, from := range slices.SortedFunc(maps.Keys(origins), func(a, b origin) int {
		return cmp.Or(cmp.Compare(a.maker, b.maker), cmp.Compare(a.upstream, b.upstream), cmp.Compare(a.api, b.api))
	}) {
		config, err := provider.OfMaker(from.maker, from.api, from.upstream)
		if other, seen := configs[config.Model]; err == nil && seen && other.Provider != config.Provider {
			err = errors.New("the model " + config.Model + " was called at two providers: add an entry for one to `models`")
		}
		if configs[config.Model] = config; err != nil {
			unsure[config.Model] = err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		if unsure[name] == nil {
			entries = append(entries, ModelEntry{Config: configs[name]})
		}
	}
	switch {
	case entries != nil:
		return entries, nil
	case len(unsure) > 0:
		return nil, p.suite.mistake(at("models"), "%w", unsure[slices.Min(slices.Collect(maps.Keys(unsure)))])
	}
	return nil, p.suite.mistake(at("rules"), "no rule matches any step of any trace, so there is no model to probe")
}

// CheckModels finds the mistakes in the suite's models, a missing key among them. It contacts nothing.
func (s *Suite) CheckModels() error {
	p, err := prepare(s)
	if err != nil {
		return err
	}
	connected, err := p.design.Callers().Connect(p.suite.limits())
	connected.Close()
	return err
}
