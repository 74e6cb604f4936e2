// Package tally is the last pass over the traces. It replays every trial from the journal alone, and writes its row and transcript.
package tally

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/grades"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// Unfinished counts the trials that lack a reply which a rerun may supply.
type Unfinished struct {
	Trials     int
	FirstFault string
}

// Write saves the outcomes and their evidence in a folder, and notes in m what they add up to.
func Write(ctx context.Context, in *inputs.Inputs, design *trials.Design, saved *journal.Journal, into string, m *folder.Manifest) (Unfinished, error) {
	t := &tally{capped: m.Capped, saved: saved, usage: map[*store.Model]*store.Usage{}, counted: journal.IDSet{}}
	for _, e := range design.Callers() {
		t.usage[e] = e.Unused()
	}
	var tags []string
	t.raters, tags = in.Grades.Declare(m.Tags)
	err := atomicfile.Write(filepath.Join(into, folder.OutcomesFile), func(outcomes io.Writer) error {
		return atomicfile.Write(filepath.Join(into, folder.EvidenceFile), func(transcripts io.Writer) error {
			t.writer, t.kept = scoring.NewWriter(outcomes, m.TableOptions(tags, m.Measures)), evidence.NewWriter(transcripts)
			err := design.Each(ctx, in, t.writeRow)
			if err == nil {
				err = t.writeEpisodes(ctx, in, design, into)
			}
			return cmp.Or(in.CheckUnchanged(), errors.Join(err, t.writer.Close(), t.kept.Close()))
		})
	})
	if err != nil {
		return Unfinished{}, err
	}
	m.Warnings = slices.Clip(m.Warnings)
	for i, e := range design.Callers() {
		m.Models[i].Usage, m.Warnings = *t.usage[e], append(m.Warnings, t.usage[e].Warnings()...)
	}
	m.Warnings = slices.Concat(m.Warnings, t.raters.Warnings(), t.recalled.warnings())
	if m.Complete = t.unfinished.Trials == 0; !m.Complete {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%v: %d of %s lack a reply", folder.ErrIncomplete, t.unfinished.Trials, plural.Count(m.Trials, "trial")))
	}
	return t.unfinished, nil
}

type tally struct {
	capped     bool
	saved      *journal.Journal
	writer     *scoring.Writer
	kept       *evidence.Writer
	usage      map[*store.Model]*store.Usage
	counted    journal.IDSet
	raters     *grades.Overruling
	unfinished Unfinished
	recalled   recalled

	setting    *probe.Setting
	settingRow scoring.Outcome
}

func (t *tally) writeRow(trial *trials.Trial) (err error) {
	replayed, err := trial.Replay(t.saved)
	if err != nil {
		return err
	}
	if trial.Setting = replayed.Setting; trial.Setting != t.setting {
		t.setting = trial.Setting
		if t.settingRow, err = settingRow(trial); err != nil {
			return err
		}
	}
	row, finished, probeCalls := t.settingRow, !replayed.Waits, 0
	own := trial.Model.Unused()
	var heard evidence.Replies
	for _, r := range replayed.Requests {
		// The row lists the probe's calls first, whichever was made first.
		place := len(row.Calls)
		if r.Call.Purpose == model.Probe || r.Call.Purpose == model.GradeProbe {
			place, probeCalls = probeCalls, probeCalls+1
		}
		if row.Calls = slices.Insert(row.Calls, place, r.ID.String()); r.Record.Fault != "" {
			finished, t.unfinished.FirstFault = false, cmp.Or(t.unfinished.FirstFault, r.Model.Name+": "+r.Record.Fault)
			continue
		}
		reply, price := &r.Record.Reply, r.Model.Price.Paid(r.Record.Batch)
		if t.counted.Add(r.SharedID()) {
			t.usage[r.Model].Add(reply, price)
		}
		if r.Model == trial.Model && r.Call.Purpose != model.Calibrate && r.Call.Purpose != model.Recall {
			own.Add(reply, price)
			row.ServedModel = cmp.Or(reply.Served, row.ServedModel)
		}
		heard.Hear(r.Call, reply)
	}
	if !finished {
		t.unfinished.Trials++
	} else if own.Calls > 0 && own.Unmetered == 0 {
		row.InputTokens, row.OutputTokens, row.CachedTokens = new(int64(own.InputTokens)), new(int64(own.OutputTokens)), new(int64(own.CachedTokens))
		row.Cost = own.Cost
	}
	t.raters.Apply(&row, trial.Scene.Rule, replayed.Records(), &replayed.Outcome)
	if t.capped && replayed.Waits {
		blameCap(&replayed.Correct, &replayed.Violated)
	}
	fillVerdicts(&row, trial, replayed.Outcome)
	t.recalled.note(&row)
	return errors.Join(t.writer.Write(&row), t.kept.Write(&trial.Trial, &heard, replayed.Outcome))
}
