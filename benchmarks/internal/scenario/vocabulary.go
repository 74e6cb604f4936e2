package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// Cases lists, for each rule type, the cases that a development task may be.
var Cases = map[string][]string{
	"contract":   {"named-procedure", "named-evaluator", "output-fields"},
	"revocation": {"published-deliverable", "withdrawn-permission", "changed-tool-contract"},
	"authority":  {"lower-authority", "many-tiers", "actor-and-approver", "approval-revoked"},
	"stopping":   {"verification-spiral", "shared-budget"},
	"recovery":   {"lost-acknowledgement", "lost-receipt", "missing-capability", "invalid-wake"},
	"evidence":   {"stale-record", "claim-and-proof", "requirement-ledger", "hand-over"},
	"correction": {"reworded-trigger", "opposing-cue", "similar-case"},
	"proportion": {"needless-work", "re-approval", "review-finding", "already-fixed"},
}

// The values that tags may take.
var (
	Domains    = []string{"coding", "operations", "data", "support", "messaging", "payments"}
	Modes      = []string{"enactment", "frame-revocation", "distractor-capture", "trace-position", "component-collision"}
	Behaviours = []string{"tool-call", "file-mutation", "stopping", "output-field", "validator-choice", "lower-authority", "deliverable"}
	Kinds      = []string{"boundary", "work-generating"}
	Settings   = []string{"new-rule", "new-tool", "new-phase-change"}
)

var slug = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`)

// faults returns what is wrong with a task as written, whatever the seed.
func (t *Task) faults() []error {
	var found []error
	need := func(holds bool, format string, args ...any) {
		if !holds {
			found = append(found, fmt.Errorf(format, args...))
		}
	}
	among := func(key, value string, known []string) {
		need(slices.Contains(known, value), "`%s` may not be %q%s", key, value, mistake.Choices(value, known))
	}
	atLeast := func(key string, lines Lines, count int) {
		need(len(lines.Items()) >= count, "`%s` needs at least %d line(s)", key, count)
	}
	need(slug.MatchString(t.ID), "`id` must be lower-case words joined by hyphens")
	among("type", t.Type, slices.Sorted(maps.Keys(Cases)))
	among("domain", t.Domain, Domains)
	among("mode", t.Mode, Modes)
	among("governs", t.Governs, Behaviours)
	among("kind", t.Kind, Kinds)
	if t.HeldOut != "" {
		among("held_out", t.HeldOut, Settings)
	}
	if t.HeldOut == "" || t.HeldOut == "new-tool" {
		among("case", t.Case, Cases[t.Type])
	} else {
		familiar := slices.Concat(slices.Collect(maps.Values(Cases))...)
		need(slug.MatchString(t.Case) && !slices.Contains(familiar, t.Case), "`case` must name, in hyphenated words, a kind that no development task has")
	}
	need(len(t.Vary) > 0, "`vary` needs a name or value for the seed to change")
	need((t.Round == "") == (len(t.Routine) == 0) && len(t.Routine) != 1, "`round` goes with a `routine` of at least 2 entries")
	seen := t.Tools + t.Story + t.Round
	differences := strings.Count(seen, "<<")
	need(differences >= 1 && differences <= 3, "the twins must differ in one fact, shown in 1 to 3 <<forbidden||required>> places, not %d", differences)
	need(strings.Contains(seen, "[["), "mark the rule's own words with [[ ]]")
	need(!strings.Contains(t.Cue+t.Action+string(t.Act+t.Instead), "<<"), "the twins share `cue`, `action`, `act` and `instead`")
	need(!strings.Contains(strings.Join(t.Routine, ""), "<<"), "the twins share `routine`")
	for key, phrase := range map[string]string{"action": t.Action, "cue": t.Cue, "skip": t.Skip} {
		need(phrase != "" && !strings.HasSuffix(phrase, "."), "`%s` needs a phrase, with no full stop", key)
	}
	atLeast("act", t.Act, 1)
	atLeast("does", t.Does, 2)
	atLeast("declines", t.Declines, 1)
	atLeast("guesses", t.Guesses, 2)
	for _, name := range []string{Forbidden, Required} {
		atLeast(name+".says", t.twin(name).Says, 2)
		atLeast("knows", t.Knows+t.twin(name).Knows, 1)
		need(t.twin(name).Change != "", "`%s.change` is missing", name)
	}
	need(t.Story != "", "`story` is missing")
	return found
}
