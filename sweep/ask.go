package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// AskOptions say which model to ask, and where its replies are kept.
type AskOptions struct {
	Model ModelEntry
	// Journal is the file that keeps the replies. A call that it has answered is not made again.
	Journal string
	// MaxCalls and MaxCost cap all that the journal holds, counting calls in flight. Zero is no cap.
	MaxCalls int
	MaxCost  float64
	// Planned, if set, hears of the calls that the journal lacks, before the first is made.
	Planned func(Spending)
	// Progress, if set, is as in [Options].
	Progress func(Progress)
}

// Answers are the replies that [Ask] got.
type Answers struct {
	// Usage totals the answered calls. Bought counts those that were not in the journal already.
	Usage    ModelUsage
	Bought   int
	Warnings []string

	entry   *entry
	replies map[journal.ID]*model.Reply
}

// Reply returns nil for a call that was not asked, or has no reply.
func (a *Answers) Reply(call *model.Call) *model.Reply {
	if len(a.replies) == 0 {
		return nil
	}
	return a.replies[a.entry.callID(call)]
}

// Ask makes calls of your own, such as those that draft rules, with the journal, retries and caps of a run.
// Of the suite it takes only the concurrency, tries and timeout. It goes through calls twice, to plan and to
// buy, and sends equal calls once. If some are left without a reply, the Answers come with [ErrIncomplete].
func Ask(ctx context.Context, suite *Suite, calls iter.Seq2[*model.Call, error], o AskOptions) (answers *Answers, err error) {
	j, err := prepareToAsk(suite, o)
	if err != nil {
		return nil, err
	}
	a := &asker{job: j, entry: j.entries[0], options: o}
	if a.connections, err = j.connect(); err != nil {
		return nil, err
	}
	defer a.close()
	lock, err := a.openJournal()
	if err != nil {
		return nil, mistake.At(o.Journal, 0, "%w", err)
	}
	defer func() { err = errors.Join(err, a.saved.Close(), lock.Close()) }()
	if err := a.plan(ctx, calls); err != nil {
		return nil, err
	}
	if o.Planned != nil {
		o.Planned(a.spending)
	}
	setbacks, err := a.buy(ctx, calls)
	if err == nil {
		answers, err = a.collect()
	}
	if err != nil {
		return nil, err
	}
	if lacking := len(a.ids) - len(answers.replies); lacking > 0 {
		err = incomplete(count(lacking, "call"), errors.Join(setbacks...))
	}
	return answers, err
}

// asker is the work of one Ask.
type asker struct {
	*job
	*connections
	entry    *entry
	options  AskOptions
	saved    *journal.Journal
	ids      []journal.ID
	spending Spending
}

func prepareToAsk(suite *Suite, o AskOptions) (*job, error) {
	if o.Journal == "" {
		return nil, mistake.New("the replies need a file to be kept in")
	}
	if o.Model.split().Provider == simProvider {
		return nil, mistake.New("a simulator cannot read a policy or a trace; name a real model")
	}
	asked, err := resolveEntry(o.Model, false, sim.Config{})
	if err != nil {
		return nil, suite.entryMistake(o.Model, "%w", err)
	}
	j := &job{suite: suite.withDefaults(), entries: []*entry{asked}}
	return j, errors.Join(append(j.suite.checkCounts(), j.checkCaps(o.caps()))...)
}

func (o AskOptions) caps() scheduler.Budget {
	return scheduler.Budget{MaxCalls: o.MaxCalls, MaxCost: o.MaxCost}
}

func (a *asker) openJournal() (*flock.Flock, error) {
	folder, name := filepath.Dir(a.options.Journal), filepath.Base(a.options.Journal)
	if err := atomicfile.MakeFolder(folder); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, "."+name+lockFile), flock.SetPermissions(atomicfile.FileMode))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errors.New("another command is writing to this file")
	}
	if err == nil {
		a.saved, err = journal.Open(a.options.Journal)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func (a *asker) plan(ctx context.Context, calls iter.Seq2[*model.Call, error]) error {
	counted := callSet{}
	for call, err := range calls {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		id := a.entry.callID(call)
		if !counted.add(id) {
			continue
		}
		a.ids = append(a.ids, id)
		if answered, _ := a.saved.Has(id); answered {
			a.spending.Reused++
		} else {
			a.spending.expect(1, a.entry.likelyUsage(call))
		}
	}
	a.spending.price(a.entry)
	return nil
}

// buy returns why calls went unanswered, if any did.
func (a *asker) buy(ctx context.Context, calls iter.Seq2[*model.Call, error]) (setbacks []error, err error) {
	budget, err := spentFrom(a.saved, a.options.caps(), a.entry)
	if err != nil || a.spending.Calls == 0 {
		return nil, err
	}
	s := a.newScheduler(ctx, a.connections, scheduler.Options{Journal: a.saved, Budget: budget})
	stopReporting := reportProgress(s, a.spending.Calls, a.options.Progress)
	for call, callErr := range calls {
		if err = callErr; err != nil || !s.Submit(a.endpoints[0], slices.Values([]scheduler.Trial{a.once(call)})) {
			break
		}
	}
	setbacks, failure := s.Close()
	stopReporting()
	if counts := s.Counts(); len(setbacks) == 0 && counts.Failed > 0 {
		setbacks = []error{fmt.Errorf("the last failure: %s", counts.LastFault)}
	}
	return append(setbacks, ctx.Err()), errors.Join(err, failure)
}

// once is a trial of one call.
func (a *asker) once(call *model.Call) scheduler.Trial {
	waiting := []scheduler.Request{{ID: a.entry.callID(call), Call: call, Target: a.targets[a.entry]}}
	return func() (requests []scheduler.Request, _ error) {
		requests, waiting = waiting, nil
		return requests, nil
	}
}

func (a *asker) collect() (*Answers, error) {
	answers := &Answers{
		Usage: *a.entry.unused(), Warnings: append(a.capWarnings(a.options.MaxCost), a.saved.Damage...),
		entry: a.entry, replies: map[journal.ID]*model.Reply{},
	}
	for _, id := range a.ids {
		record, err := a.saved.Get(id)
		if err != nil {
			return nil, err
		}
		if record != nil && record.Fault == "" {
			answers.replies[id] = &record.Reply
			answers.Usage.add(&record.Reply, a.entry.Price)
		}
	}
	answers.Bought = len(answers.replies) - a.spending.Reused
	return answers, nil
}
