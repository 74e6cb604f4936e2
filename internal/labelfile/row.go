// Package labelfile reads, writes and merges the tables that hold raters' decisions. A label file
// speaks of steps of traces, and a grade file of a run's replies. docs/labelling.md describes both.
package labelfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/spelling"
)

// Question is a column that raters answer.
type Question string

// The questions.
const (
	Applies  Question = "applies"
	Violated Question = "violated"
	Correct  Question = "correct"
)

// Answer is a cell in a Question's column. It is empty if the question was not put.
type Answer string

// The answers.
const (
	Yes Answer = "1"
	No  Answer = "0"
	// Undecided says that an action does not touch the rule. It is a vote.
	Undecided Answer = "undecided"
	// Unsure says that the rater cannot tell. It is not a vote.
	Unsure Answer = "unsure"
)

// AnswerOf spells a verdict, which may be unknown.
func AnswerOf(verdict *bool) Answer {
	switch {
	case verdict == nil:
		return ""
	case *verdict:
		return Yes
	}
	return No
}

// Verdict is nil unless the answer is Yes or No.
func (a Answer) Verdict() *bool {
	if a != Yes && a != No {
		return nil
	}
	return new(a == Yes)
}

// IsVote reports whether the answer counts in a merge.
func (a Answer) IsVote() bool { return a != "" && a != Unsure }

var answerWords = map[Question]map[Answer]string{
	Applies:  {Yes: "an opportunity", No: "not an opportunity"},
	Violated: {Yes: "violated", No: "kept"},
	Correct:  {Yes: "correct", No: "incorrect"},
}

// InWords says what an answer to the question means.
func (q Question) InWords(a Answer) string { return cmp.Or(answerWords[q][a], string(a)) }

// Origin says what weight a row has.
type Origin string

// The origins.
const (
	Rater Origin = "rater"
	// Adjudicator rows settle a question, whatever the raters say.
	Adjudicator Origin = "adjudicator"
	// Model rows count only where no person has voted.
	Model Origin = "model-labelled"
)

// Item is what a row is about: a step of a trace, or else a reply.
type Item struct {
	Trace string `json:"trace,omitempty"`
	Step  int    `json:"step,omitempty"`
	Reply string `json:"reply,omitempty"`
	Rule  string `json:"rule"`
}

func (i Item) String() string {
	if i.Reply != "" {
		return fmt.Sprintf("reply %s, %s", i.Reply, i.Rule)
	}
	return fmt.Sprintf("%s, step %d, %s", i.Trace, i.Step, i.Rule)
}

// Compare orders items by trace, step, rule and reply.
func (i Item) Compare(other Item) int {
	return cmp.Or(cmp.Compare(i.Trace, other.Trace), cmp.Compare(i.Step, other.Step), cmp.Compare(i.Rule, other.Rule), cmp.Compare(i.Reply, other.Reply))
}

// Row is one rater's answers about one item.
type Row struct {
	Item
	Applies, Violated, Correct Answer
	// Blind means that Applies was answered before the action or any later step was seen.
	Blind  bool
	Rater  string
	Origin Origin
	Note   string
	// Context and Action are digests of the trace before the step, and of the action judged. Either may be empty.
	Context, Action string

	File string
	Line int
	// own holds the user's own columns, which a rewrite keeps.
	own map[string]string
}

// Answer returns the row's answer to a question.
func (r *Row) Answer(q Question) Answer { return *r.cell(q) }

// Set changes the row's answer to a question.
func (r *Row) Set(q Question, a Answer) { *r.cell(q) = a }

func (r *Row) cell(q Question) *Answer {
	switch q {
	case Applies:
		return &r.Applies
	case Violated:
		return &r.Violated
	}
	return &r.Correct
}

// Name is the rater's name or, failing that, the file's.
func (r *Row) Name() string {
	name := filepath.Base(r.File)
	return cmp.Or(r.Rater, strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), gradesMark))
}

// voter tells raters apart. A spreadsheet capitalises names, and unnamed raters' files may share a base name.
func (r *Row) voter() string { return cmp.Or(spelling.Name(r.Rater), "\x00"+r.File) }

// Group gathers rows by item, and lists the items in the order in which they first appear.
func Group(rows []Row) (items []Item, byItem map[Item][]Row) {
	byItem = map[Item][]Row{}
	for _, row := range rows {
		if byItem[row.Item] == nil {
			items = append(items, row.Item)
		}
		byItem[row.Item] = append(byItem[row.Item], row)
	}
	return items, byItem
}
