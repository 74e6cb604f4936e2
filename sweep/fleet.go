package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// coordinating is the fill by a fleet.
type coordinating struct {
	*survey
	coordinator *fleet.Coordinator
	lanes       []string
	// caught counts the replies that the fleet had bought since the last run.
	caught     int
	reconciled bool
}

// checkPortable refuses what exists only in this process.
func (j *job) checkPortable() error {
	var found []error
	refuse := func(what string) {
		found = append(found, mistake.New("%s is Go code in this program, which a fleet's workers do not have; use shards instead", what))
	}
	for _, e := range j.callers() {
		if e.Client != nil && !e.simulated() {
			refuse(fmt.Sprintf("model %q", e.Name))
		}
	}
	for _, custom := range j.suite.CustomConditions {
		if custom.Rewrite != nil {
			refuse(fmt.Sprintf("condition %q", custom.Name))
		}
	}
	if len(j.suite.Readers) > 0 {
		refuse("a reader of traces")
	}
	return errors.Join(found...)
}

// buyFromFleet returns why it stopped short, if it did. Whatever stops it, the calls in flight are awaited.
func (s *survey) buyFromFleet(ctx context.Context, f *folder, db *fleet.Database, o Options) (stops []error, err error) {
	mark, err := f.readMark()
	if err != nil || mark == nil && s.plan.Calls == 0 {
		return nil, err
	}
	if mark == nil {
		mark = &fleetMark{Sweep: 1 + rand.Int64N(math.MaxInt64), Database: db.ID, Address: db.Address}
		text, _ := json.Marshal(mark) // It holds only strings and a number.
		if err := atomicfile.WriteBytes(f.file(fleetFile), append(text, '\n')); err != nil {
			return nil, err
		}
	}
	c := &coordinating{survey: s}
	if c.coordinator, err = fleet.NewCoordinator(ctx, db, mark.Sweep, s.saved); err != nil {
		return nil, err
	}
	stops, err = c.run(ctx, o)
	if errors.Is(err, fleet.ErrTakenOver) {
		return nil, err
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.suite.Timeout+2*fleet.Lease)
	defer cancel()
	if closeErr := c.coordinator.Close(closing); closeErr != nil {
		return nil, errors.Join(err, fmt.Errorf("the fleet may still hold replies, which the same command again collects: %w", closeErr))
	}
	c.report(o, true)
	if !c.reconciled {
		// The database may hold replies that the journal lacks, so the sweep stays for the next run.
		return nil, err
	}
	if removeErr := c.coordinator.Remove(context.WithoutCancel(ctx)); removeErr != nil {
		return nil, removeErr
	}
	return append(c.coordinator.Stops, stops...), errors.Join(err, os.Remove(f.file(fleetFile)))
}

func (c *coordinating) run(ctx context.Context, o Options) (stops []error, err error) {
	before := c.saved.Answered()
	if err := c.coordinator.Close(ctx); err != nil {
		return nil, err
	}
	if err := c.coordinator.Reconcile(ctx); err != nil {
		return nil, err
	}
	c.reconciled = true
	if c.caught = c.saved.Answered() - before; c.caught > 0 {
		o.Notice(fmt.Sprintf("Collected %s that the fleet made in the meantime.", count(c.caught, "call")))
	}
	if err := c.recountBlocks(ctx, before); err != nil {
		return nil, err
	}
	if c.coordinator.Budget, err = spentFrom(c.saved, o.caps(), c.callers()...); err != nil {
		return nil, err
	}
	spec, err := c.spec()
	if err == nil {
		err = c.coordinator.Open(ctx, Version(), spec, len(c.lanes))
	}
	if err != nil {
		return nil, err
	}
	var shown time.Time
	c.coordinator.Tick = func() {
		if time.Since(shown) >= progressInterval {
			shown = time.Now()
			c.report(o, false)
		}
	}
	return c.inWaves(ctx, c)
}

func (c *coordinating) report(o Options, done bool) {
	o.Progress(progressOf(c.coordinator.Counts, c.plan.Calls-c.caught, done))
}

func (c *coordinating) spec() ([]byte, error) {
	for _, e := range c.entries {
		if !slices.Contains(c.lanes, e.endpoint()) {
			c.lanes = append(c.lanes, e.endpoint())
		}
	}
	spec := sweepSpec{Suite: *c.suite, Lanes: c.lanes, Width: c.plan.Trials / max(c.plan.Opportunities*len(c.lanes), 1)}
	if c.blocks != nil {
		spec.Width /= c.suite.Samples
	}
	spec.Suite.Traces, spec.Suite.Rules, spec.Suite.Labels = nil, nil, nil
	again := &inputs{builtins: c.builtins}
	for _, path := range c.suite.Rules {
		text, err := again.readRules(path, c.suite.Seed)
		if err != nil {
			return nil, err
		}
		spec.Rules = append(spec.Rules, opportunity.File{Name: path, Text: text})
	}
	if err := c.checkUnchanged(); err != nil {
		return nil, err
	}
	return json.Marshal(spec)
}

func (c *coordinating) budget() scheduler.Budget { return c.coordinator.Budget }

func (c *coordinating) wave(ctx context.Context, only blockSet) (whole bool, err error) {
	return c.coordinator.Wave(ctx, func(ctx context.Context, enqueue fleet.Enqueue) error {
		return c.walk(ctx, func(found []opportunity.Opportunity) error {
			for lane, endpoint := range c.lanes {
				entries := c.entriesAt(endpoint)
				lacks, err := c.lacksReplies(found, entries, only)
				var payload []byte
				if lacks {
					payload, err = c.pack(found, entries, only)
				}
				if lacks && err == nil {
					err = enqueue(lane, payload)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (c *coordinating) lacksReplies(found []opportunity.Opportunity, entries []*entry, only blockSet) (lacks bool, err error) {
	for t, err := range c.trials(found, entries, ignoreLeftOut) {
		if err == nil && only.has(t) {
			_, err = t.advance(func(r request) (*model.Reply, error) {
				reply, wanted, err := t.wanted(c.saved, r)
				lacks = lacks || wanted
				return reply, err
			})
		}
		if err != nil || lacks {
			return err == nil, err
		}
	}
	return false, nil
}
