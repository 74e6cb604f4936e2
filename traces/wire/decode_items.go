package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Items adds items of the Responses API, or chat messages, to a trace. Items carry no response id,
// so a step is a run of those that the model wrote.
type Items struct {
	Trace *trace.Draft
	// Model, Time, Scripted and Repeated are given to the messages that are added.
	Model    string
	Time     time.Time
	Scripted bool
	Repeated bool
	// Turn is the id of the turn under way, if no other has that id.
	Turn string

	open *trace.Message
}

type item struct {
	Message
	Object    string     `json:"object"`
	ID        loose.Text `json:"id"`
	CallID    loose.Text `json:"call_id"`
	Arguments loose.Text `json:"arguments"`
	Input     loose.Text `json:"input"`
	Action    loose.Text `json:"action"`
	Operation loose.Text `json:"operation"`
	Output    loose.Raw  `json:"output"`
	Tools     loose.Raw  `json:"tools"`
	Summary   Content    `json:"summary"`
	Encrypted string     `json:"encrypted_content"`
	Extra     loose.Raw  `json:"extra"`
}

// EndStep makes the next item of the model's start a new step.
func (b *Items) EndStep() { b.open = nil }

// AddAll adds a list of items.
func (b *Items) AddAll(items []loose.Raw) error {
	for i, text := range items {
		if err := b.Add(text); err != nil {
			return loose.Inside(fmt.Sprint("message ", i+1), err)
		}
	}
	return nil
}

// Add adds one item, or all the output of a whole response.
func (b *Items) Add(text loose.Raw) error {
	it, err := loose.Decode[item](text)
	if err != nil {
		return err
	}
	extra := loose.Members(it.Extra)
	if at := loose.Maybe[loose.Time](extra["timestamp"]).At; !at.IsZero() {
		b.Time = at
		defer func() { b.Time = time.Time{} }()
	}
	if it.Object == "response" {
		return b.addResponse(loose.Members(text))
	}
	messages, err := it.drafts(text)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if m.Time.IsZero() {
			m.Time = b.Time
		}
		if code := extra.Text("returncode"); m.Role == trace.ToolResult && code != "" {
			m.Failed = code != "0"
		}
		if m.Role == trace.Assistant { // mini-swe-agent keeps the provider's whole reply beside the message.
			m.Unfinished = cmp.Or(m.Unfinished, Unfinished(extra.Text("response", "choices", "finish_reason")))
		}
		b.put(m, it.Type != "")
	}
	return nil
}

func (b *Items) addResponse(response loose.Object) error {
	items, err := loose.Decode[[]loose.Raw](response["output"])
	if err != nil {
		return loose.Inside("output", err)
	}
	for _, text := range items {
		if loose.Members(text).Has("object") {
			return errors.New("a response holds another")
		}
	}
	b.EndStep()
	defer b.EndStep()
	return b.AddOutput(items, response)
}

// AddOutput adds the items that a response holds, and marks its last step if the response is not complete.
func (b *Items) AddOutput(items []loose.Raw, response loose.Object) error {
	err := b.AddAll(items)
	if b.open != nil && response.Text("status") == "incomplete" {
		b.open.Unfinished = cmp.Or(Unfinished(response.Text("incomplete_details", "reason")), trace.CutOff)
	}
	return err
}

func (b *Items) put(m *trace.Message, isPiece bool) {
	if m.Role == trace.Assistant && b.open != nil && isPiece {
		trace.Absorb(b.open, m)
		return
	}
	b.EndStep()
	if m.Role == trace.Assistant {
		m.Model, m.Scripted = cmp.Or(m.Model, b.Model), m.Scripted || b.Scripted
		if m.Repeated = m.Repeated || b.Repeated; b.Turn != "" {
			trace.NameEvent(m, b.Turn)
		}
		if isPiece {
			b.open = m
		}
	}
	b.Trace.Add(m)
}

func (it *item) drafts(text loose.Raw) ([]*trace.Message, error) {
	m := &trace.Message{Role: trace.Assistant}
	switch kind := string(it.Type); {
	case it.Role == "exit", kind == "ghost_snapshot":
		return nil, nil
	case it.Role != "", kind == "", kind == "message":
		return it.Drafts("\n")
	case kind == "reasoning":
		var summary, content trace.Message
		it.Summary.Fill(&summary, "\n")
		it.Content.Fill(&content, "\n")
		if m.Reasoning = cmp.Or(content.Text, summary.Text); it.Encrypted != "" {
			m.Signed = []trace.Signed{{Wire: signedByResponses, Data: loose.Compact(text)}}
		}
	case strings.HasSuffix(kind, "_call"):
		call := trace.Call{
			ID: string(cmp.Or(it.CallID, it.ID)), Name: cmp.Or(string(it.Name), strings.TrimSuffix(kind, "_call")),
			Arguments: string(cmp.Or(it.Arguments, it.Action, it.Operation, "{}")),
		}
		if kind == "custom_tool_call" {
			call.Arguments = FreeformArguments(string(it.Input))
		}
		if m.Calls = []trace.Call{call}; call.Arguments == "{}" && (it.Input != "" || it.Other.Has("code")) {
			m.Unfinished = trace.Unreadable
		}
	case strings.HasSuffix(kind, "_output"):
		m.Role, m.CallID = trace.ToolResult, string(it.CallID)
		loose.Maybe[*Content](it.Output).Fill(m, "\n")
		m.Text = cmp.Or(m.Text, string(loose.Compact(it.Tools)))
	case strings.Contains(kind, "compaction"):
		m.Role, m.Text, m.Missing = trace.User, "[earlier messages were compacted]", trace.MissingSummary
	default:
		m.Role = trace.User
		it.Content.Fill(m, "\n")
		if m.Text == "" {
			m.Text = "[" + kind + "]"
		}
		if m.Missing = kind + " item"; loose.MayBeCall(kind, loose.Members(text)) {
			return []*trace.Message{trace.Overlooked(&trace.Message{Role: trace.Assistant, Unfinished: trace.Unreadable}), m}, nil
		}
	}
	return []*trace.Message{m}, nil
}
