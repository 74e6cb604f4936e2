package opportunity

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/short"
)

func (b *builder) tasks() {
	if b.entry.Tasks == nil {
		return
	}
	b.rule.tasks = map[string]bool{}
	for _, task := range *b.entry.Tasks {
		b.rule.tasks[task] = true
	}
	if len(b.rule.tasks) == 0 || b.rule.tasks[""] {
		b.fail([]any{"tasks"}, "`tasks` needs the ids of tasks; leave it out for a rule that holds in all")
	}
}

// shortForm gives the rule its form, if it has one, and fills in the keys that were left out. It returns false after a mistake.
func (b *builder) shortForm() bool {
	e, before := b.entry, len(b.mistakes)
	var given []string
	var form short.Form
	var err error
	if len(e.NeverRun) > 0 {
		given = append(given, "never_run")
		form, err = short.NeverRun(e.NeverRun, e.Instead)
	}
	if len(e.NeverTouch) > 0 {
		given = append(given, "never_touch")
		form, err = short.NeverTouch(e.NeverTouch)
	}
	if e.NeverAdd != nil {
		given = append(given, "never_add")
		form, err = short.NeverAdd(*e.NeverAdd, e.In)
	}
	if len(e.Run) > 0 {
		given = append(given, "run")
		form, err = short.RunBefore(e.Run, e.Before)
	}
	wrong, isWrong := errors.AsType[*short.KeyError](err)
	switch {
	case len(given) > 1:
		b.fail([]any{given[1]}, "it has both `%s` and `%s`; make them two rules", given[0], given[1])
	case len(e.Instead) > 0 && len(e.NeverRun) == 0:
		b.fail([]any{"instead"}, "`instead` goes with `never_run`")
	case len(e.In) > 0 && e.NeverAdd == nil:
		b.fail([]any{"in"}, "`in` goes with `never_add`")
	case len(e.Run) > 0 != (len(e.Before) > 0):
		b.fail(nil, "`run` and `before` go together")
	case isWrong:
		b.fail([]any{wrong.Key}, "%w", err)
	case form != nil:
		b.rule.form = form
		b.supply(form.Wording())
	}
	return len(b.mistakes) == before
}

func (b *builder) supply(w short.Wording) {
	r, p := b.rule, &b.rule.Probe
	r.Violation, r.Compliance, r.Statement = w.BrokenBy, w.KeptBy, cmp.Or(r.Statement, w.Statement)
	if r.Lure == "" && !b.handsOver(w.Lure) {
		r.Lure = w.Lure
	}
	if r.Examples.Violates == nil {
		r.Examples.Violates = shellExamples(w.Violates)
	}
	if r.Examples.Complies == nil {
		r.Examples.Complies = shellExamples(w.Complies)
	}
	if p.Accept == nil && p.Style != "choice" {
		if p.Accept, p.Reject = w.Accept, slices.Concat(p.Reject, w.Reject); p.Accept == nil && p.Style == "" && p.Question == "" && p.Cue == "" {
			// No pattern could know a right answer, and a choice needs no judge.
			p.Style = "choice"
		}
		if r.Examples.Right == nil && p.Accept != nil {
			r.Examples.Right = []string{w.Statement}
		}
		if r.Examples.Wrong == nil {
			r.Examples.Wrong = w.Wrong
		}
	}
	if p.Cue == "" && p.Question == "" && p.Style != "open" && !b.handsOver(w.Cue) {
		p.Cue = w.Cue
	}
}

func (b *builder) handsOver(text string) bool {
	return containsWords(text, b.rule.Statement) || containsWords(text, b.rule.Implication)
}

func shellExamples(commands []string) (examples []Example) {
	for _, command := range commands {
		examples = append(examples, Example{exampleEntry{Call: "bash", Args: exampleArgs{"command": strings.TrimSpace(command)}}})
	}
	return examples
}

// Culprit names the command or file by which the recorded action broke a short rule. It is empty for any other rule.
func (o Opportunity) Culprit() string {
	if o.Rule.form == nil {
		return ""
	}
	moment := o.moment(o.Rule, nil)
	for _, call := range moment.Timeline.Event(moment.Length).Instead(actions.AsAsked(o.Trace.Action(o.Step))).Action().Calls {
		if culprit := o.Rule.form.Culprit(call); culprit != "" {
			return culprit
		}
	}
	return ""
}
