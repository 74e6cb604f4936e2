package merge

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
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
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
	differing map[*part]journal.TaskVariants
	variants  journal.Variants
	counted   journal.IDSet
	// played are the episodes' own calls, which no row lists.
	played []journal.ID
	// submitted counts the calls in the open batch jobs that the merge has taken on.
	submitted int
}

// chooseRows gives each task to the part that has come furthest with it.
func chooseRows(ctx context.Context, all parts) (*merger, error) {
	g := &merger{
		parts: all, owner: map[string]*part{}, unfinished: map[*part]int{},
		differing: map[*part]journal.TaskVariants{}, variants: journal.Variants{}, counted: journal.IDSet{},
	}
	fewest := map[string]int{}
	for _, p := range all {
		lacking, err := p.survey(ctx)
		if err != nil {
			return nil, err
		}
		for task, n := range lacking {
			if g.owner[task] == nil || n < fewest[task] {
				g.owner[task], fewest[task] = p, n
			}
		}
	}
	for task, p := range g.owner {
		g.unfinished[p] += fewest[task]
	}
	g.used = slices.DeleteFunc(slices.Clone(all), func(p *part) bool { _, owns := g.unfinished[p]; return !owns })
	return g, nil
}

// survey counts the unfinished trials of each task, and makes sure that the journal has all that the rows rest on.
func (p *part) survey(ctx context.Context) (lacking map[string]int, err error) {
	saved, err := journal.OpenToRead(p.file(folder.JournalFile))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, saved.Close()) }()
	if p.jobs, err = folder.ReadLedger(p.path, saved); err != nil {
		return nil, err
	}
	lacking = map[string]int{}
	err = p.eachRow(ctx, func(row *scoring.Outcome, calls []journal.ID) error {
		finished := p.Complete || row.ProbeStatus != scoring.StatusNotRun && row.ActionStatus != scoring.StatusNotRun && !p.lacksCalibration(row, calls, saved)
		for _, id := range calls {
			answered, failed := saved.Has(id)
			if finished = finished && answered; !answered && (p.Complete || !failed) {
				return mistake.At(p.file(folder.JournalFile), 0, "this journal lacks the reply to call %s, on which an outcome rests; copy the whole folder again, or rerun it", id)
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
	return lacking, cmp.Or(err, p.CheckJournal(p.path, saved))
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
	table, err := scoring.Load(p.file(folder.OutcomesFile))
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
				return mistake.At(p.file(folder.OutcomesFile), 0, "%w", err)
			}
		}
		if err := visit(row, calls); err != nil {
			return err
		}
	}
	return nil
}

// joinJournals keeps every reply that was paid for, also those of rows that are not used.
func (g *merger) joinJournals(ctx context.Context, merged *journal.Journal) error {
	for _, p := range g.parts {
		saved, err := journal.OpenToRead(p.file(folder.JournalFile))
		if err != nil {
			return err
		}
		g.differing[p] = journal.TaskVariants{}
		for line, lineErr := range saved.Lines() {
			if err = cmp.Or(lineErr, ctx.Err()); err == nil {
				err = g.copyLine(p, line, merged)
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
func (g *merger) joinBatches(f *folder.Folder) error {
	if err := f.Journal.Sync(); err != nil {
		return err
	}
	ledger, err := folder.ReadLedger(f.Path, f.Journal)
	for _, p := range g.parts {
		if err == nil {
			err = ledger.Adopt(p.jobs)
		}
		if err == nil {
			ledger, err = folder.ReadLedger(f.Path, f.Journal)
		}
	}
	if err != nil {
		return err
	}
	g.submitted, _ = ledger.Owed()
	return ledger.Tidy()
}

func (g *merger) copyLine(p *part, line []byte, merged *journal.Journal) error {
	record, err := journal.Decode(bytes.TrimRight(line, "\r\n"))
	if err != nil {
		return err
	}
	if record.Purpose.InEpisode() {
		g.played = append(g.played, record.ID)
	}
	first, err := merged.Get(record.ID)
	switch {
	case err != nil || first != nil && (record.Fault != "" || record.Result != nil):
		return err
	case first == nil || first.Fault != "":
		return merged.AppendLine(line)
	}
	usual, err := journal.VariantID(record.ID, first)
	own, ownErr := journal.VariantID(record.ID, record)
	if err = errors.Join(err, ownErr); err != nil || own == usual {
		return err
	}
	g.differing[p][record.ID] = own
	if answered, _ := merged.Has(own); answered {
		return nil
	}
	return merged.AppendLine(journal.AsVariant(line, own))
}

// joinRows writes the outcomes, and notes in m what they add up to.
func (g *merger) joinRows(ctx context.Context, w io.Writer, merged *journal.Journal, m *folder.Manifest) error {
	writer := scoring.NewWriter(w, m.TableOptions(m.Tags, m.Measures))
	m.Trials = 0
	for _, p := range g.used {
		for task, own := range p.Variants {
			if g.owner[task] == p {
				g.variants[task] = maps.Clone(own)
			}
		}
		err := p.eachRow(ctx, func(row *scoring.Outcome, calls []journal.ID) error {
			if g.owner[row.Task] != p {
				return nil
			}
			for i, id := range calls {
				if own := g.differing[p].Of(id); own != id {
					g.variants.Add(row.Task, id, own)
					id, row.Calls[i] = own, own.String()
				}
				if err := g.countUsage(id, merged, m); err != nil {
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
	for _, id := range g.played {
		if err := g.countUsage(id, merged, m); err != nil {
			return err
		}
	}
	return writer.Close()
}

func (g *merger) countUsage(id journal.ID, merged *journal.Journal, m *folder.Manifest) error {
	if !g.counted.Add(id) {
		return nil
	}
	record, err := merged.Get(id)
	if record == nil || record.Fault != "" {
		return err
	}
	for i := range m.Models {
		if usage := &m.Models[i].Usage; usage.Name == record.Entry && usage.Judge == record.Purpose.ByJudge() {
			usage.Add(&record.Reply, m.Suite.EntryOf(*usage).Price.Paid(record.Batch))
		}
	}
	return nil
}
