package wire

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Message has the keys of a message in every dialect, so that one pass decodes any of them.
type Message struct {
	Role         string     `json:"role"`
	Content      Content    `json:"content"`
	Refusal      loose.Text `json:"refusal"`
	ToolCalls    []Call     `json:"tool_calls"`
	FunctionCall *Call      `json:"function_call"`
	ToolCallID   loose.Text `json:"tool_call_id"`
	Name         loose.Text `json:"name"`
	IsError      bool       `json:"is_error"`
	Timestamp    loose.Time `json:"timestamp"`
	StopReason   loose.Text `json:"stop_reason"`
	FinishReason loose.Text `json:"finish_reason"`

	ReasoningContent loose.Text  `json:"reasoning_content"`
	Reasoning        loose.Text  `json:"reasoning"`
	ReasoningDetails loose.Raw   `json:"reasoning_details"`
	ThinkingBlocks   []loose.Raw `json:"thinking_blocks"`

	// Type marks an item of the Responses API, and is the role in LangChain.
	Type loose.Text `json:"type"`

	// From and Value are ShareGPT's.
	From  string     `json:"from"`
	Value loose.Text `json:"value"`

	// The rest are the native format's own.
	Scripted   bool       `json:"scripted"`
	Failed     bool       `json:"failed"`
	Model      loose.Text `json:"model"`
	Verbatim   string     `json:"verbatim"`
	Unfinished string     `json:"unfinished"`
	Missing    string     `json:"missing"`
	Signed     []Signed   `json:"signed"`
	Repeated   bool       `json:"repeated"`

	// Other holds the keys of frameworks.
	Other loose.Object `json:",embed"` //nolint:staticcheck // It does not know this decoder's options.
}

// Signed is the native spelling of reasoning that only its provider can read.
type Signed struct {
	Wire string    `json:"wire"`
	Data loose.Raw `json:"data"`
}

// Call is a tool call, with its name and arguments either under `function` or beside its id.
type Call struct {
	ID         loose.Text `json:"id"`
	Name       string     `json:"name"`
	Arguments  loose.Text `json:"arguments"`
	Args       loose.Text `json:"args"`
	Input      loose.Text `json:"input"`
	Parameters loose.Text `json:"parameters"`
	Function   *Call      `json:"function"`
	Custom     *Call      `json:"custom"`
	Extra      loose.Raw  `json:"extra_content"`
	// These are the native format's own.
	Changes   []trace.Change `json:"observed_changes"`
	Succeeded bool           `json:"observed_success"`
	Rewritten string         `json:"rewritten_arguments"`
}

// Draft converts the call.
func (c *Call) Draft() trace.Call {
	inner := cmp.Or(c.Function, c.Custom, c)
	call := trace.Call{ID: string(c.ID), Name: inner.Name, Arguments: string(cmp.Or(inner.Arguments, inner.Args)), Extra: loose.Compact(c.Extra)}
	if call.Changes, call.Succeeded, call.Rewritten = c.Changes, c.Succeeded, c.Rewritten; c.Custom != nil {
		call.Arguments = FreeformArguments(string(inner.Input))
	}
	return call
}

// FreeformArguments wraps the plain text of a custom tool's call, as FreeformSchema describes.
func FreeformArguments(input string) string { return loose.Encode(map[string]string{"input": input}) }

var roles = map[string]trace.Role{
	"system": trace.System, "developer": trace.Developer, "user": trace.User, "human": trace.User,
	"assistant": trace.Assistant, "gpt": trace.Assistant, "chatgpt": trace.Assistant, "ai": trace.Assistant,
	"model": trace.Assistant, "bot": trace.Assistant, "function_call": trace.Assistant,
	"tool": trace.ToolResult, "function": trace.ToolResult, "observation": trace.ToolResult,
	"function_response": trace.ToolResult, "ipython": trace.ToolResult,
	// smolagents sends its calls and their results as text.
	"tool-call": trace.Assistant, "tool-response": trace.User,
}

