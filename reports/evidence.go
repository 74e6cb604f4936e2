package reports

import (
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Evidence supplies the exchanges behind a run's outcome rows. It must be safe for concurrent use.
type Evidence interface {
	// Transcripts returns those of one trace's trials as the JSON Lines that docs/report.md describes, or nil if there are none.
	Transcripts(trace string) ([]byte, error)
}

// ShowMessage returns a message as [Evidence] holds it and pages show it.
func ShowMessage(m *traces.Message) transcript.Message {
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
