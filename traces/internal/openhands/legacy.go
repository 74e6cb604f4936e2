package openhands

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// missingWording stands for the templates through which events became messages.
const missingWording = "wording of observations"

var bookkeeping = []string{"null", "recall", "change_agent_state", "agent_state_changed", "condensation_request", "initialize", "loop_recovery"}

func (r *run) takeAction(event draft.Object) (err error) {
	action, args := event.Text("action"), draft.Members(event["args"])
	byAgent := event.Text("source") == "agent"
	response := draft.Members(event.At("tool_call_metadata", "model_response"))
	switch {
	case action == "system":
		r.add(event, &draft.Message{Role: draft.System, Text: args.Text("content")})
		r.trace.Tools, err = r.file.Tools(args["tools"])
	case action == "condensation":
		r.takeCondensation(args)
	case byAgent && response.Has("choices"):
		return r.takeResponse(event, response)
	case slices.Contains(bookkeeping, action):
	case action == "message":
		m := &draft.Message{Role: draft.User, Text: args.Text("content")}
		if byAgent {
			m.Role = draft.Assistant
		}
		for _, url := range draft.Maybe[[]string](args["image_urls"]) {
			m.AddImage(len(m.Text), url)
		}
		r.add(event, m)
	case byAgent && action == "finish":
		r.add(event, &draft.Message{Role: draft.Assistant, Text: cmp.Or(args.Text("final_thought"), args.Text("thought"), event.Text("message"))})
	case byAgent && r.textActions:
		r.add(event, &draft.Message{
			Role: draft.Assistant, Text: args.Text("thought"), Missing: "wording of responses",
			Calls: []draft.Call{{Name: action, Arguments: string(draft.Compact(event["args"]))}},
		})
	case byAgent:
		r.passOver(action, event)
	}
	return err
}

// takeResponse reads the model's own words, which each action of a response repeats.
func (r *run) takeResponse(event, response draft.Object) error {
	id := cmp.Or(response.Text("id"), string(response["choices"]))
	if known := r.responses[id]; known != nil && slices.ContainsFunc(known.Calls, func(c draft.Call) bool {
		return c.ID == event.Text("tool_call_metadata", "tool_call_id")
	}) {
		return nil
	}
	written, err := draft.Decode[chat.Message](response.At("choices", "message"))
	if err != nil {
		return draft.Inside("model_response", err)
	}
	written.Role, written.Model = draft.Assistant, draft.Text(response.Text("model"))
	written.FinishReason = draft.Text(response.Text("choices", "finish_reason"))
	messages, err := written.Drafts("\n")
	if err == nil {
		r.responses[id] = messages[0]
		r.add(event, messages[0])
	}
	return err
}

func (r *run) takeCondensation(args draft.Object) {
	listed := idSet(args["forgotten_event_ids"])
	first, last := draft.Maybe[*int](args["forgotten_events_start_id"]), draft.Maybe[*int](args["forgotten_events_end_id"])
	r.condense(func(id string) bool {
		n, err := strconv.Atoi(id)
		return listed[id] || err == nil && first != nil && last != nil && *first <= n && n <= *last
	}, args.Text("summary"))
}

func (r *run) takeObservation(event draft.Object) {
	kind, extras := event.Text("observation"), draft.Members(event["extras"])
	if kind == "recall" {
		r.trace.Lacks("recalled context")
	}
	if slices.Contains(bookkeeping, kind) {
		return
	}
	command := draft.Members(extras["metadata"])
	m := &draft.Message{Role: draft.User, Text: command.Text("prefix") + event.Text("content") + command.Text("suffix"), Missing: missingWording}
	m.CallID = event.Text("tool_call_metadata", "tool_call_id")
	if m.CallID != "" || r.textActions && r.awaitsResult() {
		code := cmp.Or(command.Text("exit_code"), extras.Text("exit_code"), "0")
		// -1 means that the command is still running.
		m.Role, m.Failed = draft.ToolResult, kind == "error" || kind == "user_rejected" || code != "0" && code != "-1"
	}
	r.add(event, m)
}

func (r *run) awaitsResult() bool {
	history := r.trace.Messages
	return len(history) > 0 && len(history[len(history)-1].Calls) > 0
}
