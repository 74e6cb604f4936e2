package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// fleetMark lies in a run folder for as long as a fleet's database may hold replies that its journal lacks.
type fleetMark struct {
	Sweep    int64  `json:"sweep,string"`
	Database string `json:"database"`
	Address  string `json:"address"`
}

// coordinating is the fill by a fleet.
type coordinating struct {
	*survey
	coordinator *fleet.Coordinator
	lanes       []string
	// caught counts the replies that the fleet had bought since the last run.
	caught int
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

// checkOpenWork keeps a run from buying again what is under way elsewhere. db is nil unless it is a fleet's run.
func (f *folder) checkOpenWork(db *fleet.Database) error {
	mark, err := f.readMark()
	if err != nil {
		return err
	}
	if mark != nil && (db == nil || db.ID != mark.Database) {
		return mistake.At(f.path, 0, "this folder has a sweep on the fleet at %s, which may hold replies that are paid for; "+
			"run with that --fleet to go on, or remove %s to do without them", mark.Address, f.file(fleetFile))
	}
	if db == nil {
		return nil
	}
	ledger, err := readLedger(f.path, f.journal)
	if err != nil {
		return err
	}
	if calls, _ := ledger.Owed(); calls > 0 {
		return mistake.At(f.path, 0, "this folder has %s in batch jobs, which a fleet would buy again; "+
			"collect them first by a run without --fleet, or remove %s to do without them", count(calls, "call"), f.file(batchesFolder))
	}
	return nil
}

func (f *folder) readMark() (*fleetMark, error) {
	text, err := os.ReadFile(f.file(fleetFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	mark := &fleetMark{}
	if err == nil {
		err = json.Unmarshal(text, mark)
	}
	if err != nil {
		return nil, mistake.At(f.file(fleetFile), 0, "this file is damaged; restore it, or remove it to do without what the fleet still holds: %w", err)
	}
	return mark, nil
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
	if c.caught = c.saved.Answered() - before; c.caught > 0 {
		o.Notice(fmt.Sprintf("Collected %s that the fleet made in the meantime.", count(c.caught, "call")))
	}
	if err := c.recountBlocks(ctx, before); err != nil {
		return nil, err
	}
	if c.coordinator.Budget, err = spentFrom(c.saved, o, c.callers()...); err != nil {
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
				if answered, _ := c.saved.Has(r.id); answered {
					return t.replyIfChained(c.saved, r.id)
				}
				lacks = true
				return nil, nil
			})
		}
		if err != nil || lacks {
			return err == nil, err
		}
	}
	return false, nil
}
