package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// Poll asks once after each running job, and reports whether any has ended, so that a pass is worth making.
func (b *Buyer) Poll(ctx context.Context) (ended bool, err error) {
	var polled []*job
	for _, j := range slices.Clone(b.jobs) {
		if j.running() && j.Receipt == "" {
			err = b.recover(ctx, j)
		}
		if err != nil {
			return false, err
		}
		if j.running() && ctx.Err() == nil {
			b.poll(ctx, j)
			ended, polled = ended || j.status.Ended, append(polled, j)
			if j.status.Cancelled {
				j.target.cancelled = j
			}
		}
	}
	// What has ended will most likely cost less than it held.
	b.capped = b.capped && !ended
	for _, t := range b.targets {
		b.learnRoom(t, polled)
	}
	return ended, nil
}

// recover settles a submission that a kill cut short.
func (b *Buyer) recover(ctx context.Context, j *job) error {
	switch settled := b.find(ctx, j); {
	case !settled:
		// A further job of the same size would only add to the doubt.
		j.target.stopped = true
		return nil
	case j.Receipt != "":
		b.noticef("Found %s, whose receipt was lost.", j)
		return b.save(j)
	}
	return b.remove(j)
}

func (b *Buyer) poll(ctx context.Context, j *job) {
	err := b.ask(ctx, func(ctx context.Context) error {
		status, err := j.target.Client.PollBatch(ctx, j.Receipt)
		if err == nil {
			j.status = status
		}
		return err
	})
	if err == nil || ctx.Err() != nil {
		j.failedPolls = 0
		return
	}
	b.noticef("Could not ask after %s: %v", j, err)
	if j.failedPolls++; !mayPass(err) || j.failedPolls >= b.options.Tries {
		j.giveUp(err)
	}
}

func (j *job) giveUp(cause error) {
	if j.Adopted {
		cause = fmt.Errorf("%w; if its shard has collected it, merge again", cause)
	}
	j.stuck = fmt.Errorf("%s could not be collected (if it is gone for good, remove %s to buy its calls again): %w", j, j.path, cause)
}

func (j *job) readyToCollect() bool { return j.status.Ended && j.stuck == nil }

func (j *job) crowdedOut() bool {
	return j.status.Failure != nil && j.status.Failure.Kind == model.Throttled
}

// learnRoom takes the size of the provider's queue from the jobs that it held when it turned others away.
func (b *Buyer) learnRoom(t *Target, polled []*job) {
	taken, smallest := 0, (*job)(nil)
	for _, j := range polled {
		switch {
		case j.target != t:
		case !j.crowdedOut():
			taken += j.Intent.Lines
		case smallest == nil || j.Intent.Lines < smallest.Intent.Lines:
			smallest = j
		}
	}
	if smallest == nil {
		return
	}
	if t.room = max(taken, smallest.Intent.Lines/2); t.room == 0 {
		b.stop(t, smallest.status.Failure)
		return
	}
	b.noticef("The provider's queue for %s is full; going on with %s at a time.", t.Name, plural.Count(t.room, "call"))
}

// Wait polls, less and less often, until a job has ended or none is running. It calls polled after each poll.
func (b *Buyer) Wait(ctx context.Context, polled func()) error {
	for wait := firstPoll * b.options.Backoff; scheduler.Sleep(ctx, wait); wait = min(wait*3/2, longestPoll*b.options.Backoff) {
		ended, err := b.Poll(ctx)
		if running, _, _ := b.Running(); ended || running == 0 || err != nil {
			return err
		}
		polled()
	}
	return ctx.Err()
}

// Collect journals what became of a call, if a job that has ended holds it. A job is downloaded when its
// first call is met and let go after its last, so few are in memory at a time.
func (b *Buyer) Collect(ctx context.Context, id journal.ID, call *model.Call) error {
	j := b.holder[id]
	if j == nil || !j.readyToCollect() || j.results == nil && !b.download(ctx, j) {
		return nil
	}
	ceiling := j.Lines[id]
	reply, err := j.reply(id, call)
	b.release(id)
	if len(j.Lines) == 0 {
		j.results = nil
	}
	if j.crowdedOut() {
		b.Budget.Release(1, ceiling)
		return nil
	} else if err != nil && scheduler.FaultOf(err).MayBeBilled {
		return errors.Join(b.options.Journal.Append(scheduler.UnansweredRecord(ceiling)), b.failed(j.target, id, call, scheduler.FaultOf(err)))
	} else if err != nil {
		// A call that has used up its tries keeps its place, or the cap would open others that fail alike.
		if !mayPass(err) || b.faults[id]+1 < b.options.Tries {
			b.Budget.Release(1, ceiling)
		}
		return b.failed(j.target, id, call, scheduler.FaultOf(err))
	}
	record := j.target.record(id, call)
	if record.Reply = reply; reply.Usage != nil {
		record.Cost = j.target.Cost(*reply.Usage)
	} else if reply.Stop != model.Overflow {
		// A call of unknown size is not free.
		record.Cost = ceiling
	}
	b.Budget.Release(0, ceiling-record.Cost)
	b.Counts.Answered++
	return b.options.Journal.Append(record)
}

