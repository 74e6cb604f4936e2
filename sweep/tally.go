package sweep

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// failedCall is the status of a verdict whose call met a fault that retries did not cure.
const failedCall model.Stop = "error"

// tally is the last pass over the traces. It replays every trial from the journal alone.
type tally struct {
	*job
	saved   *journal.Journal
	writer  *scoring.Writer
	kept    *evidence.Writer
	usage   map[*entry]*ModelUsage
	counted callSet
	raters  *overruling
	// unfinished counts the trials that lack a reply which a rerun may supply.
	unfinished int
	firstFault string

	setting    *probe.Setting
	settingRow scoring.Outcome
}

func (s *survey) tally(ctx context.Context, m *manifest, outcomes, transcripts io.Writer) (*tally, error) {
	t := &tally{job: s.job, saved: s.saved, kept: evidence.NewWriter(transcripts), usage: map[*entry]*ModelUsage{}, counted: callSet{}}
	for _, e := range s.callers() {
		t.usage[e] = e.unused()
	}
	t.raters = s.grades.declare(s.tags)
	t.writer = scoring.NewWriter(outcomes, m.tableOptions(slices.Sorted(maps.Keys(s.tags)), slices.Sorted(maps.Keys(s.measures))))
	err := s.walk(ctx, func(found []opportunity.Opportunity) error {
		for trial, err := range s.trials(found, s.entries, ignoreLeftOut) {
			if err == nil {
				err = t.writeRow(trial)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	t.counted = nil
	return t, cmp.Or(s.checkUnchanged(), errors.Join(err, t.writer.Close(), t.kept.Close()))
}

func (t *tally) writeRow(trial *trial) (err error) {
	if trial.Setting != t.setting {
		t.setting = trial.Setting
		if t.settingRow, err = t.job.settingRow(trial); err != nil {
			return err
		}
	}
	row, finished, probeCalls := t.settingRow, true, 0
	own := trial.entry.unused()
	var heard evidence.Replies
	var records []*journal.Record
	outcome, err := trial.advance(func(r request) (*model.Reply, error) {
		record, err := t.saved.Get(r.id)
		if r.call.Optional && (record == nil || record.Fault != "") {
			return nil, err
		} else if record == nil {
			finished = false
			return nil, err
		}
		// The row lists the probe's calls first, whichever was made first.
		place := len(row.Calls)
		if r.call.Purpose == model.Probe || r.call.Purpose == model.GradeProbe {
			place, probeCalls = probeCalls, probeCalls+1
		}
		if row.Calls = slices.Insert(row.Calls, place, r.id.String()); record.Fault != "" {
			finished, t.firstFault = false, cmp.Or(t.firstFault, r.entry.Name+": "+record.Fault)
			return &model.Reply{Stop: failedCall, Detail: record.Fault}, nil
		}
		if t.counted.add(r.sharedID()) {
			t.usage[r.entry].add(&record.Reply, r.entry.Price.paid(record.Batch))
		}
		if r.entry == trial.entry && r.call.Purpose != model.Calibrate {
			own.add(&record.Reply, r.entry.Price.paid(record.Batch))
			row.ServedModel = cmp.Or(record.Reply.Served, row.ServedModel)
		}
		records = append(records, record)
		heard.Hear(r.call, &record.Reply)
		return &record.Reply, nil
	})
	if err != nil {
		return err
	}
	if !finished {
		t.unfinished++
	} else if own.Calls > 0 && own.Unmetered == 0 {
		row.InputTokens, row.OutputTokens, row.CachedTokens = new(int64(own.InputTokens)), new(int64(own.OutputTokens)), new(int64(own.CachedTokens))
		row.Cost = own.Cost
	}
	t.raters.apply(&row, trial.Scene.Rule, records, &outcome)
	fillVerdicts(&row, trial, outcome)
	return errors.Join(t.writer.Write(&row), t.kept.Write(&trial.Trial, &heard, outcome))
}

func (t *tally) warnings() (warnings []string) {
	for _, e := range t.callers() {
		warnings = append(warnings, t.usage[e].warnings()...)
	}
	return append(warnings, t.raters.warnings()...)
}
