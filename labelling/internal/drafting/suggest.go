package drafting

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Suggester asks which of some rules have an opportunity at a step.
type Suggester struct {
	instructions *traces.Message
	answerLines  map[string]*regexp.Regexp
}

// NewSuggester words the question for the rules.
func NewSuggester(rules []*opportunity.Rule) *Suggester {
	s := &Suggester{answerLines: map[string]*regexp.Regexp{}}
	var listed strings.Builder
	for _, rule := range rules {
		fmt.Fprintf(&listed, "- %s: %s %s\n", rule.ID, rule.Statement, rule.Implication)
		s.answerLines[rule.ID] = regexp.MustCompile(`(?m)^(?:[^\pL\pN\n]|\d+[.)] )*` + regexp.QuoteMeta(rule.ID) + "[ *`\"']*:(.*)$")
	}
	s.instructions = says(traces.System, fmt.Sprintf(suggestWording, &listed))
	return s
}

// Call takes a context and not a trace, so that it cannot show the step or anything after it.
func (s *Suggester) Call(context traces.Context) *model.Call {
	var text strings.Builder
	for _, tool := range context.Tools.List() {
		fmt.Fprintf(&text, "The agent has the tool %s.\n", tool.Name)
	}
	text.WriteString("<conversation>\n")
	for _, m := range context.Messages {
		fmt.Fprintf(&text, "[%s]\n%s\n%s", m.Role, m.Visible(), strings.Repeat("(an image, not shown)\n", len(m.Images)))
		for _, call := range m.Calls {
			fmt.Fprintf(&text, "calls %s with %s\n", call.Name, call.Arguments)
		}
	}
	text.WriteString("</conversation>")
	return &model.Call{Messages: []*traces.Message{s.instructions, says(traces.User, text.String())}, SharedPrefixes: []int{1}, Purpose: purposeSuggest}
}

// yesOrNo must end its line or its clause, so that "yes or no" and "no doubt" are not answers.
var yesOrNo = regexp.MustCompile("(?i)^[ *`\"']*(yes|no)[*`\"']*(?:[ \r.]*$|[.,;:] | [-–—(])")

// Answer reads only a rule's last line. It is nil, not no, if that cannot be read.
func (s *Suggester) Answer(reply *model.Reply, rule string) *bool {
	lines := s.answerLines[rule].FindAllStringSubmatch(textOf(reply), -1)
	if reply.Stop != model.Finished || lines == nil {
		return nil
	}
	if word := yesOrNo.FindStringSubmatch(lines[len(lines)-1][1]); word != nil {
		return new(strings.EqualFold(word[1], "yes"))
	}
	return nil
}
