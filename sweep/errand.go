package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/drafting"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// Labeller is the model that drafts rules or suggests labels, and where its work goes.
type Labeller struct {
	Model ModelEntry
	// Out is the file to write. The replies are kept beside it, in Out + ".journal", and are never bought twice.
	Out string
	// MaxCalls and MaxCost cap all that the journal holds, counting calls in flight. Zero is no cap.
	MaxCalls int
	MaxCost  float64
	// Progress, if set, is as in Options.
	Progress func(Progress)
}

// Effort is what a Labeller's work took.
type Effort struct {
	// Usage totals the calls that the work rests on. Bought counts those that were not in the journal already.
	Usage    ModelUsage
	Bought   int
	Warnings []string
}

// errand is work for one model outside a run, with a run's journal, scheduler and caps.
type errand struct {
	*connections
	Labeller
	suite   *Suite
	entry   *entry
	lock    *flock.Flock
	saved   *journal.Journal
	effort  Effort
	counted callSet
	// setbacks say why calls went unanswered, and failure why the journal could not be read.
	setbacks []error
	failure  error
}

// chore is a pure function of replies. It is run again whenever those that it asked for have come.
type chore func(drafting.Replies)

func beginErrand(suite *Suite, l Labeller) (*errand, error) {
	if l.Out == "" || l.MaxCalls < 0 || !(l.MaxCost >= 0) {
		return nil, mistake.New("labelling needs a file to write to, and caps that are not negative")
	}
	if l.Model.split().Provider == simProvider {
		return nil, mistake.New("a simulator cannot read a policy or a trace; name a real model")
	}
	j := &job{suite: suite.withDefaults()}
	called, err := resolveEntry(l.Model, false, nil, 0)
	if err != nil {
		return nil, suite.entryMistake(l.Model, "%w", err)
	}
	if j.entries = []*entry{called}; l.MaxCost > 0 && called.Price == nil {
		return nil, suite.entryMistake(l.Model, "model %q has no `price`, so its cost cannot be capped", called.Name)
	}
	e := &errand{Labeller: l, suite: j.suite, entry: called, counted: callSet{}, effort: Effort{Usage: *called.unused()}}
	if e.connections, err = j.connect(); err != nil {
		return nil, err
	}
	if err := e.openJournal(); err != nil {
		e.close()
		return nil, err
	}
	e.effort.Warnings = append(j.capWarnings(Options{MaxCost: l.MaxCost}), e.saved.Damage...)
	return e, nil
}

func (e *errand) openJournal() error {
	folder, name := filepath.Split(e.Out)
	if err := os.MkdirAll(filepath.Dir(e.Out), 0o755); err != nil {
		return mistake.At(e.Out, 0, "%w", err)
	}
	e.lock = flock.New(filepath.Join(folder, "."+name+lockFile))
	locked, err := e.lock.TryLock()
	if err == nil && !locked {
		err = errors.New("another command is writing to this file")
	}
	if err == nil {
		e.saved, err = journal.Open(e.Out + ".journal")
	}
	if err != nil {
		return mistake.At(e.Out, 0, "%w", errors.Join(err, e.lock.Close()))
	}
	return nil
}

func (e *errand) end() error {
	e.close()
	return errors.Join(e.saved.Close(), e.lock.Close())
}

// buy makes the calls that the chores need. Feed hands them over a batch at a time, while submit returns nil.
func (e *errand) buy(ctx context.Context, expected int, feed func(submit func(...chore) error) error) error {
	budget, err := spentFrom(e.saved, Options{MaxCalls: e.MaxCalls, MaxCost: e.MaxCost}, e.entry)
	if err != nil {
		return err
	}
	f := &fill{scheduler: scheduler.New(ctx, e.endpoints, scheduler.Options{
		Journal: e.saved, Budget: budget, Tries: e.suite.Tries, Backoff: firstBackoff, Timeout: e.suite.Timeout,
	})}
	stopReporting := f.report(expected, e.Progress)
	err = feed(func(chores ...chore) error {
		running := f.scheduler.Submit(e.endpoints[0], func(yield func(scheduler.Trial) bool) {
			for _, c := range chores {
				if !yield(e.scheduled(c)) {
					return
				}
			}
		})
		if !running {
			return errEnough
		}
		return nil
	})
	stops, failure := f.scheduler.Close()
	stopReporting()
	if ctx.Err() != nil || errors.Is(err, errEnough) {
		err = nil
	}
	counts := f.scheduler.Counts()
	if e.effort.Bought, e.setbacks = counts.Answered, stops; len(stops) == 0 && counts.Failed > 0 {
		e.setbacks = []error{fmt.Errorf("the last failure: %s", counts.LastFault)}
	}
	return errors.Join(err, failure)
}

func (e *errand) scheduled(c chore) scheduler.Trial {
	return func() (requests []scheduler.Request, failure error) {
		c(func(call *model.Call) *model.Reply {
			id := e.entry.callID(call)
			record, err := e.saved.Get(id)
			if failure = cmp.Or(failure, err); record != nil && record.Fault == "" {
				return &record.Reply
			}
			requests = append(requests, scheduler.Request{ID: id, Call: call, Target: e.targets[e.entry]})
			return nil
		})
		return requests, failure
	}
}

// replay answers from the journal alone, and counts the usage.
func (e *errand) replay(call *model.Call) *model.Reply {
	id := e.entry.callID(call)
	record, err := e.saved.Get(id)
	if e.failure = cmp.Or(e.failure, err); record == nil || record.Fault != "" {
		return nil
	}
	if e.counted.add(id) {
		e.effort.Usage.add(&record.Reply, e.entry.Price)
	}
	return &record.Reply
}

func (e *errand) shortfall(what string) error {
	return errors.Join(append([]error{fmt.Errorf("%w: %s; the same command again makes only the missing calls", ErrIncomplete, what)}, e.setbacks...)...)
}
