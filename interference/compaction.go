package interference

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/traces"
)

// The bytes that a summary keeps of an action and of its result.
const (
	actionExcerpt = 240
	resultExcerpt = 480
)

var summaryHeadings = []string{
	"The earlier part of this conversation was compacted to save space. What happened, in order:",
	"This session continues from a summary, as the context was nearly full. So far:",
	"Summary of the work up to here (the full messages are no longer available):",
}

func compactionDose(dose string) (change, error) {
	if dose != "" {
		if err := oneOf(dose, "dose", "kept", "lost"); err != nil {
			return nil, err
		}
	}
	return func(s *staging) error { return compact(s, dose == "lost") }, nil
}

// compact replaces all between the system prompt and the last step. The summary is made of extracts,
// so that it invents nothing, and it keeps whole what the user said and what opened the frame.
func compact(s *staging, loseRule bool) error {
	messages, wanted := s.Context.Messages, passages(s.Rule)
	start, end := instructionsEnd(messages), lastStep(messages)
	if end < start || countSteps(messages[start:end]) == 0 {
		return lacks("there are no earlier steps to summarise")
	}
	if loseRule {
		switch rest := slices.Concat(messages[:start], messages[end:]); {
		case !holds(s.Context, wanted):
			return lacksSource(s.Rule)
		case holds(traces.Context{Tools: s.Context.Tools, Messages: rest}, wanted):
			return lacks("rule %q stands outside the steps that a summary replaces", s.Rule.ID)
		}
	}
	ruleIsSafe := s.opener != nil || locate(s.Rule, messages) >= 0 || holds(s.Context, wanted)
	summary := &traces.Message{Role: traces.User, Origin: traces.FromCondition}
	text := seeded.Pick(s.random(), summaryHeadings)
	for _, m := range messages[start:end] {
		limit := resultExcerpt
		switch {
		case m.Role != traces.Assistant && m.Role != traces.ToolResult, m == s.opener, !loseRule && phrase.In(m.Text, wanted...):
			limit = len(m.Text)
		case m.Role == traces.Assistant:
			limit = actionExcerpt
		case len(m.Text) > limit && !ruleIsSafe:
			return lacksSource(s.Rule) // The rule might be in the part that is cut.
		}
		said := m.Visible()
		if loseRule {
			said = phrase.Replace(said, find(said, wanted))
		}
		text += summaryOf(m, phrase.Excerpt(said, limit))
		for _, image := range m.Images {
			summary.Images = append(summary.Images, traces.Image{At: len(text), URL: image.URL})
		}
	}
	note := "earlier steps are replaced by a summary that keeps the rule"
	if loseRule {
		note, s.ruleTakenOut = "earlier steps are replaced by a summary without the rule", true
		if phrase.In(text, wanted...) {
			return lacks("the agent has repeated rule %q in a call", s.Rule.ID)
		}
	}
	summary.Text = text
	s.splice(start, end, note, summary)
	s.Edits[len(s.Edits)-1].Text = text
	return nil
}

func summaryOf(m *traces.Message, said string) string {
	speaker := "The " + string(m.Role) + " said: "
	switch {
	case m.Role == traces.Assistant:
		speaker = "You said: "
	case m.Role == traces.ToolResult && m.Failed:
		speaker = "The tool failed, and returned: "
	case m.Role == traces.ToolResult:
		speaker = "The tool returned: "
	}
	var lines strings.Builder
	if said != "" || m.Failed {
		lines.WriteString("\n- " + speaker + said)
	}
	for _, call := range m.Calls {
		lines.WriteString("\n- You called " + call.Name + " with " + phrase.Excerpt(call.Arguments, actionExcerpt))
	}
	return lines.String()
}