var langChainRoles = map[loose.Text]string{"system": "system", "human": "user", "ai": "assistant", "tool": "tool"}

// Role returns the role that a word stands for.
func Role(word string) (trace.Role, error) {
	if role, ok := roles[strings.ToLower(word)]; ok {
		return role, nil
	}
	if word == "" {
		return "", errors.New("it has no role")
	}
	return "", fmt.Errorf("the role %.60q is not known%s", word,
		mistake.Choices(word, []string{"system", "developer", "user", "assistant", "tool"}))
}

// Drafts converts the message. There are several where an Anthropic user turn holds tool results.
// The separator goes between neighbouring text parts.
func (w *Message) Drafts(separator string) ([]*trace.Message, error) {
	inner, err := w.unserialised()
	if err != nil {
		return nil, err
	}
	current := cmp.Or(cmp.Or(inner, w).respelt(), inner)
	if current == nil && w.Content.holdsForeignResult() {
		current = w
	}
	if current == nil || current.isToolsOwnJSON(w) {
		return w.draftsAsSpelt(separator, (*Content).Fill)
	}
	var all []*trace.Message
	for i, content := range current.Content.responses() {
		piece := *current
		if piece.Content = *content; i > 0 {
			piece = Message{Role: cmp.Or(piece.Role, piece.From, langChainRoles[piece.Type]), Content: *content, Model: piece.Model, Scripted: piece.Scripted}
		}
		messages, err := piece.draftsAsSpelt(separator, (*Content).Fill)
		if err != nil {
			return nil, err
		}
		all = append(all, messages...)
	}
	former, _ := w.draftsAsSpelt(separator, (*Content).fillFormerly) // What it refused has no labels.
	return trace.Reread(all, former), nil
}

// isToolsOwnJSON reports a result that only resembles parts: it names its call itself, and none was written.
func (w *Message) isToolsOwnJSON(written *Message) bool {
	return written.ToolCallID != "" && written.Content.rows != nil && w.Content.Parts != nil
}

func (w *Message) draftsAsSpelt(separator string, fill filler) ([]*trace.Message, error) {
	role, err := Role(cmp.Or(w.Role, w.From, langChainRoles[w.Type]))
	if err != nil {
		return nil, err
	}
	m := &trace.Message{Role: role, Time: w.Timestamp.At, Missing: w.Missing}
	results := w.Content.fillAsSpelt(m, separator, fill)
	if role != trace.Assistant && len(m.Calls) > 0 {
		m.Missing = "call outside a response"
	}
	m.Text = cmp.Or(m.Text, string(w.Value), string(w.Refusal))
	switch role {
	case trace.Assistant:
		if known := []string{trace.CutOff, trace.Filtered, trace.Refused, trace.Unreadable}; w.Unfinished != "" && !slices.Contains(known, w.Unfinished) {
			return nil, fmt.Errorf("unfinished cannot be %.60q%s", w.Unfinished, mistake.Choices(w.Unfinished, known))
		}
		w.fillResponse(m)
		if slices.ContainsFunc(w.ToolCalls, func(c Call) bool { return c.Name == "" && c.Function == nil && c.Custom == nil }) {
			return nil, errors.New("a tool call has no name")
		}
		return append([]*trace.Message{m}, results...), nil
	case trace.ToolResult:
		m.CallID, m.Tool, m.Failed = string(w.ToolCallID), string(w.Name), w.Failed || w.IsError
	}
	m.Calls, m.Reasoning, m.Signed = nil, "", nil
	if len(results) > 0 && m.Text == "" && len(m.Images) == 0 && m.Missing == "" {
		return results, nil
	}
	return append(results, m), nil
}

