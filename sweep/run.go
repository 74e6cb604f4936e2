package sweep

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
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
}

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
	var turn sync.Mutex
	o.Notice, o.Planned, o.Progress = inTurn(&turn, o.Notice), inTurn(&turn, o.Planned), inTurn(&turn, o.Progress)
	j, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	connected, err := j.ready(o)
	if err != nil {
		return nil, err
	}
	defer connected.close()
	f, err := claimFolder(o.Out)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	var db *fleet.Database
	if o.Fleet != "" {
		if db, err = fleet.Connect(ctx, o.Fleet, o.Notice); err != nil {
			return nil, err
		}
		defer db.Close()
	}
	if err := errors.Join(f.earlier.checkShard(j.shard, f.path), f.checkCallsElsewhere(db)); err != nil {
		return nil, err
	}
	s, m, err := j.surveyFor(ctx, f, o)
	if err != nil {
		return nil, err
	}
	if s.resultsStand(f) {
		o.Planned(s.plan)
		if err := s.checkUnchanged(); err != nil {
			// The results go, as in any run whose inputs change.
			return nil, errors.Join(err, f.begin(m))
		}
		return s.result(f, f.earlier, false)
	}
	return s.carryOut(ctx, f, m, connected, db, o)
}

func (s *survey) carryOut(ctx context.Context, f *folder, m *manifest, connected *connections, db *fleet.Database, o Options) (*Result, error) {
	if err := f.begin(m); err != nil {
		return nil, err
	}
	s.saved = f.journal
	before := f.journal.Answered()
	stops, err := s.fill(ctx, f, connected, db, o)
	if err != nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err())) {
		return nil, err
	}
	result, t, err := s.finish(f, m)
	if err != nil {
		return nil, err
	}
	result.Bought = f.journal.Answered() - before
	return result, t.shortfall(append(stops, ctx.Err()))
}

// ready checks the options, and readies the models. A fleet's coordinator calls none, and so needs no key.
func (j *job) ready(o Options) (*connections, error) {
	err := errors.Join(j.follow(o), j.checkOptions(o))
	if o.Fleet != "" {
		return &connections{}, errors.Join(err, j.checkPortable())
	}
	connected, connectErr := j.connect()
	return connected, errors.Join(connectErr, err)
}

func (s *survey) fill(ctx context.Context, f *folder, c *connections, db *fleet.Database, o Options) (stops []error, err error) {
	ledger, err := s.noteSubmitted(f.path)
	if err != nil {
		return nil, err
	}
	o.Planned(s.plan)
	if show, room := o.Progress, o.MaxCalls-s.saved.Answered(); o.MaxCalls > 0 {
		o.Progress = func(p Progress) {
			p.Calls = max(min(p.Calls, room), p.Answered)
			show(p)
		}
	}
	if db != nil {
		return s.buyFromFleet(ctx, f, db, o)
	}
	return s.buy(ctx, ledger, c, o)
}

// follow takes on the options that a plan depends on.
func (j *job) follow(o Options) error {
	j.shard = o.Shard
	if o.Batch {
		return errors.Join(o.Shard.check(), j.useBatches())
	}
	return o.Shard.check()
}

func (j *job) checkOptions(o Options) error {
	if o.Out == "" {
		return mistake.New("a run needs a folder to write to")
	}
	if o.Batch && o.Fleet != "" {
		return mistake.New("a run takes batch jobs or a fleet, not both; to spread batch jobs over machines, use shards")
	}
	if o.NoWait && !o.Batch {
		return mistake.New("only a batch run can be left to go on by itself")
	}
	return errors.Join(j.checkCaps(o.caps()), j.suite.checkOutside(o.Out))
}

// surveyFor also makes the manifest, if the folder may hold the job. It writes nothing.
func (j *job) surveyFor(ctx context.Context, f *folder, o Options) (*survey, *manifest, error) {
	if err := j.checkSize(ctx); err != nil {
		return nil, nil, err
	}
	tracesRead := sha256.New()
	s, err := j.survey(ctx, f.journal, f.earlier, surveyOptions{capped: o.MaxCalls > 0 || o.MaxCost > 0, tracesRead: tracesRead})
	if err == nil {
		err = s.checkMeasures()
	}
	if err == nil && s.plan.Reused == 0 && f.journal.Answered() > 0 {
		err = j.checkRelated(ctx, f.journal, f.path)
	}
	if err != nil {
		return nil, nil, err
	}
	m, err := s.manifest(f.earlier)
	if err != nil {
		return nil, nil, err
	}
	s.basis = basisOf(*m, tracesRead.Sum(nil), f.path)
	s.plan.Warnings = slices.Concat(s.plan.Warnings, f.journal.Damage, j.capWarnings(o.MaxCost), j.batchWarnings(o))
	return s, m, nil
}