func (j *job) reply(id journal.ID, call *model.Call) (model.Reply, error) {
	if result, found := j.results[id.String()]; found {
		return result.Reply(call)
	}
	if j.status.Failure != nil {
		return model.Reply{}, j.status.Failure
	}
	return model.Reply{}, errors.New("the batch job ended without a result for this call")
}

func (b *Buyer) download(ctx context.Context, j *job) bool {
	results := map[string]provider.BatchResult{}
	if j.status.Failure != nil {
		j.results = results
		return true
	}
	err := b.ask(ctx, func(ctx context.Context) error {
		for result, err := range j.target.Client.BatchResults(ctx, j.Receipt) {
			if err != nil {
				return err
			}
			results[result.ID] = result
		}
		return nil
	})
	if err == nil {
		j.results = results
	} else if ctx.Err() == nil {
		j.giveUp(err)
	}
	return err == nil
}

func (t *Target) record(id journal.ID, call *model.Call) *journal.Record {
	return &journal.Record{ID: id, Time: time.Now(), Purpose: call.Purpose, Entry: t.Name, Trial: call.Trial, Batch: true}
}

// failed journals a fault. The call goes into a later job unless it has used up its tries.
func (b *Buyer) failed(t *Target, id journal.ID, call *model.Call, fault *model.Fault) error {
	switch b.faults[id]++; fault.Kind {
	case model.Rejected:
		b.faults[id] = b.options.Tries
	case model.QuotaExhausted, model.KeyRefused, model.UnknownModel, model.Misconfigured:
		b.stop(t, fault)
	}
	if b.Counts.LastFault = t.Name + ": " + fault.Error(); t.stopped || b.faults[id] >= b.options.Tries {
		b.Counts.Failed++
	} else {
		b.Counts.Retried++
	}
	record := t.record(id, call)
	record.Fault = fault.Error()
	return b.options.Journal.Append(record)
}

// EndPass submits the jobs that are not full, and closes those whose every line is collected.
func (b *Buyer) EndPass(ctx context.Context) error {
	// The journal must be on disk before the only note of where its replies came from is gone.
	if err := b.options.Journal.Sync(); err != nil {
		return err
	}
	for _, j := range slices.Clone(b.jobs) {
		// No trial asked for what is left of an ended job, so the suite has changed. It is kept for a change back.
		if j.results = nil; len(j.Lines) == 0 || j.status.Failure != nil {
			if err := b.close(ctx, j); err != nil {
				return err
			}
		}
	}
	for _, t := range b.targets {
		if err := b.flush(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// close deletes what the provider holds of a job. The record of a cancelled one stays, so that no rerun undoes the cancelling.
func (b *Buyer) close(ctx context.Context, j *job) error {
	for id := range j.Lines {
		b.release(id)
	}
	if j.Cancelled = j.Cancelled || j.status.Cancelled; j.target != nil && j.Receipt != "" && !j.Adopted {
		// After a kill, no line may be waiting for a job that is gone.
		if err := b.save(j); err != nil {
			return err
		}
		err := b.ask(ctx, func(ctx context.Context) error { return j.target.Client.DiscardBatch(ctx, j.Receipt) })
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The record stays, and the next run deletes the job.
		} else if err != nil {
			b.noticef("Could not delete the files of %s, so the provider keeps them until they expire: %v", j, err)
		}
	}
	if j.Receipt = ""; j.Cancelled {
		return b.save(j)
	}
	return b.remove(j)
}

// Unclaimed counts the lines of ended jobs that no trial has asked for.
func (b *Buyer) Unclaimed() (lines int) {
	for _, j := range b.jobs {
		if j.readyToCollect() {
			lines += len(j.Lines)
		}
	}
	return lines
}