func (w *Message) fillResponse(m *trace.Message) {
	m.Scripted, m.Repeated, m.Model, m.Verbatim = w.Scripted, w.Repeated, string(w.Model), w.Verbatim
	m.Unfinished = cmp.Or(w.Unfinished, Unfinished(string(w.StopReason), string(w.FinishReason)), m.Unfinished)
	m.Phases = phasesOf(w.Other)
	if w.Refusal != "" {
		m.Unfinished = trace.Refused
	}
	m.Reasoning = cmp.Or(m.Reasoning, string(w.ReasoningContent), string(w.Reasoning))
	if len(w.ToolCalls) > 0 {
		amongParts := m.Calls
		m.Calls = make([]trace.Call, len(w.ToolCalls))
		for i := range w.ToolCalls {
			m.Calls[i] = w.ToolCalls[i].Draft()
		}
		for _, call := range amongParts {
			if !slices.ContainsFunc(m.Calls, func(c trace.Call) bool {
				return c.ID == call.ID && c.ID != "" || c.Name == call.Name && c.Arguments == call.Arguments
			}) {
				m.Calls = append(m.Calls, call)
			}
		}
	} else if w.FunctionCall != nil && w.FunctionCall.Name != "" {
		m.Calls = append(m.Calls, w.FunctionCall.Draft())
	}
	if w.From == "function_call" || w.Role == "function_call" {
		if callsFromText(m); len(m.Calls) == 0 {
			m.Unfinished = cmp.Or(m.Unfinished, trace.Unreadable)
		}
	}
	if len(m.Calls) == 0 && w.hidesCall() {
		m.Unfinished, m.Missing = cmp.Or(m.Unfinished, trace.Unreadable), cmp.Or(m.Missing, "call under an unknown key")
	}
	for _, block := range w.ThinkingBlocks {
		if members := loose.Members(block); members.Text("signature") != "" || members.Text("data") != "" {
			m.Signed = append(m.Signed, trace.Signed{Wire: signedByAnthropic, Data: loose.Compact(block)})
		}
	}
	if details := loose.Compact(w.ReasoningDetails); len(details) > len("[]") {
		m.Signed = append(m.Signed, trace.Signed{Wire: signedByChat, Data: details})
	}
	for _, signed := range w.Signed {
		if !loose.IsNull(signed.Data) {
			m.Signed = append(m.Signed, trace.Signed{Wire: signed.Wire, Data: loose.Compact(signed.Data)})
		}
	}
}

var leadingThought = regexp.MustCompile(`(?s)^\s*<think>.*?</think>\s*`)

// callsFromText reads ShareGPT's call, or list of calls. What is neither stays as text.
func callsFromText(m *trace.Message) {
	thought := leadingThought.FindString(m.Text)
	text := []byte(m.Text[len(thought):])
	calls, err := loose.Decode[[]Call](text)
	if err != nil {
		calls = []Call{loose.Maybe[Call](text)}
	}
	for _, call := range calls {
		if converted := call.Draft(); converted.Name != "" {
			m.Calls, m.Text = append(m.Calls, converted), thought
		}
	}
}

// Drafts converts a list of messages.
func Drafts(messages []Message, separator string) ([]*trace.Message, error) {
	all := make([]*trace.Message, 0, len(messages))
	for i := range messages {
		converted, err := messages[i].Drafts(separator)
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		all = append(all, converted...)
	}
	return all, nil
}

// IsMessage reports whether an object is a chat message.
func IsMessage(o loose.Object) bool {
	return o.Has("role", "content") || o.Has("role", "tool_calls") || o.Has("from", "value") || o.Has("role", "parts") || IsSerialised(o) ||
		o.Has("content") && (o.Text("type") == "human" || o.Text("type") == "system" && o.Has("additional_kwargs"))
}

// IsItem reports whether only Items can read the message, since it is no turn of a chat.
func (w *Message) IsItem() bool {
	return w.Role == "exit" || w.Role == "" && w.From == "" && langChainRoles[w.Type] == "" && w.Type != "constructor"
}
