package opportunity

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Labels holds the labels of side files, and the policy by which they merge. A nil Labels holds none.
type Labels struct {
	policy   labelfile.Policy
	byTrace  map[string][]labelfile.Row
	warnings []string
}

// mostLabelMistakes keeps a file that is wrong on every line from burying the message.
const mostLabelMistakes = 10

// LabelOptions says how to merge labels.
type LabelOptions struct {
	// Policy says what follows when raters differ: "adjudicated" (the default), "majority" or "unanimous".
	Policy string
	// Traces, if set, are those that the labels are on. They are read once, to put each label where MoveLabels says.
	Traces iter.Seq2[*traces.Trace, error]
}

// ReadLabels reads label files, and folders of them, as docs/labelling.md describes. A tie between raters is an error.
func ReadLabels(paths []string, o LabelOptions) (*Labels, error) {
	parsed, err := labelfile.ParsePolicy(o.Policy)
	if err != nil {
		return nil, err
	}
	rows, _, warnings, err := labelfile.ReadAll(paths...)
	if err != nil {
		return nil, err
	}
	l := &Labels{policy: parsed, byTrace: map[string][]labelfile.Row{}, warnings: warnings}
	if o.Traces != nil && len(rows) > 0 {
		if err := l.moveRows(rows, o.Traces); err != nil {
			return nil, err
		}
	}
	for _, row := range rows {
		l.byTrace[row.Trace] = append(l.byTrace[row.Trace], row)
	}
	return l, l.review(rows)
}

// review finds every tie at once, and counts what the merge leaves out or takes on a model's word.
func (l *Labels) review(rows []labelfile.Row) error {
	var mistakes []error
	var byModel, modelsDiffer, disputed, disputedVerdicts, excludedWithHindsight int
	items, byItem := labelfile.Group(rows)
	for _, item := range items {
		m, err := l.policy.Merge(byItem[item])
		switch fromModel := m.Applies.Origin == labelfile.Model; {
		case cmp.Or(err, m.Applies.Tie(), m.Violated.Tie()) != nil:
			mistakes = append(mistakes, cmp.Or(err, m.Applies.Tie(), m.Violated.Tie()))
		case fromModel && m.Applies.Answer == labelfile.Yes:
			byModel++
		case fromModel && m.Applies.State == labelfile.Disputed:
			modelsDiffer++
		case m.Applies.State == labelfile.Disputed:
			disputed++
		case m.Violated.State == labelfile.Disputed:
			disputedVerdicts++
		case m.Excluded() && !slices.ContainsFunc(byItem[item], blindRefusal):
			excludedWithHindsight++
		}
	}
	l.count(byModel, "opportunities that are model-labelled, and that no person has checked")
	l.count(modelsDiffer, "model-labelled opportunities left out, as the models differ")
	l.count(disputed, "opportunities left out, as their raters are not unanimous")
	l.count(disputedVerdicts, "recorded actions without a verdict, as their raters are not unanimous")
	l.count(excludedWithHindsight, "steps ruled out as opportunities with hindsight, which can bias a rate")
	return firstMistakes(mistakes, "and %d more ties or contradictions")
}

func blindRefusal(row labelfile.Row) bool {
	return row.Blind && row.Applies == labelfile.No && row.Origin != labelfile.Model
}

func (l *Labels) count(n int, what string) {
	if n > 0 {
		l.warnings = append(l.warnings, fmt.Sprintf("%s: %d", what, n))
	}
}

func firstMistakes(mistakes []error, rest string) error {
	if more := len(mistakes) - mostLabelMistakes; more > 0 {
		mistakes = append(mistakes[:mostLabelMistakes], mistake.New(rest, more))
	}
	return errors.Join(mistakes...)
}

// Warnings says what a figure that rests on the labels should be read with.
func (l *Labels) Warnings() []string {
	if l == nil {
		return nil
	}
	return slices.Clip(l.warnings)
}

// Unmatched returns an error that names the labels whose trace is not among traceIDs, or nil if there are none.
func (l *Labels) Unmatched(traceIDs []string) error {
	if l == nil {
		return nil
	}
	unmatched := maps.Clone(l.byTrace)
	for _, id := range traceIDs {
		delete(unmatched, id)
	}
	ids := slices.SortedFunc(maps.Keys(unmatched), func(a, b string) int {
		first, second := unmatched[a][0], unmatched[b][0]
		return cmp.Or(cmp.Compare(first.File, second.File), cmp.Compare(first.Line, second.Line), cmp.Compare(a, b))
	})
	var mistakes []error
	for _, id := range ids[:min(len(ids), mostLabelMistakes)] {
		row := unmatched[id][0]
		mistakes = append(mistakes, mistake.At(row.File, row.Line, "no trace has the id %q%s", id, suggestTrace(id, traceIDs)))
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
