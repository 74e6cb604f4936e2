package labelling

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/internal/table"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/scoring/correction"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// drawInWords is in every row of a sheet, so that the draw survives sorting and filtering.
const drawInWords = "%d from each arm with seed %d"

// WriteJudged writes a draw of the actions that the judge decided, without its verdicts, for a rater to fill in.
func (s Sample) WriteJudged(ctx context.Context, w io.Writer, where map[string][]string) error {
	run, err := sweep.Open(ctx, s.Run)
	if err != nil {
		return err
	}
	defer func() { _ = run.Close() }()
	if run.InProgress {
		return mistake.At(s.Run, 0, "this run has no results yet; draw from it once it has")
	}
	drawn, err := correction.Draw{Seed: s.Seed, Size: s.Size}.Trials(run.Outcomes, where)
	if err != nil {
		return err
	}
	slices.SortStableFunc(drawn, func(a, b correction.Drawn) int { return cmp.Compare(a.Trace, b.Trace) })
	var rows [][]string
	var said map[transcript.Key]transcript.Said
	for i, t := range drawn {
		if run.Evidence != nil && (i == 0 || t.Trace != drawn[i-1].Trace) {
			lines, err := run.Evidence.Transcripts(t.Trace)
			if err != nil {
				return err
			}
			if said, err = transcript.ReadSaid(lines); err != nil {
				return err
			}
		}
		own := said[transcript.Key{Opportunity: t.Opportunity, Condition: t.Condition, Overlay: t.Overlay, Model: t.Model, Protocol: t.Protocol, Sample: t.Sample}]
		row := []string{t.ID, "", strings.TrimSpace(own.Rule.Statement + " " + own.Rule.Implication), strings.Join(own.Action, "\n\n"), t.Opportunity, fmt.Sprintf(drawInWords, s.Size, s.Seed)}
		if run.Evidence == nil {
			row[3] = strings.Join(strings.Fields(fmt.Sprintln("see sample", t.Sample, "of", t.Model, t.Condition, t.Overlay, t.Protocol)), " ")
		}
		for j, cell := range row {
			row[j] = safetext.Cell(safetext.Terminal(cell))
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, slices.Compare)
	return csv.NewWriter(w).WriteAll(slices.Insert(rows, 0, []string{"trial", "violated", "statement", "the_action", "opportunity", "draw"}))
}

// ReadJudged reads such a sheet once it is filled in.
func ReadJudged(path string) (correction.Labels, error) {
	labels := correction.Labels{File: path, Violated: map[string]*bool{}}
	for row, err := range table.Read(path, "trial", "violated", "draw") {
		if err != nil {
			return labels, err
		}
		var draw correction.Draw
		_, err := fmt.Sscanf(strings.ToLower(row.Text("draw")), drawInWords, &draw.Size, &draw.Seed)
		if err != nil || len(labels.Violated) > 0 && draw != labels.Draw {
			return labels, mistake.At(path, row.Line, "draw is %q, but must stay as `label sheet` wrote it, and be the same in every row", row.Text("draw"))
		}
		id := strings.ToLower(row.Text("trial"))
		violated, err := row.Verdict("violated")
		if err != nil {
			return labels, err
		}
		if earlier := labels.Violated[id]; earlier != nil && violated != nil && *earlier != *violated {
			return labels, mistake.At(path, row.Line, "the trial %s has been given the other verdict already", id)
		}
		labels.Draw, labels.Violated[id] = draw, cmp.Or(violated, labels.Violated[id])
	}
	if len(labels.Violated) == 0 {
		return labels, mistake.At(path, 0, "the sheet has no trials")
	}
	return labels, nil
}
