// Package batch buys replies through providers' batch jobs.
//
// Its caller works in passes over the trials. In each, it offers every unanswered call to Collect, and
// those that no job holds to Add, and then calls EndPass. Between passes, it calls Poll or Wait.
package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// These are multiples of Options.Backoff.
const (
	firstPoll   = 4
	longestPoll = 240
	// listingLag is how long a provider may take to list a job that it has only just received.
	listingLag = 20
)

// Target is a model entry.
type Target struct {
	Name string
	// Identity tells whether a job of an earlier run was this entry's.
	Identity string
	Client   *provider.Client
	// MaxLines and MaxBytes bound one job.
	MaxLines, MaxBytes int
	// Ceiling is the most that a call is expected to use, and Cost gives a usage's batch price.
	Ceiling func(*model.Call) model.Usage
	Cost    func(model.Usage) float64

	draft []line
	bytes int
	// room is how many lines the provider's queue takes at once, or 0 if it has never been full.
	room    int
	stopped bool
	// cancelled is a job that someone has cancelled, after which no other is submitted.
	cancelled *job
}

// Options hold for every target.
type Options struct {
	Journal *journal.Journal
	// Tries is how often a line, or a request about a job, may meet a passing fault.
	Tries int
	// Backoff is the wait before a second try. Every other wait is a multiple of it.
	Backoff time.Duration
	// Timeout is the deadline of one request.
	Timeout time.Duration
	Notice  func(string)
}

// Buyer submits and collects jobs. It is not safe for concurrent use.
type Buyer struct {
	*Ledger
	// Budget counts what is in the journal, in a job or about to be. The caller sets it before the first Add.
	Budget scheduler.Budget
	Counts scheduler.Counts

	options Options
	targets []*Target
	drafted map[journal.ID]bool
	faults  map[journal.ID]int
	stops   []error
	capped  bool
	// cappedAt is the cost that was counted when a call last met the cap.
	cappedAt float64
}

// New takes over a ledger. It contacts nothing.
func New(ledger *Ledger, targets []*Target, options Options) *Buyer {
	b := &Buyer{Ledger: ledger, options: options, targets: targets, drafted: map[journal.ID]bool{}, faults: map[journal.ID]int{}}
	for _, j := range ledger.jobs {
		if i := slices.IndexFunc(targets, func(t *Target) bool { return t.Identity == j.Identity }); i >= 0 {
			if j.target, targets[i].room = targets[i], j.Room; j.Cancelled {
				j.target.cancelled = j
			}
		} else if len(j.Lines) > 0 {
			b.noticef("%s is left as it is, since the suite no longer has that model with those settings", j)
		}
	}
	return b
}

func (j *job) String() string {
	if j.Receipt == "" {
		return fmt.Sprintf("the batch job for %s in %s", j.Model, j.path)
	}
	return fmt.Sprintf("batch job %s for %s", j.Receipt, j.Model)
}

func (j *job) running() bool {
	return j.target != nil && j.stuck == nil && !j.status.Ended && len(j.Lines) > 0
}

func (b *Buyer) noticef(format string, args ...any) { b.options.Notice(fmt.Sprintf(format, args...)) }

// Running counts the jobs that have not ended, their lines, and those of them that the provider has done.
func (b *Buyer) Running() (jobs, lines, done int) {
	for _, j := range b.jobs {
		if j.running() {
			jobs, lines, done = jobs+1, lines+len(j.Lines), done+j.status.Done
		}
	}
	return jobs, lines, done
}

// Stops says why some calls will not be bought in this run.
func (b *Buyer) Stops() []error {
	stops := slices.Clone(b.stops)
	for _, j := range b.jobs {
		if j.stuck != nil {
			stops = append(stops, j.stuck)
		}
	}
	if b.capped {
		stops = append(stops, scheduler.ErrCapped)
	}
	return stops
}

func (b *Buyer) stop(t *Target, cause error) {
	if !t.stopped {
		t.stopped, b.stops = true, append(b.stops, fmt.Errorf("model %s was stopped: %w", t.Name, cause))
	}
}

func mayPass(err error) bool {
	kind := scheduler.FaultOf(err).Kind
	return !errors.Is(err, provider.ErrUnsettled) && (kind == model.Passing || kind == model.Throttled)
}

// ask makes a request that can be repeated without harm, until it succeeds or its tries are used up.
func (b *Buyer) ask(ctx context.Context, request func(context.Context) error) error {
	for try := 1; ; try++ {
		timed, cancel := context.WithTimeout(ctx, b.options.Timeout)
		err := request(timed)
		cancel()
		if err == nil || !mayPass(err) || try >= b.options.Tries || !b.backOff(ctx, try, err) {
			return err
		}
	}
}

// backOff returns false if there is to be no further try.
func (b *Buyer) backOff(ctx context.Context, tries int, err error) bool {
	longest, asked := longestPoll*b.options.Backoff, scheduler.FaultOf(err).RetryAfter
	return asked <= max(longest, time.Minute) && scheduler.Sleep(ctx, asked+min(b.options.Backoff<<min(tries-1, 10), longest))
}
