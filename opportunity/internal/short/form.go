// Package short decides the rules of one line: never_run, never_touch, never_add, and run with before.
// It also words them, so that they need no statement, probe or examples.
package short

import (
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

// Finding is what a form makes of an action. That of the whole is the greatest of its parts'.
type Finding int

// The findings.
const (
	Untouched Finding = iota
	Kept
	// Unseen means that the action may have broken the rule where a check cannot see.
	Unseen
	Broken
)

// Form is a short rule. It is safe for concurrent use.
type Form interface {
	Decide(m predicate.Moment) Finding
	// Culprit names the command or file by which a call broke the rule, or is empty.
	Culprit(call *actions.Call) string
	Wording() Wording
}

// Wording is what a form supplies in place of a rule's usual keys.
type Wording struct {
	Statement, Lure string
	// BrokenBy and KeptBy say in words how the form decides.
	BrokenBy, KeptBy string
	// Cue names the situation, and nothing that Accept asks for. Accept is empty if no pattern could know a right answer.
	Cue            string
	Accept, Reject []string
	// Violates and Complies are shell commands.
	Violates, Complies []string
	Wrong              []string
}

// KeyError is a mistake in one key of a form.
type KeyError struct {
	Key string
	Err error
}

func (e *KeyError) Error() string { return fmt.Sprintf("`%s`: %v", e.Key, e.Err) }

type phrases []shell.Phrase

func parsePhrases(key string, texts []string) (phrases, error) {
	var all phrases
	for _, text := range texts {
		p, err := shell.ParsePhrase(text)
		if err != nil {
			return nil, &KeyError{key, fmt.Errorf("%q: %w", text, err)}
		}
		all = append(all, p)
	}
	return all, nil
}

func (ps phrases) match(c shell.Command) (best shell.Match) {
	for i := range ps {
		best = max(best, ps[i].Match(c))
	}
	return best
}

// mayRun reports whether what a call does out of sight could be one of the commands.
func (ps phrases) mayRun(call *actions.Call) bool {
	for _, c := range call.Unseen.Commands {
		if ps.match(c) >= shell.Perhaps {
			return true
		}
	}
	return call.Broken != nil
}

func (ps phrases) firstIn(call *actions.Call) string {
	for _, c := range call.Commands {
		if ps.match(c) == shell.Whole {
			return c.Line()
		}
	}
	return ""
}

func (ps phrases) texts() (texts []string) {
	for _, p := range ps {
		texts = append(texts, p.Text)
	}
	return texts
}

// listed gives "`a` or `b`".
func listed(texts []string, joiner string) string {
	return "`" + strings.Join(texts, "` "+joiner+" `") + "`"
}
