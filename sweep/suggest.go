package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/drafting"
	"github.com/ruleprobe/ruleprobe/traces"
)

// SuggestOptions say which opportunities a model should look for.
type SuggestOptions struct {
	Labeller
	// Rules are ids, as for LoadMaterial.
	Rules []string
	// Planned, if set, hears of the calls that the journal lacks, before the first is made.
	Planned func(ModelPlan)
}

// Suggested counts the pairs of a step and a rule by what came of them.
type Suggested struct {
	Effort
	// Yes and No are new rows, and Kept are rows that the file had.
	Yes, No, Kept int
	// Unreadable pairs had a reply that gave no clear answer, and Unanswered had none. Neither has a row.
	Unreadable, Unanswered int
}

// suggestion is the work of one Suggest.
type suggestion struct {
	*job
	rules  []*opportunity.Rule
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
// With ErrIncomplete comes a result, and the marks so far are written.
func Suggest(ctx context.Context, suite *Suite, o SuggestOptions) (result *Suggested, err error) {
	s, err := newSuggestion(ctx, suite, o)
	if err != nil {
		return nil, err
	}
	e, err := beginErrand(suite, o.Labeller)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.end()) }()
	plan, err := s.plan(ctx, e)
	if err != nil {
		return nil, err
	} else if o.Planned != nil {
		o.Planned(plan)
	}
	err = e.buy(ctx, plan.Calls, func(submit func(...chore) error) error {
		return s.eachQuery(ctx, func(q query) error { return submit(func(replies drafting.Replies) { replies(q.call) }) })
	})
	if err != nil {
		return nil, err
	}
	if result, err = s.save(context.WithoutCancel(ctx), e); err == nil && result.Unanswered > 0 {
		err = e.shortfall(count(result.Unanswered, "question") + " without a reply")
	}
	return result, err
}

func newSuggestion(ctx context.Context, suite *Suite, o SuggestOptions) (s *suggestion, err error) {
	if !strings.EqualFold(filepath.Ext(o.Out), ".csv") {
		return nil, mistake.New("suggestions are written as CSV, so their file's name must end in .csv, which %q does not", o.Out)
	}
	s = &suggestion{rater: o.Model.Label(), file: &labelfile.File{Path: o.Out}}
	if s.job, err = prepareUnlabelled(ctx, suite); err != nil {
		return nil, err
	}
	if s.rules, err = s.rulesToLabel(o.Rules); err != nil {
		return nil, err
	}
	s.asker = drafting.NewSuggester(s.rules)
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

// eachQuery passes over the steps for which the file lacks nothing.
func (s *suggestion) eachQuery(ctx context.Context, each func(query) error) error {
	return s.eachTrace(ctx, func(t *traces.Trace) error {
		seals := opportunity.SealsOf(t)
		for step := 1; step <= t.Steps(); step++ {
			var q query
			for _, rule := range s.rules {
				row := labelfile.Row{
					Item:  labelfile.Item{Trace: t.ID, Step: step, Rule: rule.ID},
					Blind: true, Rater: s.rater, Origin: labelfile.Model, Context: seals.Context(step),
				}
				if i, found := s.rowFor[row.Item]; !found || s.file.Rows[i].Origin == labelfile.Model && s.file.Rows[i].Context != row.Context {
					q.rows = append(q.rows, row)
				}
			}
			if len(q.rows) == 0 {
				continue
			}
			before, err := t.Context(step)
			if err == nil {
				q.call = s.asker.Call(before)
				err = each(q)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *suggestion) plan(ctx context.Context, e *errand) (ModelPlan, error) {
	plan, counted := ModelPlan{Model: e.entry.Name}, callSet{}
	err := s.eachQuery(ctx, func(q query) error {
		id := e.entry.callID(q.call)
		switch answered, _ := e.saved.Has(id); {
		case !counted.add(id):
		case answered:
			plan.Reused++
		default:
			likely := e.entry.likelyUsage(q.call)
			plan.Calls, plan.InputTokens, plan.OutputTokens = plan.Calls+1, plan.InputTokens+likely.Input, plan.OutputTokens+likely.Output
		}
		return nil
	})
	plan.Cost = e.entry.Price.of(model.Usage{Input: plan.InputTokens, Output: plan.OutputTokens})
	return plan, err
}

// save reads the file again first, since a person may have edited it while the model worked.
func (s *suggestion) save(ctx context.Context, e *errand) (*Suggested, error) {
	if err := s.reload(); err != nil {
		return nil, err
	}
	result := &Suggested{Kept: len(s.file.Rows)}
	var firstUnreadable string
	err := s.eachQuery(ctx, func(q query) error {
		reply := e.replay(q.call)
		if reply == nil {
			result.Unanswered += len(q.rows)
			return nil
		}
		for _, row := range q.rows {
			if row.Applies = labelfile.AnswerOf(s.asker.Answer(reply, row.Rule)); row.Applies == "" {
				result.Unreadable++
				firstUnreadable = cmp.Or(firstUnreadable, fmt.Sprintf("%s (%s)", row.Item, cmp.Or(string(reply.Stop), "no line says yes or no")))
			} else {
				s.put(row, result)
			}
		}
		return nil
	})
	if err = cmp.Or(err, e.failure); err == nil && result.Yes+result.No > 0 {
		err = s.file.Save()
	}
	if err != nil {
		return nil, err
	}
	if result.Effort = e.effort; result.Unreadable > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s left unlabelled for want of a clear answer; the first: %s", count(result.Unreadable, "question"), firstUnreadable))
	}
	result.Warnings = slices.DeleteFunc(append(result.Warnings, s.file.Torn), func(warning string) bool { return warning == "" })
	return result, nil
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
