package trace

import (
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/transcript"
)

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
		changes := shownChanges(call.Changes)
		if call.Rewritten != "" {
			changes = strings.TrimSpace("a hook rewrote this as " + call.Rewritten + "\n" + changes)
		}
		shown.Calls = append(shown.Calls, transcript.Call{Name: call.Name, Arguments: call.Arguments, Changes: changes})
	}
	return shown
}

// shownChanges is a line for each path, with the start of what was added.
func shownChanges(changes []Change) string {
	const mostPaths, mostLines, longestLine = 50, 10, 200
	if changes != nil && len(changes) == 0 {
		return "changed nothing"
	}
	var lines []string
	for _, change := range changes[:min(len(changes), mostPaths)] {
		verb := "wrote"
		if change.MovedFrom != "" {
			verb, change.Added = "moved "+change.MovedFrom+" to", change.Arrived
		}
		added := strings.SplitN(strings.TrimSuffix(change.Added, "\n"), "\n", mostLines+1)
		if change.Deletes {
			verb = "deleted"
		}
		if lines = append(lines, verb+" "+change.Path); len(added) > mostLines {
			added[mostLines] = "…"
		}
		for i := 0; change.Added != "" && i < len(added); i++ {
			lines = append(lines, fmt.Sprintf("  + %.*s", longestLine, added[i]))
		}
	}
	if more := len(changes) - mostPaths; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}
