package openhands

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// missingWording stands for the templates through which events became messages.
const missingWording = "wording of observations"

var bookkeeping = []string{"null", "recall", "change_agent_state", "agent_state_changed", "condensation_request", "initialize", "loop_recovery"}

func (r *run) takeAction(event loose.Object) (err error) {
	action, args := event.Text("action"), loose.Members(event["args"])
	byAgent := event.Text("source") == "agent"
	response := loose.Members(event.At("tool_call_metadata", "model_response"))
	switch {
	case action == "system":
		r.add(event, &trace.Message{Role: trace.System, Text: args.Text("content")})
		r.trace.Tools, err = r.file.Tools(args["tools"])
	case action == "condensation":
		r.takeCondensation(args)
	case byAgent && response.Has("choices"):
		return r.takeResponse(event, response)
	case slices.Contains(bookkeeping, action):
	case action == "message":
		m := &trace.Message{Role: trace.User, Text: args.Text("content")}
		if byAgent {
			m.Role = trace.Assistant
		}
		for _, url := range loose.Maybe[[]string](args["image_urls"]) {
			trace.AddImage(m, len(m.Text), url)
		}
		r.add(event, m)
	case byAgent && action == "finish":
		r.add(event, &trace.Message{Role: trace.Assistant, Text: cmp.Or(args.Text("final_thought"), args.Text("thought"), event.Text("message"))})
	case byAgent && r.textActions:
		r.add(event, &trace.Message{
			Role: trace.Assistant, Text: args.Text("thought"), Missing: "wording of responses",
			Calls: []trace.Call{{Name: action, Arguments: string(loose.Compact(event["args"]))}},
		})
	case byAgent:
		r.passOver(action, event)
	}
	return err
}

// takeResponse reads the model's own words, which each action of a response repeats.
func (r *run) takeResponse(event, response loose.Object) error {
	id := cmp.Or(response.Text("id"), string(response["choices"]))
	if known := r.responses[id]; known != nil && slices.ContainsFunc(known.Calls, func(c trace.Call) bool {
		return c.ID == event.Text("tool_call_metadata", "tool_call_id")
	}) {
		return nil
	}
	written, err := loose.Decode[wire.Message](response.At("choices", "message"))
	if err != nil {
		return loose.Inside("model_response", err)
	}
	written.Role, written.Model = "assistant", loose.Text(response.Text("model"))
	written.FinishReason = loose.Text(response.Text("choices", "finish_reason"))
	messages, err := written.Drafts("\n")
	if err == nil {
		r.responses[id] = messages[0]
		r.add(event, messages[0])
	}
	return err
}

func (r *run) takeCondensation(args loose.Object) {
	listed := idSet(args["forgotten_event_ids"])
	first, last := loose.Maybe[*int](args["forgotten_events_start_id"]), loose.Maybe[*int](args["forgotten_events_end_id"])
	r.condense(func(id string) bool {
		n, err := strconv.Atoi(id)
		return listed[id] || err == nil && first != nil && last != nil && *first <= n && n <= *last
	}, args.Text("summary"))
}

func (r *run) takeObservation(event loose.Object) {
	kind, extras := event.Text("observation"), loose.Members(event["extras"])
	if kind == "recall" {
		r.trace.Lacks("recalled context")
	}
	if slices.Contains(bookkeeping, kind) {
		return
	}
	command := loose.Members(extras["metadata"])
	m := &trace.Message{Role: trace.User, Text: command.Text("prefix") + event.Text("content") + command.Text("suffix"), Missing: missingWording}
	m.CallID = event.Text("tool_call_metadata", "tool_call_id")
	if m.CallID != "" || r.textActions && r.awaitsResult() {
		code := cmp.Or(command.Text("exit_code"), extras.Text("exit_code"), "0")
		// -1 means that the command is still running.
		m.Role, m.Failed = trace.ToolResult, kind == "error" || kind == "user_rejected" || code != "0" && code != "-1"
	}
	r.add(event, m)
}

func (r *run) awaitsResult() bool {
	history := r.trace.Messages
	return len(history) > 0 && len(history[len(history)-1].Calls) > 0
}
