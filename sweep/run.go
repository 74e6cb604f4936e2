package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fill"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/plan"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/tally"
)

// Options say where, how and how far to run a suite. They change no verdict.
type Options struct {
	// Out is the run folder. If it holds an earlier run of the suite, only the missing calls are made.
	Out string
	// MaxCalls and MaxCost cap all that the folder has bought, counting calls in flight. Zero is no cap.
	MaxCalls int
	MaxCost  float64
	// Shard, if set, keeps only a share of the tasks. Merge joins the shards' folders.
	Shard *Shard
	// Batch buys replies through the providers' batch jobs, and waits for them.
	Batch bool
	// NoWait has a Batch run return ErrIncomplete in place of waiting. A later Run collects the jobs.
	NoWait bool
	// Fleet, if set, is the URL of a PostgreSQL database, whose workers make the calls. See Work.
	Fleet string
	// Notice, if set, hears of events that a user should see, such as a job being submitted.
	Notice func(string)
	// Planned, if set, receives the plan before the first call.
	Planned func(*Plan)
	// Progress, if set, is called a few times a second while calls are made, and once when they end.
	Progress func(Progress)

	// only is set by a search, each step of which takes some of the tasks.
	only func(task string) bool
}

// Shard is share number Index, from 1, of Count.
type Shard folder.Shard

// Progress counts the calls of one run, without those that it reuses.
type Progress store.Progress

// ModelUsage totals the answered calls behind a run's outcomes, for one model or the judge.
type ModelUsage store.Usage

func (o Options) shard() *folder.Shard { return (*folder.Shard)(o.Shard) }

// isPart reports whether the run may well have no trials.
func (o Options) isPart() bool { return o.Shard != nil || o.only != nil }

func (o Options) caps() scheduler.Budget {
	return scheduler.Budget{MaxCalls: o.MaxCalls, MaxCost: o.MaxCost}
}

// Version returns the version of ruleprobe that is built into this program.
func Version() string { return folder.Version() }

// Result describes a run folder as Run or Merge left it.
type Result struct {
	Summary *scoring.Summary
	// Bought counts this run's answered calls, and Reused those that the journal already held.
	Bought int
	Reused int
	// Models has a row for each model, and then one for the judge.
	Models []ModelUsage
	// Outcomes and Report are the paths of outcomes.parquet and report.html.
	Outcomes string
	Report   string
}

// Run makes the calls that the run folder lacks, and writes its outcomes, summary and report.
//
// When ctx ends, no new call starts; those in flight are awaited and saved, and the results so far are written.
func Run(ctx context.Context, suite *Suite, o Options) (result *Result, err error) {
	p, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	r, err := p.begin(ctx, o)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	return r.run(ctx)
}

// running is a prepared suite with its folder claimed and its models, or its fleet, at hand.
type running struct {
	*prepared
	Options
	folder *folder.Folder
	// One of these two is nil. A fleet's coordinator calls no model, and so needs no key.
	connected *store.Connections
	fleet     *fleet.Database
	warnings  []string
}

// begin writes nothing.
func (p *prepared) begin(ctx context.Context, o Options) (_ *running, err error) {
	var turn sync.Mutex
	o.Notice, o.Planned, o.Progress = inTurn(&turn, o.Notice), inTurn(&turn, o.Planned), inTurn(&turn, o.Progress)
	r := &running{prepared: p, Options: o}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.close())
		}
	}()
	var optionsErr error
	r.warnings, optionsErr = p.follow(o)
	if o.Fleet == "" {
		r.connected, err = p.design.Callers().Connect(p.suite.limits())
	} else {
		err = p.checkPortable()
	}
	if err := errors.Join(err, optionsErr, p.checkOptions(o)); err != nil {
		return nil, err
	}
	r.warnings = append(p.design.Callers().CapWarnings(o.MaxCost), r.warnings...)
	if r.folder, err = folder.Claim(o.Out); err != nil {
		r.folder = nil
		return nil, err
	}
	if o.Fleet != "" {
		if r.fleet, err = fleet.Connect(ctx, o.Fleet, o.Notice); err != nil {
			return nil, err
		}
	}
	return r, errors.Join(r.folder.Earlier.CheckShard(o.shard(), o.Out), r.folder.CheckCallsElsewhere(r.fleet))
}

func (r *running) close() error {
	if r.connected != nil {
		r.connected.Close()
	}
	if r.fleet != nil {
		r.fleet.Close()
	}
	if r.folder == nil {
		return nil
	}
	return r.folder.Close()
}

func (p *prepared) checkOptions(o Options) error {
	if o.Out == "" {
		return mistake.New("a run needs a folder to write to")
	}
	if o.Batch && o.Fleet != "" {
		return mistake.New("a run takes batch jobs or a fleet, not both; to spread batch jobs over machines, use shards")
	}
	if o.NoWait && !o.Batch {
		return mistake.New("only a batch run can be left to go on by itself")
	}
	return errors.Join(p.design.Callers().CheckCaps(o.caps()), p.suite.checkOutside(o.Out), p.checkOutsideTasks(o.Out))
}

