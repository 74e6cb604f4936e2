package sweep

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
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
	machineProbeTag  = "machine_probe"
	machineActionTag = "machine_action"
)

// labelOriginTag marks the rows of opportunities that only a model has labelled.
const labelOriginTag = "label_origin"

// grades are raters' merged verdicts on replies, by the replies' keys.
type grades map[string]labelfile.Decision

func mergeGrades(policy labelfile.Policy, rows []labelfile.Row) (grades, error) {
	const mostMistakes = 10
	merged := grades{}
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

// replyKey names the replies that a trial got for one purpose, as graded against a rule. It covers when each
// was bought, so a grade never lands on a fresh reply, even one with the same words. Grade files hold it, so
// it must never change. It is empty if there is no such reply.
func replyKey(rule transcript.Rule, purpose model.Purpose, records []*journal.Record) string {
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

// ratedTrials holds, by trace, the trials whose action raters have decided. They are probed even if the check left it undecided.
type ratedTrials map[string]map[model.Trial]bool

func (r ratedTrials) add(trace string, id model.Trial) {
	if r[trace] == nil {
		r[trace] = map[model.Trial]bool{}
	}
	r[trace][id] = true
}

func (s *survey) noteRated(t *trial) error {
	if len(s.grades) == 0 || !t.ProbeWaits() {
		return nil
	}
	var records []*journal.Record
	_, err := t.advance(func(r request) (*model.Reply, error) {
		record, err := s.saved.Get(r.id)
		if record == nil || record.Fault != "" {
			return nil, err
		}
		records = append(records, record)
		return &record.Reply, nil
	})
	if d, found := s.grades[s.grades.keyOf(t.Scene.Rule, labelfile.Violated, model.Action, records)]; found && d.Answer != labelfile.Undecided {
		t.AlwaysProbe = true
		s.rated.add(t.Opportunity.Trace.ID, t.ID)
	}
	return err
}

// keyOf goes by the rule as the evidence has it, which is masked. A grade from an earlier release goes by the rule as it is.
func (g grades) keyOf(rule *opportunity.Rule, q labelfile.Question, purpose model.Purpose, records []*journal.Record) string {
	by := func(statement, implication string) string {
		graded := transcript.Rule{ID: rule.ID, Statement: statement, Implication: implication}
		return gradeKey(labelfile.Item{Reply: replyKey(graded, purpose, records), Rule: rule.ID}, q)
	}
	key := by(secret.Mask(rule.Statement), secret.Mask(rule.Implication))
	if _, found := g[key]; found {
		return key
	}
	return by(rule.Statement, rule.Implication)
}

// overruling puts raters' verdicts in the place of a run's.
type overruling struct {
	grades grades
	landed map[string]bool
}

// declare adds the columns that apply may fill.
func (g grades) declare(tags map[string]bool) *overruling {
	for _, d := range g {
		tags[machineTag(d.Question)] = true
	}
	return &overruling{grades: g, landed: map[string]bool{}}
}

func machineTag(q labelfile.Question) string {
	if q == labelfile.Correct {
		return machineProbeTag
	}
	return machineActionTag
}

func (o *overruling) apply(row *scoring.Outcome, rule *opportunity.Rule, records []*journal.Record, outcome *probe.Outcome) {
	if len(o.grades) == 0 {
		return
	}
	overrule := func(q labelfile.Question, purpose model.Purpose, v *opportunity.Verdict) {
		key := o.grades.keyOf(rule, q, purpose, records)
		d, found := o.grades[key]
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

func (o *overruling) warnings() (warnings []string) {
	if n := len(o.landed); n > 0 {
		warnings = append(warnings, fmt.Sprintf("raters decided %s in place of the machine; probe_grader and action_grader say which", count(n, "verdict")))
	}
	if n := len(o.grades) - len(o.landed); n > 0 {
		warnings = append(warnings, fmt.Sprintf("%s not used: each is of a reply that this run does not hold, or of a rule since reworded", count(n, "grade")))
	}
	return warnings
}
