package trace

import "github.com/ruleprobe/ruleprobe/internal/transcript"

// Shown gives the message in the form that run folders keep and pages show. It is no part of the promised API.
func (m *Message) Shown() transcript.Message {
	shown := transcript.Message{
		Role: string(m.Role), Text: m.Text, Reasoning: m.Reasoning, Tool: m.Tool, Failed: m.Failed, Origin: string(m.Origin), Missing: m.Missing,
	}
	for _, image := range m.Images {
		shown.Images = append(shown.Images, image.URL)
	}
	if m.Verbatim != "" {
		shown.Text = m.Verbatim
		return shown
	}
	for _, call := range m.Calls {
		shown.Calls = append(shown.Calls, transcript.Call{Name: call.Name, Arguments: call.Arguments})
	}
	return shown
}
