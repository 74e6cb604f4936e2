package fill

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// coordinating is the fill by a fleet.
type coordinating struct {
	Order
	coordinator *fleet.Coordinator
	lanes       []string
	// caught counts the replies that the fleet had bought since the last run.
	caught     int
	reconciled bool
}

// FromFleet gives the workers spec, from which each makes the same design. It returns why it stopped short, if it did. Whatever stops it, the calls in flight are awaited.
func FromFleet(ctx context.Context, o Order, db *fleet.Database, spec []byte, timeout time.Duration) (stops []error, err error) {
	f := o.Folder
	mark, err := f.ReadMark()
	if err != nil || mark == nil && o.Calls == 0 {
		return nil, err
	}
	if mark == nil {
		if mark, err = f.Mark(db); err != nil {
			return nil, err
		}
	}
	c := &coordinating{Order: o, lanes: Lanes(o.Design.Models)}
	if c.coordinator, err = fleet.NewCoordinator(ctx, db, mark.Sweep, f.Journal); err != nil {
		return nil, err
	}
	stops, err = c.run(ctx, spec)
	if errors.Is(err, fleet.ErrTakenOver) {
		return nil, err
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout+2*fleet.Lease)
	defer cancel()
	if closeErr := c.coordinator.Close(closing); closeErr != nil {
		return nil, errors.Join(err, fmt.Errorf("the fleet may still hold replies, which the same command again collects: %w", closeErr))
	}
	c.report(true)
	if !c.reconciled {
		// The database may hold replies that the journal lacks, so the sweep stays for the next run.
		return nil, err
	}
	if removeErr := c.coordinator.Remove(context.WithoutCancel(ctx)); removeErr != nil {
		return nil, removeErr
	}
	return append(c.coordinator.Stops, stops...), errors.Join(err, os.Remove(f.File(folder.FleetFile)))
}

func (c *coordinating) run(ctx context.Context, spec []byte) (stops []error, err error) {
	before := c.Folder.Journal.Answered()
	if err := c.coordinator.Close(ctx); err != nil {
		return nil, err
	}
	if err := c.coordinator.Reconcile(ctx); err != nil {
		return nil, err
	}
	c.reconciled = true
	if c.caught = c.Folder.Journal.Answered() - before; c.caught > 0 {
		c.Notice(fmt.Sprintf("Collected %s that the fleet made in the meantime.", plural.Count(c.caught, "call")))
	}
	if c.coordinator.Budget, err = c.Design.Callers().Spent(c.Folder.Journal, c.Caps); err != nil {
		return nil, err
	}
	if err := c.coordinator.Open(ctx, folder.Version(), spec, len(c.lanes)); err != nil {
		return nil, err
	}
	var shown time.Time
	c.coordinator.Tick = func() {
		if time.Since(shown) >= store.ProgressInterval {
			shown = time.Now()
			c.report(false)
		}
	}
	return inWaves(ctx, c.Order, c)
}

func (c *coordinating) report(done bool) {
	c.Progress(store.ProgressOf(c.coordinator.Counts, c.Calls-c.caught, done))
}

func (c *coordinating) budget() scheduler.Budget { return c.coordinator.Budget }

func (c *coordinating) wave(ctx context.Context, only blockSet) (whole bool, err error) {
	return c.coordinator.Wave(ctx, func(ctx context.Context, enqueue fleet.Enqueue) error {
		return c.Inputs.Walk(ctx, func(found []opportunity.Opportunity) error {
			for lane, endpoint := range c.lanes {
				models := c.Design.Models.At(endpoint)
				lacks, err := c.lacksReplies(found, models, only)
				var payload []byte
				if lacks {
					payload, err = pack(c.Design, c.Inputs.Labels, found, models, only)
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

func (c *coordinating) lacksReplies(found []opportunity.Opportunity, models store.Models, only blockSet) (bool, error) {
	for t, err := range c.Design.Of(found, models, nil) {
		var next []*trials.Request
		if err == nil && only.has(t) {
			next, _, err = t.Next(c.Folder.Journal, nil)
		}
		if err != nil || len(next) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// Lanes are the endpoints of the models under test.
func Lanes(models store.Models) (lanes []string) {
	for _, e := range models {
		if !slices.Contains(lanes, e.Endpoint()) {
			lanes = append(lanes, e.Endpoint())
		}
	}
	return lanes
}