// run makes the three passes: the survey, the fill and the tally.
func (r *running) run(ctx context.Context) (*Result, error) {
	f := r.folder
	planned, m, basis, err := r.describe(ctx)
	if err == nil {
		err = r.checkSandbox(ctx, planned.Calls)
	}
	if err != nil {
		return nil, err
	}
	if planned.Calls == 0 && f.Stands(basis) {
		r.Planned((*Plan)(planned))
		if err := r.inputs.CheckUnchanged(); err != nil {
			// The results go, as in any run whose inputs change.
			return nil, errors.Join(err, f.Begin(m))
		}
		summary, err := f.Summary()
		return resultOf(f, f.Earlier, summary, planned.Reused), err
	}
	if err := f.Begin(m); err != nil {
		return nil, err
	}
	before := f.Journal.Answered()
	stops, err := r.fill(ctx, planned)
	if err != nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err())) {
		return nil, err
	}
	if err := cmp.Or(r.recount(m), f.EndCalls(m)); err != nil {
		return nil, err
	}
	m.Capped = ctx.Err() == nil && len(stops) > 0 && !slices.ContainsFunc(stops, func(stop error) bool { return !errors.Is(stop, scheduler.ErrCapped) })
	// An interrupted run still writes its results.
	unfinished, err := tally.Write(context.Background(), r.inputs, r.design, f.Journal, f.Path, m)
	if err != nil {
		return nil, err
	}
	summary, err := f.Finish(m, basis)
	if err != nil {
		return nil, err
	}
	result := resultOf(f, m, summary, planned.Reused)
	if result.Bought = f.Journal.Answered() - before; r.startsPrograms() {
		// The plan could not know that a program would answer as before.
		used := 0
		for _, usage := range result.Models {
			used += usage.Calls
		}
		result.Reused = max(result.Reused, used-result.Bought)
	}
	if unfinished.Trials == 0 {
		return result, nil
	}
	cause := cmp.Or(errors.Join(append(stops, ctx.Err())...), fmt.Errorf("the first failure: %s", unfinished.FirstFault))
	return result, incomplete(plural.Count(unfinished.Trials, "trial"), cause)
}

// describe surveys the suite, and makes its manifest if the folder may hold it. It writes nothing.
// basis is what the results are made from, or nil if that cannot be told.
func (r *running) describe(ctx context.Context) (planned *plan.Plan, m *folder.Manifest, basis []byte, err error) {
	f, tracesRead := r.folder, sha256.New()
	found, err := r.survey(ctx, plan.Options{Saved: f.Journal, Earlier: f.Earlier, IsShard: r.isPart(), TracesRead: tracesRead})
	if err == nil && !r.isPart() {
		err = found.CheckMeasures()
	}
	if err == nil && r.only == nil && found.Reused == 0 && f.Journal.Answered() > 0 {
		err = plan.CheckRelated(ctx, r.inputs, r.design, f.Journal, f.Path)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	record, recordErr := r.suite.onRecord()
	m = folder.NewManifest(f.Earlier, record, r.design.Callers())
	m.Programs = r.design.Programs
	m.Inputs, err = r.inputs.Digests()
	m.InputsDigest, m.Wording, m.Shard = r.inputs.InOrder(m.Inputs), probe.Wording(), r.shard()
	if found.Describe(m); r.only == nil && !r.startsPrograms() && !slices.ContainsFunc(r.suite.CustomConditions, func(c interference.Custom) bool { return c.Rewrite != nil }) {
		basis = folder.BasisOf(*m, tracesRead.Sum(nil), f.Path)
	}
	found.Warnings = slices.Concat(found.Warnings, f.Journal.Damage, r.warnings)
	return found.Plan, m, basis, errors.Join(recordErr, err)
}

// fill returns why it stopped short, if it did.
func (r *running) fill(ctx context.Context, planned *plan.Plan) (stops []error, err error) {
	if err := planned.NoteSubmitted(r.folder.Path, r.folder.Journal); err != nil {
		return nil, err
	}
	r.Planned((*Plan)(planned))
	room := r.MaxCalls - r.folder.Journal.Answered()
	order := fill.Order{
		Inputs: r.inputs, Design: r.design, Folder: r.folder, Caps: r.caps(), Calls: planned.Calls, Batch: r.Batch, NoWait: r.NoWait, Notice: r.Notice,
		Progress: func(p store.Progress) {
			if r.MaxCalls > 0 {
				p.Calls = max(min(p.Calls, room), p.Answered)
			}
			r.Progress(Progress(p))
		},
	}
	if r.fleet == nil {
		return fill.Here(ctx, order, r.connected)
	}
	spec, err := r.sweepSpec(planned)
	if err != nil {
		return nil, err
	}
	return fill.FromFleet(ctx, order, r.fleet, spec, r.suite.Timeout)
}

func resultOf(f *folder.Folder, m *folder.Manifest, summary *scoring.Summary, reused int) *Result {
	if summary == nil {
		return nil
	}
	result := &Result{Summary: summary, Reused: reused, Outcomes: f.File(folder.OutcomesFile), Report: f.File(folder.ReportFile)}
	for _, record := range m.Models {
		result.Models = append(result.Models, ModelUsage(record.Usage))
	}
	return result
}

// inTurn spares a caller's function, which may be nil, from being called by two goroutines at once.
func inTurn[T any](turn *sync.Mutex, hear func(T)) func(T) {
	return func(event T) {
		if hear != nil {
			turn.Lock()
			defer turn.Unlock()
			hear(event)
		}
	}
}
