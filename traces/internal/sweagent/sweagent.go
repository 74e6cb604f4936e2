// Package sweagent reads the trajectories of SWE-agent and mini-swe-agent.
package sweagent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Mini reads mini-swe-agent, whose messages are its whole context.
var Mini = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return strings.HasPrefix(record.Text("trajectory_format"), "mini-swe-agent") || record.Has("messages") && record.At("info", "model_stats") != nil
	},
	Read: logfile.TracePerRecord(func(_ *logfile.File, text []byte) (*trace.Draft, error) {
		run, err := loose.Decode[struct {
			Info     loose.Object `json:"info"`
			Instance loose.Text   `json:"instance_id"`
			Messages []loose.Raw  `json:"messages"`
		}](text)
		if err != nil {
			return nil, err
		}
		if run.Messages == nil {
			return nil, errors.New(`the record has no "messages"`)
		}
		t := &trace.Draft{Stem: cmp.Or(string(run.Instance), "mini-swe-agent"), Format: "mini-swe-agent", Trace: trace.Trace{
			Task: string(run.Instance), Model: run.Info.Text("config", "model", "model_name"), Scaffold: "mini-swe-agent",
		}}
		return t, (&wire.Items{Trace: t}).AddAll(run.Messages)
	}),
}

// Full reads SWE-agent.
var Full = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return record.Has("environment", "trajectory") || wire.IsMessage(loose.Members(record["history"])) && (record.Has("trajectory") || record.Has("info") || record.Has("environment"))
	},
	Read: logfile.TracePerRecord(read),
}

type entry struct {
	wire.Message
	CallIDs []loose.Text `json:"tool_call_ids"`
	IsDemo  bool         `json:"is_demo"`
}

type step struct {
	Response string  `json:"response"`
	Query    []entry `json:"query"`
	// Messages is older, and was taken after the step.
	Messages []entry `json:"messages"`
}

func read(f *logfile.File, text []byte) (*trace.Draft, error) {
	run, err := loose.Decode[struct {
		History []entry   `json:"history"`
		Steps   []step    `json:"trajectory"`
		Config  loose.Raw `json:"replay_config"`
	}](text)
	if err != nil {
		return nil, err
	}
	if run.History == nil {
		return nil, errors.New(`the record has no "history"`)
	}
	config := loose.Members(loose.Unquoted(run.Config))
	t := &trace.Draft{Format: "swe-agent", Trace: trace.Trace{
		Task: config.Text("problem_statement", "id"), Model: config.Text("agent", "model", "name"), Scaffold: "swe-agent",
	}}
	if t.Task == "" && strings.Contains(f.Name, ".traj") {
		t.Task = f.Stem() // The file is named after its instance.
	}
	t.Stem = cmp.Or(t.Task, "swe-agent")
	history, err := drafts(run.History)
	if err != nil {
		return nil, err
	}
	steps, responses, kept := 0, 0, keptObservations(config)
	for i, m := range history {
		if m.IsStep() {
			if input := loggedInput(run.Steps, steps, responses, m); input != nil {
				t.Logged(input)
			} else if steps > kept {
				history[i-1].Missing = "elision of old results"
			}
			steps++
		}
		if m.Role == trace.Assistant {
			responses++
		}
		t.Add(m)
	}
	return t, nil
}

func drafts(entries []entry) (all []*trace.Message, _ error) {
	for i, e := range entries {
		if e.Scripted = e.IsDemo; len(e.CallIDs) > 0 {
			e.ToolCallID = e.CallIDs[0]
		}
		messages, err := e.Drafts("")
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		all = append(all, messages...)
	}
	return all, nil
}

// loggedInput takes a logged list only if it is sure to belong to this step, which follows so many responses.
func loggedInput(steps []step, index, responses int, action *trace.Message) []*trace.Message {
	if index < len(steps) && len(steps[index].Query) > 0 && steps[index].Response == action.Text {
		if input, _ := drafts(steps[index].Query); len(input) > 0 && input[len(input)-1].Role != trace.Assistant {
			return input
		}
	}
	for _, s := range steps[min(max(index-1, 0), len(steps)):min(index+1, len(steps))] {
		input, _ := drafts(s.Messages)
		others := slices.DeleteFunc(slices.Clone(input), func(m *trace.Message) bool { return m.Role == trace.Assistant })
		if len(input) > 0 && len(input)-len(others) == responses && input[len(input)-1].Role != trace.Assistant {
			return input
		}
	}
	return nil
}

// keptObservations says how many results the harness showed in full.
func keptObservations(config loose.Object) int {
	for _, processor := range loose.Maybe[[]loose.Object](config.At("agent", "history_processors")) {
		if processor.Text("type") == "last_n_observations" {
			return max(loose.Maybe[int](processor["n"]), 0)
		}
	}
	return math.MaxInt
}
