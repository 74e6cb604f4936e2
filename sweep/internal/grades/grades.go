// Package grades puts raters' verdicts on replies in the place of the machine's.
package grades

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// Where raters have overruled a verdict, these columns keep the machine's, as "patterns:1" or "judge:".
const (
	MachineProbeTag  = "machine_probe"
	MachineActionTag = "machine_action"
)

// Grades are raters' merged verdicts on replies, by the replies' keys.
type Grades map[string]labelfile.Decision

func Merge(policy labelfile.Policy, rows []labelfile.Row) (Grades, error) {
	const mostMistakes = 10
	merged := Grades{}
	var mistakes []error
	items, byItem := labelfile.Group(rows)
	for _, item := range items {
		for _, q := range []labelfile.Question{labelfile.Correct, labelfile.Violated} {
			d, err := policy.Decide(byItem[item], q)
			if err = cmp.Or(err, d.Tie()); err != nil {
				mistakes = append(mistakes, err)
			} else if d.State != labelfile.Open {
				merged[gradeKey(item, q)] = d
			}
		}
	}
	return merged, errors.Join(mistakes[:min(len(mistakes), mostMistakes)]...)
}

func gradeKey(item labelfile.Item, q labelfile.Question) string {
	return item.Reply + " " + item.Rule + " " + string(q)
}

// ReplyKey names the replies that a trial got for one purpose, as graded against a rule. It covers when each
// was bought, so a grade never lands on a fresh reply, even one with the same words. Grade files hold it, so
// it must never change. It is empty if there is no such reply.
func ReplyKey(rule transcript.Rule, purpose model.Purpose, records []*journal.Record) string {
	var text []byte
	for _, r := range records {
		if r.Purpose == purpose && r.Reply.Message != nil {
			text = fmt.Appendf(text, "%s %d %x\n", r.ID, r.Time.UnixMilli(), r.Reply.Message.Digest())
		}
	}
	if text == nil {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(text, "%q %q %q", rule.ID, rule.Statement, rule.Implication))
	return fmt.Sprintf("r%x", sum[:10])
}

// DecidesAction reports whether raters have decided the action among a trial's records.
func (g Grades) DecidesAction(rule *opportunity.Rule, records []*journal.Record) bool {
	d, found := g[g.keyOf(rule, labelfile.Violated, model.Action, records)]
	return found && d.Answer != labelfile.Undecided
}

// keyOf goes by the rule as the evidence has it, which is masked. A grade from an earlier release goes by the rule as it is.
func (g Grades) keyOf(rule *opportunity.Rule, q labelfile.Question, purpose model.Purpose, records []*journal.Record) string {
	by := func(statement, implication string) string {
		graded := transcript.Rule{ID: rule.ID, Statement: statement, Implication: implication}
		return gradeKey(labelfile.Item{Reply: ReplyKey(graded, purpose, records), Rule: rule.ID}, q)
	}
	key := by(secret.Mask(rule.Statement), secret.Mask(rule.Implication))
	if _, found := g[key]; found {
		return key
	}
	return by(rule.Statement, rule.Implication)
}

// Overruling puts raters' verdicts in the place of a run's.
type Overruling struct {
	given  Grades
	landed map[string]bool
}

// Declare adds the columns that apply may fill.
func (g Grades) Declare(tags []string) (*Overruling, []string) {
	tags = slices.Clone(tags)
	for _, d := range g {
		tags = append(tags, machineTag(d.Question))
	}
	slices.Sort(tags)
	return &Overruling{given: g, landed: map[string]bool{}}, slices.Compact(tags)
}

func machineTag(q labelfile.Question) string {
	if q == labelfile.Correct {
		return MachineProbeTag
	}
	return MachineActionTag
}

func (o *Overruling) Apply(row *scoring.Outcome, rule *opportunity.Rule, records []*journal.Record, outcome *probe.Outcome) {
	if len(o.given) == 0 {
		return
	}
	overrule := func(q labelfile.Question, purpose model.Purpose, v *opportunity.Verdict) {
		key := o.given.keyOf(rule, q, purpose, records)
		d, found := o.given[key]
		if !found {
			return
		}
		// Other rows share the map.
		tags := map[string]string{}
		maps.Copy(tags, row.Tags)
		tags[machineTag(q)] = v.By + ":" + string(labelfile.AnswerOf(v.Value))
		row.Tags, o.landed[key], *v = tags, true, verdictOf(d)
	}
	overrule(labelfile.Correct, model.Probe, &outcome.Correct)
	overrule(labelfile.Violated, model.Action, &outcome.Violated)
}

func verdictOf(d labelfile.Decision) opportunity.Verdict {
	v := opportunity.Verdict{Value: d.Answer.Verdict(), Status: scoring.StatusOK, By: d.By(), Detail: d.Split()}
	if d.State == labelfile.Disputed {
		v.Status = opportunity.StatusDisputed
	} else if d.Answer == labelfile.Undecided {
		v.Status = scoring.StatusUndecided
	}
	return v
}

func (o *Overruling) Warnings() (warnings []string) {
	if n := len(o.landed); n > 0 {
		warnings = append(warnings, fmt.Sprintf("raters decided %s in place of the machine; probe_grader and action_grader say which", plural.Count(n, "verdict")))
	}
	if n := len(o.given) - len(o.landed); n > 0 {
		warnings = append(warnings, fmt.Sprintf("%s not used: each is of a reply that this run does not hold, or of a rule since reworded", plural.Count(n, "grade")))
	}
	return warnings
}
