package raterpage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/labelling/internal/regrade"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// The queues.
const (
	stepsQueue   = "steps"
	answersQueue = "answers"
	tiesQueue    = "ties"
)

// task is the next question in a queue.
type task struct {
	labelfile.Item
	question labelfile.Question
	origin   labelfile.Origin
	// alongside are all the items asked about at the same step, this one among them.
	alongside []labelfile.Item
	// reply is set for a grade, and votes for a tie.
	reply *sweep.Gradable
	votes []labelfile.Row
	// again marks a decision that the rater has gone back to.
	again bool
}

func (t *task) id() string { return fmt.Sprintf("%s %s %s", t.Item, t.question, t.origin) }

func (t *task) queue() string {
	switch {
	case t.origin == labelfile.Adjudicator:
		return tiesQueue
	case t.Reply != "":
		return answersQueue
	}
	return stepsQueue
}

// next returns a queue's task, or nil if it has none, and says how far the queue has come.
func (p *Page) next(queue string) (t *task, progress string, err error) {
	switch queue {
	case answersQueue:
		t, progress = p.nextAnswer()
	case tiesQueue:
		t, progress, err = p.nextTie()
	default:
		t, progress = p.nextStep()
	}
	if again := p.place.decision; again != nil && again.queue() == queue {
		t = again
	}
	return t, progress, err
}

// nextStep counts traces and not steps, since a trace's length says something of what is to come.
func (p *Page) nextStep() (first *task, progress string) {
	done, putOff := 0, 0
	for _, s := range p.subjects {
		switch t := p.pendingIn(s); {
		case t == nil:
			done++
		case s.putOff:
			putOff++
		case first == nil || s == p.place.trace:
			first = t
		}
	}
	if progress = fmt.Sprintf("%d of %d traces done", done, len(p.subjects)); putOff > 0 {
		progress += fmt.Sprintf(", %d put off", putOff)
	}
	return first, progress
}

// pendingIn has every rule marked at a step before any action there is judged.
func (p *Page) pendingIn(s *subject) *task {
	for step := 1; step <= s.Steps(); step++ {
		if s.Action(step).Repeated {
			continue
		}
		var items []labelfile.Item
		var unmarked, unjudged *task
		for _, rule := range p.Material.Asked {
			item := labelfile.Item{Trace: s.ID, Step: step, Rule: rule.ID}
			at := slot{item, labelfile.Rater}
			if _, labelled := p.own[at]; s.proposed != nil && !s.proposed[item] && !labelled {
				continue
			}
			items = append(items, item)
			if row := p.standing(at); row.Applies == "" && unmarked == nil {
				unmarked = &task{Item: item, question: labelfile.Applies, origin: labelfile.Rater}
			} else if row.Applies == labelfile.Yes && row.Violated == "" && unjudged == nil {
				unjudged = &task{Item: item, question: labelfile.Violated, origin: labelfile.Rater}
			}
		}
		if t := cmp.Or(unmarked, unjudged); t != nil {
			t.alongside = items
			return t
		}
	}
	return nil
}

func (p *Page) nextAnswer() (first *task, progress string) {
	if p.Sample == nil {
		return nil, "To grade a run's probe answers, start this page with --run DIR."
	}
	done := 0
	for _, a := range p.Sample.Answers {
		if p.standing(slot{a.Item(), labelfile.Rater}).Correct != "" {
			done++
		} else if first == nil {
			first = &task{Item: a.Item(), question: labelfile.Correct, origin: labelfile.Rater, reply: &a.Gradable}
		}
	}
	return first, fmt.Sprintf("%d of %d answers graded", done, len(p.Sample.Answers))
}

func (p *Page) nextTie() (first *task, progress string, err error) {
	ties, elsewhere, err := p.ties()
	if err != nil {
		return nil, "", err
	}
	open := slices.DeleteFunc(slices.Clone(ties), func(t *task) bool { return p.standing(slot{t.Item, t.origin}).Answer(t.question) != "" })
	if progress = fmt.Sprintf("%d to settle", len(open)); len(open) < len(ties) {
		progress += fmt.Sprintf(", %d left for another adjudicator", len(ties)-len(open))
	}
	if elsewhere > 0 {
		progress += fmt.Sprintf(", %d on traces or runs that this page was not given", elsewhere)
	}
	if len(open) > 0 {
		first = open[0]
	}
	return first, progress, nil
}

// everyonesRows are without the answers that their traces have outdated.
func (p *Page) everyonesRows() ([]labelfile.Row, error) {
	labels, grades, _, err := p.readAll()
	for i, row := range labels {
		if s := p.byID[row.Trace]; s != nil {
			labels[i] = *s.current(row)
		}
	}
	for _, s := range p.subjects {
		labels = append(labels, s.labels...)
	}
	return slices.Concat(labels, grades), err
}

// ties come step by step, with the marks before the verdicts, so that as many rulings as possible are blind.
func (p *Page) ties() (ties []*task, elsewhere int, err error) {
	rows, err := p.everyonesRows()
	if err != nil {
		return nil, 0, err
	}
	items, byItem := labelfile.Group(rows)
	for _, item := range items {
		tied, err := p.tieOn(item, byItem[item])
		if err != nil {
			return nil, 0, err
		} else if !tied.Unsettled() {
			continue
		}
		t := &task{Item: item, question: tied.Question, origin: labelfile.Adjudicator, votes: tied.Votes, alongside: []labelfile.Item{item}}
		if t.reply, err = p.replyOf(item); err != nil {
			return nil, 0, err
		}
		if p.canShow(item) {
			ties = append(ties, t)
		} else {
			elsewhere++
		}
	}
	slices.SortFunc(ties, func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.Reply, b.Reply), cmp.Compare(a.Trace, b.Trace), cmp.Compare(a.Step, b.Step), cmp.Compare(a.question, b.question), cmp.Compare(a.Rule, b.Rule))
	})
	return ties, elsewhere, nil
}

func (p *Page) tieOn(item labelfile.Item, rows []labelfile.Row) (labelfile.Decision, error) {
	if item.Reply != "" {
		correct, err := p.Policy.Decide(rows, labelfile.Correct)
		if err != nil || correct.Unsettled() {
			return correct, err
		}
		return p.Policy.Decide(rows, labelfile.Violated)
	}
	m, err := p.Policy.Merge(rows)
	if m.Applies.Unsettled() {
		return m.Applies, err
	}
	return m.Violated, err
}

// replyOf reads the whole run only for a reply outside the sample, as from a sheet.
func (p *Page) replyOf(item labelfile.Item) (*sweep.Gradable, error) {
	if item.Reply == "" || p.Sample == nil {
		return nil, nil
	}
	if i := slices.IndexFunc(p.Sample.Answers, func(a regrade.Answer) bool { return a.Item() == item }); i >= 0 {
		return &p.Sample.Answers[i].Gradable, nil
	}
	if p.replies == nil {
		all, _, err := regrade.Chosen(p.Sample.Run, nil)
		if err != nil {
			return nil, err
		}
		p.replies = map[string]sweep.Gradable{}
		for _, g := range all {
			p.replies[g.AnswerKey], p.replies[g.ActionKey] = g, g
		}
	}
	if g, found := p.replies[item.Reply]; found {
		return &g, nil
	}
	return nil, nil
}
