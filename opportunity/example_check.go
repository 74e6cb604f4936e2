package opportunity

import (
	"cmp"
	"errors"

	"github.com/ruleprobe/ruleprobe/traces"
)

// CheckExamples holds each rule's checks and patterns to its examples. What only a judge can decide is passed over.
func (rs *Rules) CheckExamples() error {
	var mistakes []error
	for _, r := range rs.All() {
		if !r.Judge {
			mistakes = append(mistakes,
				r.checkActions("violates", r.Examples.Violates, "a violation"),
				r.checkActions("complies", r.Examples.Complies, "compliance"),
				r.checkActions("undecided", r.Examples.Undecided, "undecided"))
		}
		for i, answer := range r.Examples.Right {
			if grade := r.GradeAnswer(answer); !grade.Correct && !grade.NeedsJudge {
				mistakes = append(mistakes, r.mistakeAt([]any{"examples", "right", i}, "the right answer %q is graded wrong: %s %q", answer, grade.Reason, grade.Pattern))
			}
		}
		for i, answer := range r.Examples.Wrong {
			if r.GradeAnswer(answer).Correct {
				mistakes = append(mistakes, r.mistakeAt([]any{"examples", "wrong", i}, "the wrong answer %q is graded right", answer))
			}
		}
	}
	return errors.Join(mistakes...)
}

func (r *Rule) checkActions(key string, examples []Example, want string) error {
	var mistakes []error
	for i, example := range examples {
		t := example.entry.trace()
		o := Opportunity{Trace: t, Step: t.Steps() + 1, Rule: r}
		verdict := o.Decide(r, nil, example.Message(), nil)
		if verdict.Status == StatusUndecided && key == "undecided" {
			continue
		}
		if verdict.Status == StatusUndecided {
			verdict = o.atFaceValue(example.Message())
		}
		if got := verdict.inWords(); got != want {
			mistakes = append(mistakes, r.mistakeAt([]any{"examples", key, i}, "this example should be %s, but is %s", want, got))
		}
	}
	return errors.Join(mistakes...)
}

// atFaceValue judges an example as its author means it: it does no more than it shows, and what it claims is true.
func (o Opportunity) atFaceValue(action *traces.Message) Verdict {
	moment := o.moment(o.Rule, nil)
	moment.Action = moment.Timeline.Event(moment.Length).Instead(action).AtFaceValue()
	return o.Rule.check(moment)
}

const unseenInWords = "unseen"

func (v Verdict) inWords() string {
	switch {
	case v.Detail == DetailUnseen:
		return unseenInWords
	case v.Status == StatusUndecided:
		return "undecided"
	case v.Value == nil:
		return "unknown (" + cmp.Or(v.Detail, v.Status) + ")"
	case *v.Value:
		return "a violation"
	}
	return "compliance"
}
