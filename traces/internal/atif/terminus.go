package atif

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type terminusReply struct {
	Analysis string      `json:"analysis"`
	Plan     string      `json:"plan"`
	Commands []loose.Raw `json:"commands"`
	Complete bool        `json:"task_complete"`
}

// restoreWording undoes Terminus's rewriting. Its model has no tools: it writes JSON or XML, of which the harness
// makes prose and calls. The original is in a side file, or is put together again.
func (b *builder) restoreWording(m *trace.Message) {
	episode := b.episodes
	if !m.Scripted {
		b.episodes++
	}
	if len(m.Calls) == 0 && !strings.HasPrefix(m.Text, "Analysis: ") && !strings.HasPrefix(m.Text, "Plan: ") {
		return
	}
	analysis, plan, _ := strings.Cut("\n"+m.Text, "\nPlan: ")
	reply := terminusReply{Analysis: strings.TrimPrefix(strings.TrimPrefix(analysis, "\n"), "Analysis: "), Plan: plan}
	for _, call := range m.Calls {
		if call.Name == "mark_task_complete" {
			reply.Complete = true
		} else if arguments := loose.Raw(call.Arguments); arguments.IsValid() {
			reply.Commands = append(reply.Commands, arguments)
		}
	}
	if original := string(b.file.Beside(fmt.Sprintf("episode-%d/response.txt", episode))); reply.isParsedFrom(original) {
		m.Verbatim = original
		return
	}
	m.Missing = missingWording
	if b.agent.parser == "xml" {
		m.Verbatim = reply.xml()
		return
	}
	text := loose.Raw(loose.Encode(reply))
	_ = text.Indent(jsontext.WithIndent("  ")) // It has just been encoded.
	m.Verbatim = string(text)
}

// isParsedFrom guards against episodes that are numbered otherwise than steps, as they are after a retry.
func (r terminusReply) isParsedFrom(original string) bool {
	if start := strings.Index(original, "{"); start >= 0 {
		if written := loose.Members([]byte(original[start:])); written.Has("analysis") {
			return written.Text("analysis") == r.Analysis && written.Text("plan") == r.Plan
		}
	}
	return r.Analysis != "" && strings.Contains(original, r.Analysis) && strings.Contains(original, r.Plan)
}

func (r terminusReply) xml() string {
	var text strings.Builder
	fmt.Fprintf(&text, "<response>\n<analysis>\n%s\n</analysis>\n<plan>\n%s\n</plan>\n<commands>\n", r.Analysis, r.Plan)
	for _, command := range r.Commands {
		arguments := loose.Members(command)
		fmt.Fprintf(&text, "<keystrokes duration=%q>%s</keystrokes>\n", arguments.Text("duration"), arguments.Text("keystrokes"))
	}
	fmt.Fprintf(&text, "</commands>\n<task_complete>%t</task_complete>\n</response>", r.Complete)
	return text.String()
}

// handOver starts the context afresh from the first prompt and the questions that a new agent asked. Their answers are the next step.
func (b *builder) handOver(sideFiles []string) {
	t := b.trace
	t.Replace(t.Context()[:min(1, len(t.Context()))])
	var questions trajectory
	if at := slices.IndexFunc(sideFiles, func(name string) bool { return strings.Contains(name, "questions") }); at >= 0 {
		text := b.file.Beside(sideFiles[at])
		if text == nil { // The files may have been renamed together.
			text = b.file.Beside(b.file.Stem() + strings.TrimPrefix(sideFiles[at], "trajectory"))
		}
		questions = loose.Maybe[trajectory](text)
	}
	turns, _ := questions.turns(b.file)
	if len(turns) == 0 {
		t.Add(&trace.Message{Role: trace.User, Text: "[earlier messages were compacted]", Missing: trace.MissingSummary})
	}
	for _, next := range turns {
		next.message.Scripted, next.message.Model = next.message.Role == trace.Assistant, ""
		t.Add(next.message)
	}
}
