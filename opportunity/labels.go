package opportunity

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/table"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Labels holds the labels of side files. A nil Labels holds none.
type Labels struct{ byTrace map[string][]traces.Label }

var labelColumns = []string{"trace", "step", "rule", "violated", "rater", "note", "blind"}

// mostLabelMistakes keeps a file that is wrong on every line from burying the message.
const mostLabelMistakes = 10

// ReadLabels reads tables with the columns trace, step and rule, and optionally violated, rater, note and blind.
func ReadLabels(paths ...string) (*Labels, error) {
	labels := &Labels{byTrace: map[string][]traces.Label{}}
	var mistakes []error
	for _, path := range paths {
		for row, err := range table.Read(path, labelColumns[:3]...) {
			if err == nil {
				err = labels.add(path, row)
			}
			if err != nil {
				mistakes = append(mistakes, err)
				break
			}
		}
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return labels, nil
}

func (l *Labels) add(path string, row table.Row) error {
	// Other columns are the user's own, but a misspelt `violated` would silently drop every verdict.
	for _, column := range row.Columns() {
		if slices.Contains(labelColumns, column) {
			continue
		}
		absent := slices.DeleteFunc([]string{"violated", "blind"}, row.Has)
		if near := mistake.Suggest(column, absent); near != "" {
			return mistake.At(path, row.Line, "unknown column %q%s", column, near)
		}
	}
	step, stepErr := row.Int("step")
	violated, violatedErr := row.Verdict("violated")
	blind, blindErr := row.Verdict("blind")
	if err := errors.Join(stepErr, violatedErr, blindErr); err != nil {
		return err
	}
	id, rule := row.Text("trace"), row.Text("rule")
	if id == "" || rule == "" {
		return mistake.At(path, row.Line, "a label needs a trace and a rule")
	}
	l.byTrace[id] = append(l.byTrace[id], traces.Label{
		Rule: rule, Step: step, Violated: violated, Rater: row.Text("rater"), Note: row.Text("note"),
		Blind: blind != nil && *blind, Source: traces.Source{File: path, Line: row.Line},
	})
	return nil
}

// For returns the labels on a trace.
func (l *Labels) For(t *traces.Trace) []traces.Label {
	if l == nil {
		return nil
	}
	return slices.Clip(l.byTrace[t.ID])
}

// Unmatched names the labels whose trace is not among traceIDs.
func (l *Labels) Unmatched(traceIDs []string) error {
	if l == nil {
		return nil
	}
	unmatched := maps.Clone(l.byTrace)
	for _, id := range traceIDs {
		delete(unmatched, id)
	}
	ids := slices.SortedFunc(maps.Keys(unmatched), func(a, b string) int {
		first, second := unmatched[a][0].Source, unmatched[b][0].Source
		return cmp.Or(cmp.Compare(first.File, second.File), cmp.Compare(first.Line, second.Line), cmp.Compare(a, b))
	})
	var mistakes []error
	for _, id := range ids[:min(len(ids), mostLabelMistakes)] {
		source := unmatched[id][0].Source
		mistakes = append(mistakes, mistake.At(source.File, source.Line, "no trace has the id %q%s", id, suggestTrace(id, traceIDs)))
	}
	if more := len(ids) - mostLabelMistakes; more > 0 {
		mistakes = append(mistakes, mistake.New("and the labels on %d more traces that are missing", more))
	}
	return errors.Join(mistakes...)
}

func suggestTrace(id string, known []string) string {
	if near := mistake.Suggest(id, known); near != "" || len(known) == 0 {
		return near
	}
	if at := slices.IndexFunc(known, func(other string) bool { return strings.HasSuffix(other, id) }); at >= 0 {
		return fmt.Sprintf(" (did you mean %q?)", known[at])
	}
	return fmt.Sprintf(" (the ids look like %q)", known[0])
}

// mergeLabels makes one label of all those on an opportunity. It is blind if any is, since that
// label alone would have selected the opportunity. Verdicts that disagree are a mistake.
func mergeLabels(labels []traces.Label) (traces.Label, error) {
	merged := labels[0]
	for _, label := range labels[1:] {
		merged.Blind = merged.Blind || label.Blind
		switch {
		case label.Violated == nil:
		case merged.Violated == nil:
			merged.Violated, merged.Source, merged.Rater = label.Violated, label.Source, label.Rater
		case *merged.Violated != *label.Violated:
			return merged, mistake.At(label.Source.File, label.Source.Line, "step %d, rule %s: this label%s says violated is %t, but the one at %s:%d%s says %t",
				label.Step, label.Rule, byRater(label), *label.Violated, merged.Source.File, merged.Source.Line, byRater(merged), *merged.Violated)
		}
	}
	return merged, nil
}

func byRater(label traces.Label) string {
	if label.Rater == "" {
		return ""
	}
	return " by " + label.Rater
}
