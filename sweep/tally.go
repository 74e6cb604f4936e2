package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// failedCall is the status of a verdict whose call met a fault that retries did not cure.
const failedCall model.Stop = "error"

// ModelUsage totals the answered calls behind a run's outcomes, for one model or the judge.
type ModelUsage struct {
	Name      string `json:"name"`
	Judge     bool   `json:"judge,omitempty"`
	Simulated bool   `json:"simulated,omitempty"`
	// Served counts the calls by the model that the provider says answered them.
	Served map[string]int `json:"served"`
	Calls  int            `json:"calls"`
	// Unmetered counts the calls whose tokens the provider did not report.
	Unmetered    int `json:"unmetered_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CachedTokens is the part of InputTokens that came from the provider's prompt cache.
	CachedTokens int `json:"cached_tokens"`
	// Cost is nil if the price, or the size of a billed call, is not known.
	Cost *float64 `json:"cost"`
}

func (e *entry) unused() *ModelUsage {
	return &ModelUsage{Name: e.Name, Judge: e.isJudge, Simulated: e.simulated(), Served: map[string]int{}, Cost: e.Price.of(model.Usage{})}
}

func (total *ModelUsage) add(reply *model.Reply, price *Price) {
	if total.Calls++; reply.Served != "" {
		total.Served[reply.Served]++
	}
	u := reply.Usage
	if u == nil {
		total.Unmetered++
		// A refused prompt is not billed. Any other call of unknown size leaves the cost unknown.
		if reply.Stop != model.Overflow && reply.Stop != model.Filtered {
			total.Cost = nil
		}
		return
	}
	total.InputTokens, total.OutputTokens, total.CachedTokens = total.InputTokens+u.Input, total.OutputTokens+u.Output, total.CachedTokens+u.CacheRead
	if cost := price.of(*u); cost != nil && total.Cost != nil {
		*total.Cost += *cost
	}
}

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

func (s *survey) tally(ctx context.Context, outcomes, transcripts io.Writer) (*tally, error) {
	t := &tally{job: s.job, saved: s.saved, kept: evidence.NewWriter(transcripts), usage: map[*entry]*ModelUsage{}, counted: callSet{}}
	for _, e := range s.callers() {
		t.usage[e] = e.unused()
	}
	t.raters = s.grades.declare(s.tags)
	t.writer = scoring.NewWriter(outcomes, slices.Sorted(maps.Keys(s.tags)), slices.Sorted(maps.Keys(s.measures)))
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
	row, finished := t.settingRow, true
	own := trial.entry.unused()
	var heard evidence.Replies
	var records []*journal.Record
	outcome, err := trial.advance(func(r request) (*model.Reply, error) {
		record, err := t.saved.Get(r.id)
		if record == nil {
			finished = false
			return nil, err
		}
		if row.Calls = append(row.Calls, r.id.String()); record.Fault != "" {
			finished, t.firstFault = false, cmp.Or(t.firstFault, r.entry.Name+": "+record.Fault)
			return &model.Reply{Stop: failedCall, Detail: record.Fault}, nil
		}
		if t.counted.add(r.id) {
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
		if served := t.usage[e].Served; len(served) > 1 {
			warnings = append(warnings, fmt.Sprintf("%s was served as more than one model (%s); `score --by served_model` tells them apart",
				e.Name, strings.Join(slices.Sorted(maps.Keys(served)), ", ")))
		}
	}
	return append(warnings, t.raters.warnings()...)
}
