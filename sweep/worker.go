package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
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
	allowed, err := parseAllowed(o.Allow)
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

func (spec *sweepSpec) job() (*job, error) {
	j := &job{suite: spec.Suite.withDefaults(), inputs: &inputs{}}
	var err error
	j.rules, err = opportunity.Load(spec.Rules, opportunity.Options{Tools: j.suite.ToolUse})
	if err = errors.Join(append(j.suite.checkCounts(), err)...); err != nil {
		return nil, err
	}
	return j, errors.Join(j.resolveInterference(), j.resolveModels())
}

func (spec *sweepSpec) crew(ctx context.Context, allowed allowances, share *fleet.Share) (*fleet.Crew, error) {
	j, err := spec.job()
	if err != nil {
		return nil, err
	}
	if j.judge != nil {
		if err := allowed.admit(j.judge); err != nil {
			return nil, fmt.Errorf("judge %w", err)
		}
	}
	unable := map[string]error{}
	for _, e := range j.entries {
		if err := allowed.admit(e); err != nil {
			unable[e.endpoint()] = fmt.Errorf("model %w", err)
		}
	}
	j.entries = slices.DeleteFunc(j.entries, func(e *entry) bool { return unable[e.endpoint()] != nil })
	c, err := j.connect()
	if err != nil {
		return nil, err
	}
	f := &fill{job: j, connections: c, saved: share, elsewhere: func(request) bool { return false }}
	f.scheduler = j.newScheduler(ctx, c, scheduler.Options{Journal: share, Gate: share})
	crew := &fleet.Crew{Scheduler: f.scheduler, Close: c.close}
	for _, name := range spec.Lanes {
		lane := fleet.Lane{Unable: cmp.Or(unable[name], fmt.Errorf("no model has the endpoint %s", name))}
		if entries := j.entriesAt(name); len(entries) > 0 {
			endpoint := c.targets[entries[0]].Endpoint
			// Enough traces to fill the slots twice over, and no more, since other workers may have none.
			lane = fleet.Lane{Jobs: 2 + 2*endpoint.Concurrency/max(spec.Width, 1)}
			lane.Run = func(payload []byte) (bool, error) { return f.runJob(endpoint, entries, payload) }
		}
		crew.Lanes = append(crew.Lanes, lane)
	}
	return crew, nil
}

func (f *fill) runJob(endpoint *scheduler.Endpoint, entries []*entry, payload []byte) (finished bool, err error) {
	u, err := f.unpack(payload, entries)
	if err != nil {
		return false, err
	}
	finished = f.scheduler.Run(endpoint, f.schedule(u.trials(u.found, entries, ignoreLeftOut), u.only, map[*entry]*prefixes{}, &err))
	return finished, err
}
