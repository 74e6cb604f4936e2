package sweep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// merger is a merge under way. All rows of a task come from one part, so that its arms stay paired.
type merger struct {
	parts parts
	owner map[string]*part
	// used are the parts that own a task, and unfinished counts their trials that lack a reply.
	used       parts
	unfinished map[*part]int
	// differing gives, for each part, the ids under which its replies are saved where another's came first.
	differing map[*part]taskVariants
	variants  variants
	counted   callSet
	// submitted counts the calls in the open batch jobs that the merge has taken on.
	submitted int
}

// chooseRows gives each task to the part that has come furthest with it.
func chooseRows(ctx context.Context, all parts) (*merger, error) {
	j := &merger{
		parts: all, owner: map[string]*part{}, unfinished: map[*part]int{},
		differing: map[*part]taskVariants{}, variants: variants{}, counted: callSet{},
	}
	fewest := map[string]int{}
	for _, p := range all {
		lacking, err := p.survey(ctx)
		if err != nil {
			return nil, err
		}
		for task, n := range lacking {
			if j.owner[task] == nil || n < fewest[task] {
				j.owner[task], fewest[task] = p, n
			}
		}
	}
	for task, p := range j.owner {
		j.unfinished[p] += fewest[task]
	}
	j.used = slices.DeleteFunc(slices.Clone(all), func(p *part) bool { _, owns := j.unfinished[p]; return !owns })
	return j, nil
}

// survey counts the unfinished trials of each task, and makes sure that the journal has all that the rows rest on.
func (p *part) survey(ctx context.Context) (lacking map[string]int, err error) {
	saved, err := journal.OpenToRead(p.file(journalFile))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, saved.Close()) }()
	if p.jobs, err = readLedger(p.path, saved); err != nil {
		return nil, err
	}
	lacking = map[string]int{}
	err = p.eachRow(ctx, func(row *scoring.Outcome, calls []journal.ID) error {
		finished := p.Complete || row.ProbeStatus != scoring.StatusNotRun && row.ActionStatus != scoring.StatusNotRun && !p.lacksCalibration(row, calls, saved)
		for _, id := range calls {
			answered, failed := saved.Has(id)
			if finished = finished && answered; !answered && (p.Complete || !failed) {
				return mistake.At(p.file(journalFile), 0, "this journal lacks the reply to call %s, on which an outcome rests; copy the whole folder again, or rerun it", id)
			}
		}
		for name := range row.Tags {
			// The tally adds some tags that the manifest does not list.
			if !slices.Contains(p.Tags, name) {
				p.Tags = append(p.Tags, name)
			}
		}
		if lacking[row.Task] += 0; !finished {
			lacking[row.Task]++
		}
		return nil
	})
	return lacking, cmp.Or(err, p.checkJournal(p.path, saved))
}

// lacksCalibration finds the one kind of missing call that leaves no mark on a row's statuses.
func (p *part) lacksCalibration(row *scoring.Outcome, calls []journal.ID, saved *journal.Journal) bool {
	return p.Suite.Calibration && len(row.Calls) > 0 && !slices.ContainsFunc(calls, func(id journal.ID) bool {
		record, err := saved.Get(id)
		return err == nil && record != nil && record.Purpose == model.Calibrate
	})
}

func (p *part) eachRow(ctx context.Context, visit func(*scoring.Outcome, []journal.ID) error) (err error) {
	if !p.tallied {
		return nil
	}
	table, err := scoring.Load(p.file(outcomesFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	for row, err := range table.Outcomes() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		calls := make([]journal.ID, len(row.Calls))
		for i, text := range row.Calls {
			if err := calls[i].UnmarshalText([]byte(text)); err != nil {
				return mistake.At(p.file(outcomesFile), 0, "%w", err)
			}
		}
		if err := visit(row, calls); err != nil {
			return err
		}
	}
	return nil
}

// joinJournals keeps every reply that was paid for, also those of rows that are not used.
func (j *merger) joinJournals(ctx context.Context, merged *journal.Journal) error {
	for _, p := range j.parts {
		saved, err := journal.OpenToRead(p.file(journalFile))
		if err != nil {
			return err
		}
		j.differing[p] = taskVariants{}
		for line, lineErr := range saved.Lines() {
			if err = cmp.Or(lineErr, ctx.Err()); err == nil {
				err = j.copyLine(p, line, merged)
			}
			if err != nil {
				break
			}
		}
		if err = errors.Join(err, saved.Close()); err != nil {
			return err
		}
	}
	return nil
}

// joinBatches keeps a run on the merged folder from buying what the shards have submitted.
func (j *merger) joinBatches(f *folder) error {
	if err := f.journal.Sync(); err != nil {
		return err
	}
	ledger, err := readLedger(f.path, f.journal)
	for _, p := range j.parts {
		if err == nil {
			err = ledger.Adopt(p.jobs)
		}
		if err == nil {
			ledger, err = readLedger(f.path, f.journal)
		}
	}
	if err != nil {
		return err
	}
	j.submitted, _ = ledger.Owed()
	return ledger.Tidy()
}

func (j *merger) copyLine(p *part, line []byte, merged *journal.Journal) error {
	record, err := journal.Decode(bytes.TrimRight(line, "\r\n"))
	if err != nil {
		return err
	}
	first, err := merged.Get(record.ID)
	switch {
	case err != nil || first != nil && record.Fault != "":
		return err
	case first == nil || first.Fault != "":
		return merged.AppendLine(line)
	}
	usual, err := variantID(record.ID, first)
	own, ownErr := variantID(record.ID, record)
	if err = errors.Join(err, ownErr); err != nil || own == usual {
		return err
	}
	j.differing[p][record.ID] = own
	if answered, _ := merged.Has(own); answered {
		return nil
	}
	return merged.AppendLine(journal.AsVariant(line, own))
}

// joinRows writes the outcomes, and notes in m what they add up to.
func (j *merger) joinRows(ctx context.Context, w io.Writer, merged *journal.Journal, m *manifest) error {
	writer := scoring.NewWriter(w, m.tableOptions(m.Tags, m.Measures))
	m.Trials = 0
	for _, p := range j.used {
		for task, own := range p.variants {
			if j.owner[task] == p {
				j.variants[task] = maps.Clone(own)
			}
		}
		err := p.eachRow(ctx, func(row *scoring.Outcome, calls []journal.ID) error {
			if j.owner[row.Task] != p {
				return nil
			}
			for i, id := range calls {
				if own := j.differing[p].of(id); own != id {
					j.variants.add(row.Task, id, own)
					id, row.Calls[i] = own, own.String()
				}
				if err := j.countUsage(id, merged, m); err != nil {
					return err
				}
			}
			m.Trials++
			return writer.Write(row)
		})
		if err != nil {
			return err
		}
	}
	return writer.Close()
}

func (j *merger) countUsage(id journal.ID, merged *journal.Journal, m *manifest) error {
	if !j.counted.add(id) {
		return nil
	}
	record, err := merged.Get(id)
	if record == nil || record.Fault != "" {
		return err
	}
	for i := range m.Models {
		if usage := &m.Models[i].ModelUsage; usage.Name == record.Entry && usage.Judge == byJudge(record.Purpose) {
			usage.add(&record.Reply, m.entryOf(*usage).Price.paid(record.Batch))
		}
	}
	return nil
}
