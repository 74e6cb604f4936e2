package opportunity

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

// placeLabels checks and merges a trace's own labels and its side labels, and returns them by rule and step.
func (rs *Rules) placeLabels(t *traces.Trace, side *Labels) (map[*Rule]map[int]labelfile.Merged, error) {
	rows, policy := ownLabels(t), labelfile.Adjudicated
	if side != nil {
		rows, policy = append(rows, side.byTrace[t.ID]...), side.policy
	}
	if len(rows) == 0 {
		return nil, nil
	}
	var mistakes []error
	digests := NewLabelDigests(t)
	for _, row := range rows {
		if err := rs.checkLabel(t, digests, row); err != nil {
			mistakes = append(mistakes, mistake.At(row.File, row.Line, "label on trace %q: %w", t.ID, err))
		}
	}
	if len(mistakes) > 0 {
		return nil, firstMistakes(mistakes, "and %d more labels on this trace")
	}
	placed := map[*Rule]map[int]labelfile.Merged{}
	items, byItem := labelfile.Group(rows)
	for _, item := range items {
		rule := rs.byID[item.Rule]
		if placed[rule] == nil {
			placed[rule] = map[int]labelfile.Merged{}
		}
		merged, err := policy.Merge(byItem[item])
		placed[rule][item.Step], mistakes = merged, append(mistakes, cmp.Or(err, merged.Applies.Tie(), merged.Violated.Tie()))
	}
	return placed, errors.Join(mistakes...)
}

func ownLabels(t *traces.Trace) (rows []labelfile.Row) {
	for _, label := range t.Labels {
		source := label.Source
		if source.File == "" {
			source = t.Source
		}
		rows = append(rows, labelfile.Row{
			Item:    labelfile.Item{Trace: t.ID, Step: label.Step, Rule: label.Rule},
			Applies: labelfile.Yes, Violated: labelfile.AnswerOf(label.Violated), Blind: label.Blind,
			Rater: label.Rater, Origin: labelfile.Rater, File: source.File, Line: source.Line,
		})
	}
	return rows
}

const changedRemedy = "restore the trace, or delete the row, or answer it again with `ruleprobe label`"

func (rs *Rules) checkLabel(t *traces.Trace, digests *LabelDigests, row labelfile.Row) error {
	switch next := t.Steps() + 1; {
	case rs.byID[row.Rule] == nil:
		return fmt.Errorf("no rule has the id %q%s", row.Rule, mistake.Suggest(row.Rule, rs.ids()))
	case row.Step < 1 || row.Step > next:
		return fmt.Errorf("there is no step %d; a label may name steps 1 to %d, the one after the trace's last", row.Step, next)
	case row.Step == next && row.Violated.IsVote():
		return fmt.Errorf("step %d has not happened, so it cannot have a verdict in `violated`", next)
	case len(t.Messages) == 0:
		return errors.New("the trace has no messages")
	case row.Context != "" && row.Context != digests.Context(row.Step):
		return fmt.Errorf("the trace before step %d has changed since the label was made; %s", row.Step, changedRemedy)
	case row.Action != "" && row.Violated.IsVote() && row.Action != digests.Action(row.Step):
		return fmt.Errorf("the action at step %d has changed since it was judged; %s", row.Step, changedRemedy)
	}
	return nil
}

// applyLabels leaves the selection to the rule if that would have found the opportunity anyway.
func (o *Opportunity) applyLabels(m labelfile.Merged, happened bool) {
	if m.Excluded() {
		o.Selection = ""
		return
	}
	if m.Applies.Answer == labelfile.Yes && (o.Selection != selectedByRule || o.Err != nil) {
		o.Selection, o.Err, o.ModelLabelled = selectedWithHindsight, nil, m.Applies.Origin == labelfile.Model
		if m.Blind || !happened {
			o.Selection = selectedBlind
		}
	}
	switch judged := m.Violated; {
	case judged.State == labelfile.Disputed:
		o.labelled = &Verdict{Status: StatusDisputed, By: judged.By(), Detail: judged.Split()}
	case judged.Answer == labelfile.Undecided:
		o.labelled = &Verdict{Status: StatusUndecided, By: judged.By()}
	case judged.State == labelfile.Settled:
		o.labelled = new(decided(judged.Answer == labelfile.Yes, judged.By()))
	}
}
