package sweep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fill"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/plan"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// WorkerOptions say which fleet a worker serves, and what it may do for it.
type WorkerOptions struct {
	// Fleet is the URL of the fleet's PostgreSQL database.
	Fleet string
	// Allow lists the endpoints that the worker may call. Each is a provider's name, for its usual address
	// and key; a base URL, to be called with no key; or VARIABLE=URL, for the key in that variable.
	// Simulators need no entry.
	Allow []string
	// Concurrency, if set, replaces each suite's.
	Concurrency int
	// Idle, if set, ends the worker once it has had no sweep to serve for so long.
	Idle time.Duration
	// Notice, if set, hears of sweeps joined, refused and left, and of the database going and coming.
	Notice func(string)
}

// Work makes calls for the sweeps that Run gives to a fleet. It reads no file. When ctx ends, the calls
// in flight are awaited and saved, and other workers take over the rest.
func Work(ctx context.Context, o WorkerOptions) error {
	allowed, err := store.ParseAllowed(o.Allow)
	if err != nil {
		return err
	}
	if o.Concurrency < 0 || o.Concurrency > mostConcurrency {
		return mistake.New("concurrency runs from 1 to %d", mostConcurrency)
	}
	db, err := fleet.Connect(ctx, o.Fleet, inTurn(new(sync.Mutex), o.Notice))
	if err != nil {
		return err
	}
	defer db.Close()
	return fleet.Work(ctx, db, fleet.WorkerOptions{
		Program: Version(), Idle: o.Idle,
		Join: func(ctx context.Context, text []byte, share *fleet.Share) (*fleet.Crew, error) {
			spec, err := readSpec(text)
			if err != nil {
				return nil, err
			}
			spec.Suite.Concurrency = cmp.Or(o.Concurrency, spec.Suite.Concurrency)
			return spec.crew(ctx, allowed, share)
		},
	})
}

// sweepSpec is what all jobs of a fleet's sweep share. It names no file, and holds no key.
type sweepSpec struct {
	Suite Suite
	Rules []opportunity.File
	// Lanes are the endpoints of the models under test.
	Lanes []string
	// Width is about how many calls one job can have in flight.
	Width int
}

// checkPortable refuses what exists only in this process.
func (p *prepared) checkPortable() error {
	var found []error
	refuse := func(what string) {
		found = append(found, mistake.New("%s is Go code in this program, which a fleet's workers do not have; use shards instead", what))
	}
	for _, e := range p.design.Callers() {
		if e.Client != nil && !e.Simulated() {
			refuse(fmt.Sprintf("model %q", e.Name))
		}
	}
	for _, custom := range p.suite.CustomConditions {
		if custom.Rewrite != nil {
			refuse(fmt.Sprintf("condition %q", custom.Name))
		}
	}
	if len(p.suite.Readers) > 0 {
		refuse("a reader of traces")
	}
	return errors.Join(found...)
}

func (r *running) sweepSpec(planned *plan.Plan) ([]byte, error) {
	spec := sweepSpec{Suite: *r.suite, Rules: r.inputs.RuleFiles, Lanes: fill.Lanes(r.design.Models)}
	spec.Suite.Traces, spec.Suite.Rules, spec.Suite.Labels = nil, nil, nil
	spec.Width = planned.Trials / max(planned.Opportunities*len(spec.Lanes), 1)
	return json.Marshal(spec)
}

func (spec *sweepSpec) crew(ctx context.Context, allowed store.Allowances, share *fleet.Share) (*fleet.Crew, error) {
	suite := spec.Suite.withDefaults()
	rules, err := opportunity.Load(spec.Rules, opportunity.Options{Tools: suite.ToolUse})
	if err = errors.Join(append(suite.checkCounts(), err)...); err != nil {
		return nil, err
	}
	design, err := suite.design(rules)
	if err == nil {
		err = suite.resolveModels(design, rules)
	}
	if err != nil {
		return nil, err
	}
	return fill.Worker{Design: design, Rules: rules, Limits: suite.limits(), Allowed: allowed, Lanes: spec.Lanes, Width: spec.Width}.Crew(ctx, share)
}

func readSpec(text []byte) (*sweepSpec, error) {
	spec, decoder := &sweepSpec{}, json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(spec); err != nil {
		return nil, err
	}
	for i := range spec.Suite.Models {
		if err := restoreParams(&spec.Suite.Models[i]); err != nil {
			return nil, err
		}
	}
	return spec, restoreParams(spec.Suite.Judge)
}

// restoreParams gives numbers the types that they have in a suite. As floats, large seeds would change.
func restoreParams(e *ModelEntry) error {
	if e == nil || e.Params == nil {
		return nil
	}
	text, err := json.Marshal(e.Params)
	e.Params = nil
	return errors.Join(err, yaml.Load(text, &e.Params))
}
