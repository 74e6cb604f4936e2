package wire

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// phasesOf reads Responses' `phase`, or the native `phases`. Harnesses use the word for stages of their own too.
func phasesOf(message loose.Object) []trace.Phase {
	if !message.Has("phase") && !message.Has("phases") {
		return nil
	}
	phases := append(loose.Maybe[[]trace.Phase](message["phases"]), trace.Phase{Name: message.Text("phase")})
	phases = slices.DeleteFunc(phases, func(p trace.Phase) bool { return p.Name != "commentary" && p.Name != "final_answer" })
	if len(phases) == 0 {
		return nil
	}
	return phases
}

// byPhase gives an item for each phase of an assistant's text. Where an edit has moved the line at which one began, the later phase holds.
func byPhase(m *trace.Message) (items []responsesItem) {
	start, name := 0, ""
	for _, phase := range m.Phases {
		if phase.At > start && phase.At < len(m.Text) && m.Text[phase.At-1] == '\n' {
			items = append(items, responsesItem{Type: "message", Role: m.Role, Phase: name, Content: strings.TrimRight(m.Text[start:phase.At], "\n")})
			start = phase.At
		}
		name = phase.Name
	}
	return append(items, responsesItem{Type: "message", Role: m.Role, Phase: name, Content: m.Text[start:]})
}
