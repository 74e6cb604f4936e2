package openhands

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

func (r *run) takeSDK(event loose.Object) (err error) {
	id := event.Text("id")
	if parent := event.Text("parent_id"); parent != "" && parent != r.previous {
		r.trace.Replace(r.contextAfter[parent])
		r.trace.Resume(r.lineageAfter[parent])
	}
	defer func() { r.contextAfter[id], r.lineageAfter[id], r.previous = r.trace.Context(), r.trace.Lineage(), id }()
	result := &trace.Message{Role: trace.ToolResult, CallID: event.Text("tool_call_id"), Tool: event.Text("tool_name"), Failed: true}
	switch kind := event.Text("kind"); kind {
	case "SystemPromptEvent":
		r.add(event, &trace.Message{Role: trace.System, Text: trace.Lines(event.Text("system_prompt", "text"), event.Text("dynamic_context", "text"))})
		// Newer events name a Python class in place of each schema.
		tools, _ := r.file.Tools(event["tools"])
		if tools != nil && !slices.ContainsFunc(tools.Tools, func(t trace.Tool) bool { return t.Parameters == nil }) {
			r.trace.UseTools(tools)
		} else {
			r.trace.Lacks(trace.MissingTools)
		}
	case "MessageEvent":
		return r.takeMessage(event)
	case "ActionEvent":
		return r.takeCall(event)
	case "ObservationEvent":
		observation := loose.Members(event["observation"])
		loose.Maybe[*wire.Content](observation["content"]).Fill(result, "\n")
		code := cmp.Or(observation.Text("exit_code"), "0")
		result.Text, result.Missing = cmp.Or(result.Text, observation.Text("output")), missingWording
		result.Failed = loose.Maybe[bool](observation["is_error"]) || code != "0" && code != "-1"
		r.add(event, extended(result, event))
	case "AgentErrorEvent":
		result.Text = event.Text("error")
		r.add(event, result)
	case "UserRejectObservation":
		result.Text = "Action rejected: " + event.Text("rejection_reason")
		r.add(event, result)
	case "Condensation":
		forgotten := idSet(event["forgotten_event_ids"])
		r.condense(func(id string) bool { return forgotten[id] }, event.Text("summary"))
	case "ConversationStateUpdateEvent", "ConversationErrorEvent", "CondensationRequest", "CondensationSummaryEvent",
		"PauseEvent", "TokenEvent", "LLMCompletionLogEvent", "HookExecutionEvent", "StreamingDeltaEvent":
	default:
		r.passOver(kind, event)
	}
	return nil
}

// extended appends what skills added to a message.
func extended(m *trace.Message, event loose.Object) *trace.Message {
	var more trace.Message
	loose.Maybe[*wire.Content](event["extended_content"]).Fill(&more, "\n")
	trace.Absorb(m, &more)
	return m
}

func (r *run) takeMessage(event loose.Object) error {
	written, err := loose.Decode[wire.Message](event["llm_message"])
	if err != nil {
		return loose.Inside("llm_message", err)
	}
	messages, err := written.Drafts("\n")
	if err == nil {
		r.add(event, extended(messages[0], event))
	}
	return err
}

func (r *run) takeCall(event loose.Object) error {
	call, err := loose.Decode[wire.Call](event["tool_call"])
	if err != nil {
		return loose.Inside("tool_call", err)
	}
	written := wire.Message{
		Role: "assistant", Content: loose.Maybe[wire.Content](event["thought"]), ToolCalls: []wire.Call{call},
		ReasoningContent: loose.Text(event.Text("reasoning_content")), ThinkingBlocks: loose.Maybe[[]loose.Raw](event["thinking_blocks"]),
	}
	messages, err := written.Drafts("\n")
	if err != nil {
		return err
	}
	id := cmp.Or(event.Text("llm_response_id"), event.Text("id"))
	if context := r.trace.Context(); len(context) > 0 && context[len(context)-1] == r.responses[id] {
		r.responses[id].Calls = append(r.responses[id].Calls, messages[0].Calls...)
		return nil
	}
	r.responses[id] = messages[0]
	r.add(event, messages[0])
	return nil
}
