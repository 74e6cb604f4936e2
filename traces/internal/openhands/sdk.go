package openhands

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

func (r *run) takeSDK(event draft.Object) (err error) {
	id := event.Text("id")
	if parent := event.Text("parent_id"); parent != "" && parent != r.previous {
		r.trace.Replace(r.contextAfter[parent])
		r.trace.Resume(r.lineageAfter[parent])
	}
	defer func() { r.contextAfter[id], r.lineageAfter[id], r.previous = r.trace.Context(), r.trace.Lineage(), id }()
	result := &draft.Message{Role: draft.ToolResult, CallID: event.Text("tool_call_id"), Tool: event.Text("tool_name"), Failed: true}
	switch kind := event.Text("kind"); kind {
	case "SystemPromptEvent":
		r.add(event, &draft.Message{Role: draft.System, Text: draft.Lines(event.Text("system_prompt", "text"), event.Text("dynamic_context", "text"))})
		// Newer events name a Python class in place of each schema.
		tools, _ := r.file.Tools(event["tools"])
		if tools != nil && !slices.ContainsFunc(tools.List, func(t draft.Tool) bool { return t.Parameters == nil }) {
			r.trace.UseTools(tools)
		} else {
			r.trace.Lacks(draft.MissingTools)
		}
	case "MessageEvent":
		return r.takeMessage(event)
	case "ActionEvent":
		return r.takeCall(event)
	case "ObservationEvent":
		observation := draft.Members(event["observation"])
		draft.Maybe[*chat.Content](observation["content"]).Fill(result, "\n")
		code := cmp.Or(observation.Text("exit_code"), "0")
		result.Text, result.Missing = cmp.Or(result.Text, observation.Text("output")), missingWording
		result.Failed = draft.Maybe[bool](observation["is_error"]) || code != "0" && code != "-1"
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
func extended(m *draft.Message, event draft.Object) *draft.Message {
	var more draft.Message
	draft.Maybe[*chat.Content](event["extended_content"]).Fill(&more, "\n")
	m.Absorb(&more)
	return m
}

func (r *run) takeMessage(event draft.Object) error {
	written, err := draft.Decode[chat.Message](event["llm_message"])
	if err != nil {
		return draft.Inside("llm_message", err)
	}
	messages, err := written.Drafts("\n")
	if err == nil {
		r.add(event, extended(messages[0], event))
	}
	return err
}

func (r *run) takeCall(event draft.Object) error {
	call, err := draft.Decode[chat.Call](event["tool_call"])
	if err != nil {
		return draft.Inside("tool_call", err)
	}
	written := chat.Message{
		Role: draft.Assistant, Content: draft.Maybe[chat.Content](event["thought"]), ToolCalls: []chat.Call{call},
		ReasoningContent: draft.Text(event.Text("reasoning_content")), ThinkingBlocks: draft.Maybe[[]draft.Raw](event["thinking_blocks"]),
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
