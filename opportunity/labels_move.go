package opportunity

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

// LabelPlace is how a label names a step: the trace's id, the step's number and, unless it was typed, two LabelDigests.
type LabelPlace struct {
	Trace           string
	Step            int
	Context, Action string
	// Numbering is "former" or "present" if a typed label says which step numbers it follows.
	Numbering string
}

// MoveLabels says where labels belong that do not name their step as it is counted today: those of the first release,
// those on a repeated step, and those whose id a data frame has turned from 2 into 2.0. A label whose digests
// fit no reading is not moved. The traces' errors are passed over.
func MoveLabels(places []LabelPlace, all iter.Seq2[*traces.Trace, error]) map[LabelPlace]LabelPlace {
	moved := map[LabelPlace]LabelPlace{}
	for from, m := range findMoves(places, all) {
		if m.doubt == nil && m.to != from {
			moved[from] = m.to
		}
	}
	return moved
}

type move struct {
	to LabelPlace
	// doubt says why a label that could mean either of two steps is not moved.
	doubt error
	// unseenCalls means that the step has calls which the label's rater was not shown.
	unseenCalls bool
	rank        int
}

// The ways in which a label can name a trace, of which the later wins.
const (
	byWholeNumber = iota + 1
	byFormerID
	byID
)

func findMoves(places []LabelPlace, all iter.Seq2[*traces.Trace, error]) map[LabelPlace]move {
	named, numbered := map[string][]LabelPlace{}, map[string][]LabelPlace{}
	for _, p := range places {
		named[p.Trace] = append(named[p.Trace], p)
		if whole := labelfile.WholeID(p.Trace); whole != "" {
			numbered[whole] = append(numbered[whole], p)
		}
	}
	moves := map[LabelPlace]move{}
	for t, err := range all {
		if err != nil {
			continue
		}
		r := readings{trace: t, digests: map[*traces.Trace]*LabelDigests{}}
		offer := func(rank int, places []LabelPlace, find func(LabelPlace) move) {
			for _, p := range places {
				if moves[p].rank < rank {
					m := r.toOriginal(find(p))
					m.rank = rank
					moves[p] = m
				}
			}
		}
		offer(byID, named[t.ID], r.underSameID)
		offer(byWholeNumber, numbered[t.ID], r.underSameID)
		for _, former := range t.FormerReadings() {
			if former.Trace.ID != t.ID {
				offer(byFormerID, named[former.Trace.ID], func(p LabelPlace) move { return r.fromFormer(former, p) })
			}
		}
	}
	return moves
}

// readings are those of one trace, today's and the former ones.
type readings struct {
	trace   *traces.Trace
	digests map[*traces.Trace]*LabelDigests
}

func (r readings) digestsOf(t *traces.Trace) *LabelDigests {
	if r.digests[t] == nil {
		r.digests[t] = NewLabelDigests(t)
	}
	return r.digests[t]
}

func (r readings) fits(t *traces.Trace, p LabelPlace) bool {
	return p.Step >= 1 && p.Step <= t.Steps()+1 &&
		(p.Context == "" || p.Context == r.digestsOf(t).Context(p.Step)) && (p.Action == "" || p.Action == r.digestsOf(t).Action(p.Step))
}

func (r readings) underSameID(p LabelPlace) move {
	p.Trace = r.trace.ID
	typed := p.Context == "" && p.Action == ""
	at := slices.IndexFunc(r.trace.FormerReadings(), func(f traces.FormerReading) bool { return f.Trace.ID == p.Trace && r.fits(f.Trace, p) })
	if at < 0 || typed && p.Numbering == "present" || !typed && r.fits(r.trace, p) {
		return move{to: p}
	}
	former := r.trace.FormerReadings()[at]
	m := r.fromFormer(former, p)
	if !typed || p.Numbering == "former" || m.doubt == nil && m.to.Step == p.Step {
		return m
	}
	if shown := former.Trace.Action(p.Step); shown == nil || shown.Text == "" && len(shown.Calls) == 0 {
		return move{to: p} // Nobody labelled a step of which nothing was read.
	}
	return move{to: p, doubt: fmt.Errorf("the first release numbered this trace's steps otherwise, and a typed row does not say which step %d it means; "+
		"give it a column `numbering`, with `present` for the numbers that `ruleprobe traces` shows, or else `former`", p.Step)}
}

func (r readings) fromFormer(former traces.FormerReading, p LabelPlace) move {
	if !r.fits(former.Trace, p) {
		return move{to: p, doubt: fmt.Errorf("the trace has changed at or before step %d since the label was made; %s", p.Step, changedRemedy)}
	}
	steps := append(slices.Clip(former.Steps), r.trace.Steps()+1)
	step := steps[p.Step-1]
	// What was taken for one response may have been several, and a verdict on them all is one on none of them.
	if divided := len(former.Trace.Messages) > 1 && p.Step < len(steps) && steps[p.Step] > step+1; step == 0 || divided && p.Action != "" {
		return move{to: p, doubt: fmt.Errorf("what the first release took for step %d is not one response of the model; delete the row, and label that part again", p.Step)}
	}
	m := move{to: LabelPlace{Trace: r.trace.ID, Step: step}}
	if p.Context != "" {
		m.to.Context = r.digestsOf(r.trace).Context(step)
	}
	if shown := former.Trace.Action(p.Step); p.Action != "" {
		m.to.Action = r.digestsOf(r.trace).Action(step)
		m.unseenCalls = slices.ContainsFunc(r.trace.Action(step).Calls[min(len(shown.Calls), len(r.trace.Action(step).Calls)):],
			func(c traces.Call) bool { return !strings.Contains(shown.Text, c.Name) })
	}
	return m
}

// toOriginal leaves out the digests, which it has checked against the copy.
func (r readings) toOriginal(m move) move {
	if id, step, found := r.trace.Original(m.to.Step); found && m.doubt == nil && r.fits(r.trace, m.to) {
		m.to = LabelPlace{Trace: id, Step: step}
	}
	return m
}

func placeOf(row labelfile.Row) LabelPlace {
	return LabelPlace{Trace: row.Trace, Step: row.Step, Context: row.Context, Action: row.Action, Numbering: row.Numbering()}
}

// moveRows puts each row on its step.
func (l *Labels) moveRows(rows []labelfile.Row, all iter.Seq2[*traces.Trace, error]) error {
	places := make([]LabelPlace, len(rows))
	for i, row := range rows {
		places[i] = placeOf(row)
	}
	moves, unseen := findMoves(places, all), 0
	var mistakes []error
	for i, place := range places {
		switch m, found := moves[place]; {
		case m.doubt != nil:
			mistakes = append(mistakes, mistake.At(rows[i].File, rows[i].Line, "label on trace %q: %w", place.Trace, m.doubt))
		case found:
			rows[i].Trace, rows[i].Step, rows[i].Context, rows[i].Action = m.to.Trace, m.to.Step, m.to.Context, m.to.Action
			if m.unseenCalls && rows[i].Violated.IsVote() {
				unseen++
			}
		}
	}
	l.count(unseen, "verdicts from raters whom the first release did not show the step's calls, and which should be given again")
	return firstMistakes(mistakes, "and %d more labels that cannot be placed")
}
