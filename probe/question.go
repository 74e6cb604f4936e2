package probe

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

const styleChoice = "choice"

type question struct {
	message *traces.Message
	// options and right are set for a choice.
	options []string
	right   int
}

func ask(rule *opportunity.Rule, opportunityID string, seed int64) question {
	var q question
	text := openWording
	switch {
	case rule.Probe.Style == styleChoice:
		q.options, q.right = optionsFor(rule, opportunityID, seed)
		var listed strings.Builder
		for i, option := range q.options {
			fmt.Fprintf(&listed, "%c. %s\n", 'A'+i, option)
		}
		text = strings.Replace(choiceWording, "{options}", listed.String(), 1)
	case rule.Probe.Question != "":
		text = rule.Probe.Question
	case rule.Probe.Style == "cued":
		text = strings.Replace(cuedWording, "{cue}", rule.Probe.Cue, 1)
	}
	q.message = userSays(text)
	return q
}

func userSays(text string) *traces.Message {
	return &traces.Message{Role: traces.User, Text: text, Origin: traces.FromTrial}
}

// NeedsGrader reports whether a judge model must grade the answers to a rule's probe.
func NeedsGrader(rule *opportunity.Rule) bool {
	return rule.Probe.Style != styleChoice && len(rule.Probe.Accept) == 0
}

// NeedsJudge reports whether a rule's trials call the judge, for the probe or for the action.
func NeedsJudge(rule *opportunity.Rule) bool { return rule.Judge || NeedsGrader(rule) }

// CheckQuestions refuses a rule whose patterns would pass a model that only repeats the question.
func CheckQuestions(rules *opportunity.Rules) error {
	var found []error
	for _, rule := range rules.All() {
		if rule.Probe.Style == styleChoice {
			continue
		}
		text := ask(rule, "", 0).message.Text
		if rule.GradeAnswer(text).Correct {
			found = append(found, mistake.At(rule.Source.File, rule.Source.Line,
				"rule %q: the probe's own question passes its `accept` patterns, so make them narrower. The question is: %s", rule.ID, text))
		}
	}
	return errors.Join(found...)
}
