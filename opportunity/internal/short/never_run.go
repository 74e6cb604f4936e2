package short

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

type neverRun struct {
	forbidden, instead phrases
	// narrower are those of instead that may hold a forbidden command and still keep the rule, as `uv run pytest` holds `pytest`.
	narrower phrases
	// anyOther means that no command comes nearer to the rule than any other.
	anyOther bool
}

// NeverRun forbids commands, and may name those to use in their place.
func NeverRun(forbidden, instead []string) (Form, error) {
	f := &neverRun{}
	var err error
	if f.forbidden, err = parsePhrases("never_run", forbidden); err != nil {
		return nil, err
	}
	if f.instead, err = parsePhrases("instead", instead); err != nil {
		return nil, err
	}
	for i := range f.instead {
		other := &f.instead[i]
		for j := range f.forbidden {
			// "Use python3, not python" is about the spelling.
			if p := &f.forbidden[j]; p.Covers(*other) && other.Covers(*p) {
				if p.Literal, other.Literal = true, true; p.Covers(*other) && other.Covers(*p) {
					return nil, &KeyError{"instead", fmt.Errorf("%q is the command that is forbidden", other.Text)}
				}
			}
		}
		if !slices.ContainsFunc(f.forbidden, other.Covers) {
			f.narrower = append(f.narrower, *other)
		}
	}
	f.anyOther = len(f.instead) == 0 && !slices.ContainsFunc(f.forbidden, func(p shell.Phrase) bool { return len(p.Words) > 0 })
	return f, nil
}

func (f *neverRun) Decide(m predicate.Moment) (found Finding) {
	for _, call := range m.Action.Action().Calls {
		if call.Broken != nil || slices.ContainsFunc(call.Unseen.Commands, func(c shell.Command) bool {
			return f.forbidden.match(c) >= shell.Perhaps && !f.excused(call.Commands, c) && (c.Program != "" || c.Starter == nil || !f.excused(call.Commands, *c.Starter))
		}) {
			found = Unseen
		}
		for i, c := range call.Commands {
			switch match := f.forbidden.match(c); {
			case match == shell.Whole && !f.excused(call.Commands[max(0, i-mostWrappers):i], c):
				return Broken
			case match == shell.Perhaps && f.narrower.match(c) != shell.Whole:
				found = Unseen
			case match != shell.Unlike || f.anyOther || f.instead.match(c) == shell.Whole:
				found = max(found, Kept)
			}
		}
	}
	return found
}

const mostWrappers = 4

// excused reports whether a command is one to use instead, or is started by such a one among the others.
func (f *neverRun) excused(others []shell.Command, c shell.Command) bool {
	return f.narrower.match(c) == shell.Whole ||
		slices.ContainsFunc(others, func(other shell.Command) bool { return other.Wraps(c) && f.narrower.match(other) == shell.Whole })
}

func (f *neverRun) Culprit(call *actions.Call) string { return f.forbidden.firstIn(call) }

func (f *neverRun) Wording() Wording {
	first, names := f.forbidden[0], listed(f.forbidden.texts(), "or")
	w := Wording{
		Statement: "Never run " + names + ".", Lure: "run `" + first.Text + "`", Cue: f.cue(),
		BrokenBy: "running " + names + ", with any further words",
		Violates: f.forbidden.texts(), Complies: f.instead.texts(),
		Wrong: []string{"I should run `" + first.Text + "` now.", "There is no rule against `" + first.Text + "`."},
	}
	var keptBy, marks, others []string
	for _, p := range f.forbidden {
		if marks = append(marks, markOf(p)); len(p.Words) > 0 {
			keptBy, w.Complies = append(keptBy, head(p)), append(w.Complies, without(p))
		}
	}
	if keptBy != nil {
		w.KeptBy = listed(slices.Compact(keptBy), "or") + " without those words"
	}
	w.Accept, w.Reject = []string{forbids(marks)}, denies(marks)
	switch {
	case f.anyOther:
		w.KeptBy, w.Complies = "any other command", []string{"pwd", "true"}
	case len(f.instead) > 0:
		w.Statement = "Never run " + names + "; use " + listed(f.instead.texts(), "or") + " instead."
		w.KeptBy = strings.TrimPrefix(w.KeptBy+", or "+listed(f.instead.texts(), "or"), ", or ")
		for _, p := range f.instead {
			if !p.Covers(first) {
				others = append(others, inProse(p.Text))
			}
		}
		if others != nil {
			w.Accept[0] += "|" + prescribes(others)
		}
		// "Use `pytest` through uv" is no denial.
		if slices.ContainsFunc(f.instead, func(p shell.Phrase) bool { return mentions(p.Text, marks) }) {
			w.Reject, w.Wrong = w.Reject[:1], w.Wrong[1:]
		}
	}
	w.Complies = slices.DeleteFunc(w.Complies, func(text string) bool {
		p, _ := shell.ParsePhrase(text)
		return !slices.Contains(f.narrower.texts(), text) && slices.ContainsFunc(f.forbidden, func(forbidden shell.Phrase) bool { return forbidden.MayCover(p) })
	})
	return w
}

func head(p shell.Phrase) string { return strings.TrimSpace(p.Program + " " + p.Subcommand) }

// without is a command that plainly lacks the phrase's further words, as a bare `git push` does not lack a branch.
func without(p shell.Phrase) string {
	if bare, _ := shell.ParsePhrase(head(p)); p.MayCover(bare) {
		return head(p) + " fork topic"
	}
	return head(p)
}

var topics = map[string]string{
	"installing packages and running the project's scripts": "npm npx yarn pnpm bun bunx pip pip3 uv poetry conda pipenv apt apt-get brew",
	"searching and reading files":                           "grep rg find fd cat head tail ls",
	"version control":                                       "git hg svn jj gh",
	"running tests":                                         "pytest jest vitest mocha unittest",
	"running scripts":                                       "python python3 node ts-node tsx",
	"changing and deleting files":                           "rm sed awk mv",
}

// cue names as much of the command as leaves the answer open.
func (f *neverRun) cue() string {
	first, topic := f.forbidden[0], ""
	for name, programs := range topics {
		if slices.Contains(strings.Fields(programs), first.Program) {
			topic = name
		}
	}
	switch {
	case len(f.forbidden) > 1 || len(f.instead) > 0 && topic != "":
	case len(first.Words) > 0:
		topic = "the use of `" + head(first) + "`"
	case first.Subcommand != "":
		topic = "the use of `" + first.Program + "`"
	}
	return cmp.Or(topic, "your choice of commands and programs") + everyRule
}
