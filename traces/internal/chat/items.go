package chat

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// Items adds items of the Responses API, or chat messages, to a trace. Items carry no response id,
// so a step is a run of those that the model wrote.
type Items struct {
	Trace *draft.Trace
	// Model, Time, Scripted and Repeated are given to the messages that are added.
	Model    string
	Time     time.Time
	Scripted bool
	Repeated bool
	// Turn is the id of the turn under way, if no other has that id.
	Turn string

	open *draft.Message
}

type item struct {
	Message
	Object    string     `json:"object"`
	ID        draft.Text `json:"id"`
	CallID    draft.Text `json:"call_id"`
	Arguments draft.Text `json:"arguments"`
	Input     draft.Text `json:"input"`
	Action    draft.Text `json:"action"`
	Operation draft.Text `json:"operation"`
	Output    draft.Raw  `json:"output"`
	Tools     draft.Raw  `json:"tools"`
	Summary   Content    `json:"summary"`
	Encrypted string     `json:"encrypted_content"`
	Extra     draft.Raw  `json:"extra"`
}

// EndStep makes the next item of the model's start a new step.
func (b *Items) EndStep() { b.open = nil }

// AddAll adds a list of items.
func (b *Items) AddAll(items []draft.Raw) error {
	for i, text := range items {
		if err := b.Add(text); err != nil {
			return draft.Inside(fmt.Sprint("message ", i+1), err)
		}
	}
	return nil
}

// Add adds one item, or all the output of a whole response.
func (b *Items) Add(text draft.Raw) error {
	it, err := draft.Decode[item](text)
	if err != nil {
		return err
	}
	extra := draft.Members(it.Extra)
	if at := draft.Maybe[draft.Time](extra["timestamp"]).At; !at.IsZero() {
		b.Time = at
		defer func() { b.Time = time.Time{} }()
	}
	if it.Object == "response" {
		return b.addResponse(draft.Members(text))
	}
	messages, err := it.drafts(text)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if m.Time.IsZero() {
			m.Time = b.Time
		}
		if code := extra.Text("returncode"); m.Role == draft.ToolResult && code != "" {
			m.Failed = code != "0"
		}
		if m.Role == draft.Assistant { // mini-swe-agent keeps the provider's whole reply beside the message.
			m.Unfinished = cmp.Or(m.Unfinished, draft.Unfinished(extra.Text("response", "choices", "finish_reason")))
		}
		b.put(m, it.Type != "")
	}
	return nil
}

func (b *Items) addResponse(response draft.Object) error {
	items, err := draft.Decode[[]draft.Raw](response["output"])
	if err != nil {
		return draft.Inside("output", err)
	}
	for _, text := range items {
		if draft.Members(text).Has("object") {
			return errors.New("a response holds another")
		}
	}
	b.EndStep()
	defer b.EndStep()
	return b.AddOutput(items, response)
}

// AddOutput adds the items that a response holds, and marks its last step if the response is not complete.
func (b *Items) AddOutput(items []draft.Raw, response draft.Object) error {
	err := b.AddAll(items)
	if b.open != nil && response.Text("status") == "incomplete" {
		b.open.Unfinished = cmp.Or(draft.Unfinished(response.Text("incomplete_details", "reason")), draft.CutOff)
	}
	return err
}

func (b *Items) put(m *draft.Message, isPiece bool) {
	if m.Role == draft.Assistant && b.open != nil && isPiece {
		b.open.Absorb(m)
		return
	}
	b.EndStep()
	if m.Role == draft.Assistant {
		m.Model, m.Scripted = cmp.Or(m.Model, b.Model), m.Scripted || b.Scripted
		if m.Repeated = m.Repeated || b.Repeated; b.Turn != "" {
			m.Event = b.Turn
		}
		if isPiece {
			b.open = m
		}
	}
	b.Trace.Add(m)
}

func (it *item) drafts(text draft.Raw) ([]*draft.Message, error) {
	m := &draft.Message{Role: draft.Assistant}
	switch kind := string(it.Type); {
	case it.Role == "exit", kind == "ghost_snapshot":
		return nil, nil
	case it.Role != "", kind == "", kind == "message":
		return it.Drafts("\n")
	case kind == "reasoning":
		var summary, content draft.Message
		it.Summary.Fill(&summary, "\n")
		it.Content.Fill(&content, "\n")
		if m.Reasoning = cmp.Or(content.Text, summary.Text); it.Encrypted != "" {
			m.Signed = []draft.Signed{{Wire: "responses", Data: draft.Compact(text)}}
		}
	case strings.HasSuffix(kind, "_call"):
		call := draft.Call{
			ID: string(cmp.Or(it.CallID, it.ID)), Name: cmp.Or(string(it.Name), strings.TrimSuffix(kind, "_call")),
			Arguments: string(cmp.Or(it.Arguments, it.Action, it.Operation, "{}")),
		}
		if kind == "custom_tool_call" {
			call.Arguments = FreeformArguments(string(it.Input))
		}
		if m.Calls = []draft.Call{call}; call.Arguments == "{}" && (it.Input != "" || it.Other.Has("code")) {
			m.Unfinished = draft.Unreadable
		}
	case strings.HasSuffix(kind, "_output"):
		m.Role, m.CallID = draft.ToolResult, string(it.CallID)
		draft.Maybe[*Content](it.Output).Fill(m, "\n")
		m.Text = cmp.Or(m.Text, string(draft.Compact(it.Tools)))
	case strings.Contains(kind, "compaction"):
		m.Role, m.Text, m.Missing = draft.User, "[earlier messages were compacted]", draft.MissingSummary
	default:
		m.Role = draft.User
		it.Content.Fill(m, "\n")
		if m.Text == "" {
			m.Text = "[" + kind + "]"
		}
		if m.Missing = kind + " item"; draft.MayBeCall(kind, draft.Members(text)) {
			return []*draft.Message{draft.Overlooked(&draft.Message{Role: draft.Assistant, Unfinished: draft.Unreadable}), m}, nil
		}
	}
	return []*draft.Message{m}, nil
}
