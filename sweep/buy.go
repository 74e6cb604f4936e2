package sweep

import (
	"context"
	"errors"
	"fmt"

	"github.com/ruleprobe/ruleprobe/sweep/internal/batch"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// supplier is one way of getting replies into the journal: directly, by batch jobs, or from a fleet.
type supplier interface {
	// wave takes the trials of some blocks as far as it can, and reports whether nothing stopped it.
	wave(ctx context.Context, only blockSet) (whole bool, err error)
	// budget is the caps, and what has been spent.
	budget() scheduler.Budget
}

// buy gets the replies that the journal lacks, on this machine. It returns why it stopped short, if it did.
func (s *survey) buy(ctx context.Context, ledger *batch.Ledger, c *connections, o Options) (stops []error, err error) {
	b, before := s.openBatches(ledger, c, o), s.saved.Answered()
	if err := errors.Join(b.catchUp(ctx), s.recountBlocks(ctx, before)); err != nil {
		return nil, err
	}
	if b.buyer.Budget, err = b.committed(); err != nil || s.plan.Calls == 0 {
		return nil, err
	}
	if o.Batch {
		stops, err = s.inWaves(ctx, b)
		b.report(true)
		return append(stops, b.stops()...), err
	}
	f := s.newFill(ctx, c, b.buyer.Budget, func(r request) bool { return ledger.Holds(r.id) })
	stopReporting := reportProgress(f.scheduler, s.plan.Calls-b.buyer.Counts.Answered, o.Progress)
	stops, err = s.inWaves(ctx, f)
	stopped, failure := f.scheduler.Close()
	stopReporting()
	if failure != nil {
		err = failure
	}
	return append(append(stopped, stops...), b.stops()...), err
}

// recountBlocks surveys again if replies have come since the journal held so many, or they would be reserved twice.
func (s *survey) recountBlocks(ctx context.Context, surveyed int) error {
	if s.blocks == nil || s.saved.Answered() == surveyed {
		return nil
	}
	again, err := s.survey(ctx, s.saved, &manifest{variants: s.variants}, surveyOptions{capped: true})
	if err == nil {
		s.blocks = again.blocks
	}
	return err
}

// inWaves buys a capped run's blocks as far as they fit. Most cost less than was allowed, which leaves room for another wave.
func (s *survey) inWaves(ctx context.Context, from supplier) (stops []error, err error) {
	if s.blocks == nil {
		_, err = from.wave(ctx, nil)
		return nil, err
	}
	s.blocks.spread(s.job)
	for {
		budget := from.budget()
		taken := s.blocks.take(budget)
		if len(taken) == 0 && len(s.blocks.all) == 0 {
			return nil, nil
		} else if next := s.blocks.all; len(taken) == 0 {
			if err := budget.CheckRoom(next[0].dearestEntry, next[0].dearest); err != nil {
				return nil, err
			}
			capped := fmt.Errorf("%w: the folder holds %s, and the next step may take %d more", scheduler.ErrCapped, count(budget.Calls, "call"), next[0].calls)
			if budget.MaxCost > 0 {
				capped = fmt.Errorf("%w (%.4g spent, and up to %.4g more)", capped, budget.Cost, next[0].cost)
			}
			if budget.MaxCost > 0 && budget.Lost > 0 {
				capped = fmt.Errorf("%w; that counts %.4g for tries that had no reply, but may have been billed", capped, budget.Lost)
			}
			return []error{capped}, nil
		}
		if whole, err := from.wave(ctx, taken); err != nil || !whole {
			return nil, err
		}
	}
}
