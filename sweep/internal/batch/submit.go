package batch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// line is a call that waits to be submitted.
type line struct {
	id      journal.ID
	text    []byte
	ceiling float64
}

// Add puts a call in the target's next job, which is submitted once it is full. It passes over a call that
// is already on its way, that has used up its tries, or for which the cap or the provider has no room.
func (b *Buyer) Add(ctx context.Context, t *Target, id journal.ID, call *model.Call) error {
	if t.stopped || b.capped || b.drafted[id] || b.Holds(id) || b.faults[id] >= b.options.Tries || !b.hasRoom(t) {
		return nil
	}
	if j := t.cancelled; j != nil {
		b.stop(t, fmt.Errorf("its batch job was cancelled, so no other is submitted; to go on, run without --batch, or remove %s", j.path))
		return nil
	}
	text, err := t.Client.BatchLine(id.String(), call)
	if err == nil && len(text) > t.MaxBytes {
		err = &model.Fault{Kind: model.Rejected, Message: "the request is larger than a batch job may be"}
	}
	if err != nil {
		return b.failed(t, id, call, &model.Fault{Kind: model.Rejected, Message: scheduler.FaultOf(err).Message})
	}
	if len(t.draft) >= t.MaxLines || t.bytes+len(text) > t.MaxBytes {
		if err := b.flush(ctx, t); err != nil {
			return err
		}
	}
	ceiling := t.Cost(t.Ceiling(call))
	if b.capped = !b.Budget.Reserve(1, ceiling); b.capped {
		b.cappedAt = b.Budget.Cost
	} else {
		t.draft, t.bytes, b.drafted[id] = append(t.draft, line{id, text, ceiling}), t.bytes+len(text), true
	}
	return nil
}

// Uncap reports whether lines that were collected after a call met the cap have made room. Add then tries again.
func (b *Buyer) Uncap() bool {
	freed := b.capped && b.Budget.Cost < b.cappedAt
	b.capped = b.capped && !freed
	return freed
}

func (b *Buyer) hasRoom(t *Target) bool { return t.room == 0 || b.queued(t)+len(t.draft) < t.room }

func (b *Buyer) queued(t *Target) (lines int) {
	for _, j := range b.jobs {
		if j.target == t && j.running() {
			lines += j.Intent.Lines
		}
	}
	return lines
}

func (b *Buyer) flush(ctx context.Context, t *Target) error {
	lines := t.draft
	t.draft, t.bytes = nil, 0
	for _, l := range lines {
		delete(b.drafted, l.id)
	}
	for len(lines) > 0 && !t.stopped && ctx.Err() == nil {
		next := lines[:min(len(lines), t.MaxLines)]
		refusal, err := b.submit(ctx, t, next)
		switch {
		case err != nil:
			return err
		case refusal == nil:
			lines = lines[len(next):]
		case scheduler.FaultOf(refusal).Kind == model.Rejected && len(next) > 1:
			// A gateway or an account may have lower limits than the provider's own.
			t.MaxLines = len(next) / 2
		default:
			b.stop(t, fmt.Errorf("its batch job was not taken: %w", refusal))
		}
	}
	for _, l := range lines {
		b.Budget.Release(1, l.ceiling)
	}
	return nil
}

// submit returns a refusal only if it is certain that no job was made.
func (b *Buyer) submit(ctx context.Context, t *Target, lines []line) (refusal, err error) {
	intent := provider.BatchIntent{ID: rand.Text(), Time: time.Now().UTC(), Lines: len(lines)}
	j := &job{
		Intent: intent, Model: t.Name, Identity: t.Identity, Room: t.room, Lines: make(map[journal.ID]float64, len(lines)),
		path: filepath.Join(b.folder, intent.ID+".json"), target: t,
	}
	texts := make([][]byte, len(lines))
	for i, l := range lines {
		texts[i], j.Lines[l.id], b.holder[l.id] = l.text, l.ceiling, j
	}
	b.jobs = append(b.jobs, j)
	if err := b.save(j); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		// An interrupt waits for the receipt.
		timed, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.options.Timeout)
		j.Receipt, refusal = t.Client.SubmitBatch(timed, intent, texts)
		cancel()
		mayExist := refusal != nil && scheduler.FaultOf(refusal).Kind == model.Passing
		switch {
		case mayExist && !b.find(ctx, j):
			t.stopped = true
			return nil, nil
		case j.Receipt != "":
			b.noticef("Submitted %s, with %s.", j, plural.Count(len(lines), "call"))
			return nil, b.save(j)
		case !mayPass(refusal) || try >= b.options.Tries || !b.backOff(ctx, try, refusal):
			return refusal, b.remove(j)
		}
	}
}

// find looks for the receipt of a job. If the matter is settled and the job has none, it was never made.
func (b *Buyer) find(ctx context.Context, j *job) (settled bool) {
	look := func(ctx context.Context) (err error) {
		j.Receipt, err = j.target.Client.FindBatch(ctx, j.Intent, b.receipts()...)
		return err
	}
	err := b.ask(ctx, look)
	if err == nil && j.Receipt == "" {
		scheduler.Sleep(ctx, listingLag*b.options.Backoff)
		err = errors.Join(b.ask(ctx, look), ctx.Err())
	}
	if err != nil {
		j.Receipt = ""
		j.stuck = fmt.Errorf("the receipt of %s is lost, so its %d calls are not submitted again: %w\n"+
			"If the provider's console shows no job of that size from %s, remove that file",
			j, j.Intent.Lines, err, j.Intent.Time.Format(time.RFC3339))
	}
	return err == nil
}
