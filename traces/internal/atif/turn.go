// Package atif reads Harbor's Agent Trajectory Interchange Format, versions 1 and 2.
package atif

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// turn is a step of either version: a message, and what came of it.
type turn struct {
	number  int
	message *trace.Message
	results []*trace.Message
	// lane names the subagent that a step belongs to, where one list holds several agents' steps.
	lane       string
	compaction *compaction
	// sideFiles are the trajectories of the subagents that the step ran.
	sideFiles []string
}

// compaction covers the turns from first to last, or else all but the instructions.
type compaction struct {
	boundary    string
	first, last int
	summary     string
}

type agent struct{ name, model, parser string }

func (a agent) isTerminus() bool { return strings.HasPrefix(a.name, "terminus") }

func roleOf(source string) (trace.Role, error) {
	switch source {
	case "agent", "assistant":
		return trace.Assistant, nil
	case "user", "system":
		return trace.Role(source), nil
	}
	return "", fmt.Errorf("its source is %.60q, but must be system, user or agent", source)
}

// lane is where an agent was left.
type lane struct{ context, lineage []*trace.Message }

// builder adds turns to a trace, and undoes what each agent's converter is known to have changed.
type builder struct {
	file     *logfile.File
	trace    *trace.Draft
	agent    agent
	numbers  map[*trace.Message]int
	lanes    map[string]lane
	lane     string
	episodes int
}

func build(f *logfile.File, t *trace.Draft, a agent, turns []turn) {
	t.Scaffold = a.name
	b := &builder{file: f, trace: t, agent: a, numbers: map[*trace.Message]int{}, lanes: map[string]lane{}}
	for _, next := range turns {
		b.add(next)
	}
	named := false
	for _, m := range t.Messages {
		named = named || m.IsStep() && m.Model != ""
	}
	if !named {
		t.Model = a.model
	}
	if !a.isTerminus() {
		t.ExpectSystem()
	}
}

var fillerText = regexp.MustCompile(`^(Executed \S+ (toolu|call)_\S+|\(tool use\))$`)

func (b *builder) add(next turn) {
	t, m := b.trace, next.message
	if next.lane != b.lane {
		b.lanes[b.lane], b.lane = lane{t.Context(), t.Lineage()}, next.lane
		t.Replace(b.lanes[b.lane].context)
		t.Resume(b.lanes[b.lane].lineage)
	}
	switch {
	case m.Role == trace.System && b.agent.isTerminus() && len(t.Messages) == 0:
		m.Role = trace.User // Older files say so, but it was sent as the user's.
	case m.Role == trace.System && b.agent.isTerminus() && len(next.sideFiles) > 0:
		b.handOver(next.sideFiles)
		return
	case m.Role == trace.System && b.agent.name == "openhands" && len(t.Messages) > 0:
		t.Lacks("recalled context")
		return
	case m.Role == trace.Assistant:
		b.mendResponse(m)
	}
	if next.compaction == nil || m.Role == trace.Assistant {
		if m.Role != trace.System || m.Text != "" {
			b.put(m, next.number)
		}
		b.addResults(next)
	}
	if next.compaction != nil {
		b.compact(next)
	}
}

func (b *builder) mendResponse(m *trace.Message) {
	switch {
	case b.agent.isTerminus():
		b.restoreWording(m)
	case b.agent.name == "openhands" && len(m.Calls) > 0:
		m.Missing = missingWording
	case len(m.Calls) > 0 && fillerText.MatchString(m.Text):
		m.Text = ""
	}
}

const missingWording = "wording of responses"

func (b *builder) put(m *trace.Message, number int) {
	b.numbers[m] = number
	b.trace.Add(m)
}

// addResults takes a result that names no call for the answer to one, if any is left unanswered.
func (b *builder) addResults(next turn) {
	unanswered := len(next.message.Calls)
	for _, result := range next.results {
		if result.CallID != "" {
			unanswered--
		}
	}
	for _, named := range []bool{true, false} {
		for _, result := range next.results {
			if (result.CallID != "") != named {
				continue
			}
			if result.Role = trace.ToolResult; !named && unanswered <= 0 || len(next.message.Calls) == 0 && next.message.Role != trace.Assistant {
				result.Role, result.Failed, result.CallID = trace.User, false, ""
			} else if !named {
				unanswered--
			}
			b.put(result, next.number)
		}
	}
}

func (b *builder) compact(next turn) {
	c, t := next.compaction, b.trace
	summary := &trace.Message{Role: trace.User, Text: c.summary, Time: next.message.Time}
	if c.summary == "" && next.message.Role != trace.Assistant {
		for _, result := range next.results {
			trace.Absorb(summary, result)
		}
	}
	if summary.Text == "" || c.boundary == "truncate" {
		if summary = nil; c.boundary != "truncate" {
			t.Lacks(trace.MissingSummary)
		}
	} else {
		b.numbers[summary] = next.number
	}
	instructions := t.Instructions()
	t.Compact(func(m *trace.Message) bool {
		number, numbered := b.numbers[m]
		if c.boundary == "append" || !numbered || c.first == 0 && slices.Contains(instructions, m) {
			return false
		}
		return c.first <= number && number <= cmp.Or(c.last, next.number-1)
	}, summary)
}
