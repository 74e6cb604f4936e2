// Package sweagent reads the trajectories of SWE-agent and mini-swe-agent.
package sweagent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// Mini reads mini-swe-agent, whose messages are its whole context.
var Mini = draft.Format{
	Recognise: func(record draft.Object) bool {
		return strings.HasPrefix(record.Text("trajectory_format"), "mini-swe-agent") || record.Has("messages") && record.At("info", "model_stats") != nil
	},
	Read: draft.TracePerRecord(func(_ *draft.File, text []byte) (*draft.Trace, error) {
		run, err := draft.Decode[struct {
			Info     draft.Object `json:"info"`
			Instance draft.Text   `json:"instance_id"`
			Messages []draft.Raw  `json:"messages"`
		}](text)
		if err != nil {
			return nil, err
		}
		if run.Messages == nil {
			return nil, errors.New(`the record has no "messages"`)
		}
		t := &draft.Trace{
			Stem: cmp.Or(string(run.Instance), "mini-swe-agent"), Task: string(run.Instance),
			Model: run.Info.Text("config", "model", "model_name"), Scaffold: "mini-swe-agent", Format: "mini-swe-agent",
		}
		return t, (&chat.Items{Trace: t}).AddAll(run.Messages)
	}),
}

// Full reads SWE-agent.
var Full = draft.Format{
	Recognise: func(record draft.Object) bool {
		return record.Has("environment", "trajectory") || chat.IsMessage(draft.Members(record["history"])) && (record.Has("trajectory") || record.Has("info") || record.Has("environment"))
	},
	Read: draft.TracePerRecord(read),
}

type entry struct {
	chat.Message
	CallIDs []draft.Text `json:"tool_call_ids"`
	IsDemo  bool         `json:"is_demo"`
}

type step struct {
	Response string  `json:"response"`
	Query    []entry `json:"query"`
	// Messages is older, and was taken after the step.
	Messages []entry `json:"messages"`
}

func read(f *draft.File, text []byte) (*draft.Trace, error) {
	run, err := draft.Decode[struct {
		History []entry   `json:"history"`
		Steps   []step    `json:"trajectory"`
		Config  draft.Raw `json:"replay_config"`
	}](text)
	if err != nil {
		return nil, err
	}
	if run.History == nil {
		return nil, errors.New(`the record has no "history"`)
	}
	config := draft.Members(draft.Unquoted(run.Config))
	t := &draft.Trace{
		Task: config.Text("problem_statement", "id"), Model: config.Text("agent", "model", "name"), Scaffold: "swe-agent", Format: "swe-agent",
	}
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
		if m.Role == draft.Assistant {
			responses++
		}
		t.Add(m)
	}
	return t, nil
}

func drafts(entries []entry) (all []*draft.Message, _ error) {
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
func loggedInput(steps []step, index, responses int, action *draft.Message) []*draft.Message {
	if index < len(steps) && len(steps[index].Query) > 0 && steps[index].Response == action.Text {
		if input, _ := drafts(steps[index].Query); len(input) > 0 && input[len(input)-1].Role != draft.Assistant {
			return input
		}
	}
	for _, s := range steps[min(max(index-1, 0), len(steps)):min(index+1, len(steps))] {
		input, _ := drafts(s.Messages)
		others := slices.DeleteFunc(slices.Clone(input), func(m *draft.Message) bool { return m.Role == draft.Assistant })
		if len(input) > 0 && len(input)-len(others) == responses && input[len(input)-1].Role != draft.Assistant {
			return input
		}
	}
	return nil
}

// keptObservations says how many results the harness showed in full.
func keptObservations(config draft.Object) int {
	for _, processor := range draft.Maybe[[]draft.Object](config.At("agent", "history_processors")) {
		if processor.Text("type") == "last_n_observations" {
			return max(draft.Maybe[int](processor["n"]), 0)
		}
	}
	return math.MaxInt
}
