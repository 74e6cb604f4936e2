package labelling

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/labelling/internal/drafting"
	"github.com/ruleprobe/ruleprobe/labelling/internal/material"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Suggested counts the pairs of a step and a rule by what came of them.
type Suggested struct {
	Effort
	// Yes and No are new rows, and Kept are rows that the file had.
	Yes, No, Kept int
	// Unreadable pairs had a reply that gave no clear answer, and have no row.
	Unreadable int
}

// suggestion is the work of one Suggest.
type suggestion struct {
	*material.Material
	asker  *drafting.Suggester
	rater  string
	file   *labelfile.File
	rowFor map[labelfile.Item]int
}

// query is the call about one step, with the rows that wait for its answer.
type query struct {
	call *model.Call
	rows []labelfile.Row
}

// Suggest has a model mark opportunities, from the context before each step alone, and adds its marks to a
// label file as model-labelled. Of the rows already there it replaces only its own on traces that have changed.
// With sweep.ErrIncomplete comes a result, and the marks so far are written.
// Without ruleIDs, it asks about every rule that does not only follow an announcement.
func (l Labeller) Suggest(ctx context.Context, suite *sweep.Suite, ruleIDs ...string) (result *Suggested, err error) {
	s, err := l.newSuggestion(ctx, suite, ruleIDs)
	if err != nil {
		return nil, err
	}
	result = &Suggested{}
	answers, shortfall := l.ask(ctx, suite, func(yield func(*model.Call, error) bool) {
		for q, err := range s.queries {
			if !yield(q.call, err) {
				return
			}
		}
	}, &result.Effort)
	if answers == nil {
		return nil, shortfall
	}
	if err := s.save(answers, result); err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, warnIfUnlisted(suite, l.Out)...)
	return result, shortfall
}

func (l Labeller) newSuggestion(ctx context.Context, suite *sweep.Suite, ruleIDs []string) (s *suggestion, err error) {
	if !strings.EqualFold(filepath.Ext(l.Out), ".csv") {
		return nil, mistake.New("suggestions are written as CSV, so their file's name must end in .csv, which %q does not", l.Out)
	}
	s = &suggestion{rater: l.Model.String(), file: &labelfile.File{Path: l.Out}}
	if s.Material, err = material.Load(ctx, suite, ruleIDs...); err != nil {
		return nil, err
	}
	s.asker = drafting.NewSuggester(s.Asked)
	return s, s.reload()
}

func (s *suggestion) reload() error {
	err := s.file.Reload()
	s.rowFor = map[labelfile.Item]int{}
	for i, row := range s.file.Rows {
		if strings.EqualFold(row.Rater, s.rater) {
			s.rowFor[row.Item] = i
		}
	}
	return err
}

// queries passes over the steps for which the file lacks nothing.
func (s *suggestion) queries(yield func(query, error) bool) {
	for t, err := range s.Traces {
		if err != nil {
			yield(query{}, err)
			return
		}
		seals := opportunity.NewLabelDigests(t)
		for step := 1; step <= t.Steps(); step++ {
			q := query{rows: s.lacking(t.ID, step, seals.Context(step))}
			if len(q.rows) == 0 || t.Action(step).Repeated {
				continue
			}
			before, err := t.Context(step)
			if err == nil {
				q.call = s.asker.Call(before)
			}
			if !yield(q, err) {
				return
			}
		}
	}
}

func (s *suggestion) lacking(trace string, step int, seal string) (rows []labelfile.Row) {
	for _, rule := range s.Asked {
		row := labelfile.Row{Item: labelfile.Item{Trace: trace, Step: step, Rule: rule.ID}, Blind: true, Rater: s.rater, Origin: labelfile.Model, Context: seal}
		if i, found := s.rowFor[row.Item]; !found || s.file.Rows[i].Origin == labelfile.Model && s.file.Rows[i].Context != seal {
			rows = append(rows, row)
		}
	}
	return rows
}

// save reads the file again first, since a person may have edited it while the model worked.
func (s *suggestion) save(answers *sweep.Answers, result *Suggested) error {
	if err := s.reload(); err != nil {
		return err
	}
	result.Kept = len(s.file.Rows)
	var firstUnreadable string
	for q, err := range s.queries {
		if err != nil {
			return err
		}
		reply := answers.Reply(q.call)
		if reply == nil {
			continue
		}
		for _, row := range q.rows {
			if row.Applies = labelfile.AnswerOf(s.asker.Answer(reply, row.Rule)); row.Applies == "" {
				result.Unreadable++
				firstUnreadable = cmp.Or(firstUnreadable, fmt.Sprintf("%s (%s)", row.Item, cmp.Or(string(reply.Stop), "no line says yes or no")))
			} else {
				s.put(row, result)
			}
		}
	}
	if result.Unreadable > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("questions left unlabelled for want of a clear answer: %d; the first: %s", result.Unreadable, firstUnreadable))
	}
	if s.file.Torn != "" {
		result.Warnings = append(result.Warnings, s.file.Torn)
	}
	if result.Yes+result.No == 0 {
		return nil
	}
	return s.file.Save()
}

func (s *suggestion) put(row labelfile.Row, result *Suggested) {
	if i, stale := s.rowFor[row.Item]; stale {
		s.file.Rows[i] = row
		result.Kept--
	} else {
		s.file.Rows = append(s.file.Rows, row)
	}
	if row.Applies == labelfile.Yes {
		result.Yes++
	} else {
		result.No++
	}
}
