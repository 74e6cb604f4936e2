package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// AskOptions say which model to ask, and where its replies are kept.
type AskOptions struct {
	Model ModelEntry
	// AsJudge makes the replies those that a run would reuse for its judge.
	AsJudge bool
	// Journal is the file that keeps the replies. A call that it has answered is not made again.
	Journal string
	// MaxCalls and MaxCost cap all that the journal holds, counting calls in flight. Zero is no cap.
	MaxCalls int
	MaxCost  float64
	// These are as in a [Suite], with the same defaults.
	Concurrency, Tries int
	Timeout            time.Duration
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

	model   *store.Model
	replies map[journal.ID]*model.Reply
}

// Reply returns nil for a call that was not asked, or has no reply.
func (a *Answers) Reply(call *model.Call) *model.Reply {
	if len(a.replies) == 0 {
		return nil
	}
	return a.replies[a.model.CallID(call)]
}

// Ask makes calls of your own, such as those that draft rules, with the journal, retries and caps of a run.
// It goes through calls twice, to plan and to
// buy, and sends equal calls once. If some are left without a reply, the Answers come with [ErrIncomplete].
func Ask(ctx context.Context, calls iter.Seq2[*model.Call, error], o AskOptions) (answers *Answers, err error) {
	a, err := prepareToAsk(o)
	if err != nil {
		return nil, err
	}
	defer a.connected.Close()
	lock, err := a.openJournal()
	if err != nil {
		return nil, mistake.At(o.Journal, 0, "%w", err)
	}
	defer func() { err = errors.Join(err, a.saved.Close(), lock.Close()) }()
	if err := a.plan(ctx, calls); err != nil {
		return nil, err
	}
	if o.Planned != nil {
		o.Planned(Spending(a.spending))
	}
	setbacks, err := a.buy(ctx, calls)
	if err == nil {
		answers, err = a.collect()
	}
	if err != nil {
		return nil, err
	}
	if lacking := len(a.ids) - len(answers.replies); lacking > 0 {
		err = incomplete(plural.Count(lacking, "call"), errors.Join(setbacks...))
	}
	return answers, err
}

// asker is the work of one Ask.
type asker struct {
	connected *store.Connections
	caps      scheduler.Budget
	model     *store.Model
	options   AskOptions
	saved     *journal.Journal
	ids       []journal.ID
	spending  store.Spending
}

func prepareToAsk(o AskOptions) (*asker, error) {
	if o.Journal == "" {
		return nil, mistake.New("the replies need a file to be kept in")
	}
	spec := o.Model.spec(o.AsJudge)
	if spec.Provider == store.SimProvider {
		return nil, mistake.New("a simulator cannot read a policy or a trace; name a real model")
	}
	asked, err := store.Resolve(spec, sim.Config{})
	if err != nil {
		return nil, spec.Mistake("%w", err)
	}
	a := &asker{model: asked, options: o, caps: scheduler.Budget{MaxCalls: o.MaxCalls, MaxCost: o.MaxCost}}
	defaults := (&Suite{Concurrency: o.Concurrency, Tries: o.Tries, Timeout: o.Timeout}).withDefaults()
	if err := errors.Join(append(defaults.checkCounts(), store.Models{asked}.CheckCaps(a.caps))...); err != nil {
		return nil, err
	}
	a.connected, err = store.Models{asked}.Connect(defaults.limits())
	return a, err
}

func (a *asker) openJournal() (*flock.Flock, error) {
	dir, name := filepath.Dir(a.options.Journal), filepath.Base(a.options.Journal)
	if err := atomicfile.MakeFolder(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, folder.AskLock(name)), flock.SetPermissions(atomicfile.FileMode))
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
	a.spending = a.model.NoSpending()
	counted := journal.IDSet{}
	for call, err := range calls {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		id := a.model.CallID(call)
		if !counted.Add(id) {
			continue
		}
		a.ids = append(a.ids, id)
		if answered, _ := a.saved.Has(id); answered {
			a.spending.Reused++
		} else {
			a.spending.Expect(a.model, 1, a.model.LikelyUsage(call), 0)
		}
	}
	return nil
}

// buy returns why calls went unanswered, if any did.
func (a *asker) buy(ctx context.Context, calls iter.Seq2[*model.Call, error]) (setbacks []error, err error) {
	budget, err := store.Models{a.model}.Spent(a.saved, a.caps)
	if err != nil || a.spending.Calls == 0 {
		return nil, err
	}
	s := a.connected.Start(ctx, scheduler.Options{Journal: a.saved, Budget: budget})
	stopReporting := store.ReportProgress(s, a.spending.Calls, func(p store.Progress) {
		if a.options.Progress != nil {
			a.options.Progress(Progress(p))
		}
	})
	for call, callErr := range calls {
		if err = callErr; err != nil || !s.Submit(a.connected.Endpoints[0], slices.Values([]scheduler.Trial{a.once(call)})) {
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
	waiting := []scheduler.Request{{ID: a.model.CallID(call), Call: call, Target: a.connected.Targets[a.model]}}
	return func() (requests []scheduler.Request, _ error) {
		requests, waiting = waiting, nil
		return requests, nil
	}
}

func (a *asker) collect() (*Answers, error) {
	usage := a.model.Unused()
	answers := &Answers{
		Warnings: append(store.Models{a.model}.CapWarnings(a.options.MaxCost), a.saved.Damage...),
		model:    a.model, replies: map[journal.ID]*model.Reply{},
	}
	for _, id := range a.ids {
		record, err := a.saved.Get(id)
		if err != nil {
			return nil, err
		}
		if record != nil && record.Fault == "" {
			answers.replies[id] = &record.Reply
			usage.Add(&record.Reply, a.model.Price)
		}
	}
	answers.Usage, answers.Bought = ModelUsage(*usage), len(answers.replies)-a.spending.Reused
	return answers, nil
}
