package traces

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/recorded"
)

type nativeTrace struct {
	ID       string             `json:"id,omitempty"`
	Task     string             `json:"task,omitempty"`
	Model    string             `json:"model,omitempty"`
	Scaffold string             `json:"scaffold,omitempty"`
	Folder   string             `json:"working_directory,omitempty"`
	Success  *bool              `json:"success,omitzero"`
	Tags     map[string]string  `json:"tags,omitempty"`
	Missing  []string           `json:"missing,omitempty"`
	Exact    bool               `json:"exact,omitzero"`
	Tools    []nativeTool       `json:"tools,omitzero"`
	Messages []nativeMessage    `json:"messages"`
	Inputs   []nativeInput      `json:"inputs,omitempty"`
	Requests []*recorded.Packed `json:"requests,omitempty"`
	Labels   []nativeLabel      `json:"opportunities,omitempty"`
	Script   []nativeEntry      `json:"script,omitempty"`
}

type nativeTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitempty"`
		Parameters  jsontext.Value `json:"parameters,omitzero"`
		Strict      *bool          `json:"strict,omitzero"`
	} `json:"function"`
}

type nativeMessage struct {
	Role       Role           `json:"role"`
	Content    any            `json:"content"`
	Calls      []nativeCall   `json:"tool_calls,omitempty"`
	Reasoning  string         `json:"reasoning_content,omitempty"`
	Signed     []nativeSigned `json:"signed,omitempty"`
	Phases     []Phase        `json:"phases,omitempty"`
	Verbatim   string         `json:"verbatim,omitempty"`
	Scripted   bool           `json:"scripted,omitzero"`
	Repeated   bool           `json:"repeated,omitzero"`
	Unfinished string         `json:"unfinished,omitempty"`
	Model      string         `json:"model,omitempty"`
	CallID     string         `json:"tool_call_id,omitempty"`
	Tool       string         `json:"name,omitempty"`
	Failed     bool           `json:"failed,omitzero"`
	Missing    string         `json:"missing,omitempty"`
	Time       time.Time      `json:"timestamp,omitzero"`
}

type nativePart struct {
	Type  string            `json:"type"`
	Text  string            `json:"text,omitempty"`
	Image map[string]string `json:"image_url,omitempty"`
}

type nativeCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra     jsontext.Value `json:"extra_content,omitzero"`
	Changes   []Change       `json:"observed_changes,omitzero"`
	Succeeded bool           `json:"observed_success,omitzero"`
	Rewritten string         `json:"rewritten_arguments,omitempty"`
}

type nativeSigned struct {
	Wire string         `json:"wire"`
	Data jsontext.Value `json:"data"`
}

type nativeInput struct {
	Step  int          `json:"step"`
	Exact bool         `json:"exact,omitzero"`
	Tools []nativeTool `json:"tools,omitzero"`
	// Keeps counts the first messages of the input before, which Messages then follow.
	Keeps int `json:"keeps,omitzero"`
	// Messages and Lineage hold whole messages, and half-open ranges of the history.
	Messages []any `json:"messages"`
	Lineage  []any `json:"lineage,omitzero"`
}

type nativeLabel struct {
	Rule     string `json:"rule"`
	Step     int    `json:"step"`
	Violated *bool  `json:"violated,omitzero"`
	Rater    string `json:"rater,omitempty"`
	Note     string `json:"note,omitempty"`
	Blind    bool   `json:"blind,omitzero"`
}

type nativeEntry struct {
	Tool   string            `json:"tool"`
	Match  string            `json:"match,omitempty"`
	When   map[string]string `json:"when,omitempty"`
	Set    map[string]string `json:"set,omitempty"`
	Reply  string            `json:"reply"`
	Failed bool              `json:"failed,omitzero"`
}

// Write writes a trace as one line of the native format, from which Read gives the same contexts.
func Write(w io.Writer, t *Trace) error {
	err := json.MarshalWrite(w, nativeTrace{
		ID: t.ID, Task: t.Task, Model: t.Model, Scaffold: t.Scaffold, Folder: t.WorkingDirectory, Success: t.Success, Tags: t.Tags,
		Missing: t.Missing, Exact: t.Exact, Tools: toNativeTools(t.Tools),
		Messages: mapped(t.Messages, toNativeMessage), Inputs: toNativeInputs(t), Requests: recorded.PackAll(t.Requests),
		Labels: mapped(t.Labels, func(l Label) nativeLabel {
			return nativeLabel{Rule: l.Rule, Step: l.Step, Violated: l.Violated, Rater: l.Rater, Note: l.Note, Blind: l.Blind}
		}),
		Script: mapped(t.Script, func(e ScriptEntry) nativeEntry {
			entry := nativeEntry{Tool: e.Tool, When: e.When, Set: e.Set, Reply: e.Reply, Failed: e.Failed}
			if e.Match != nil {
				entry.Match = e.Match.String()
			}
			return entry
		}),
	}, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return fmt.Errorf("writing trace %q: %w", t.ID, err)
	}
	_, err = io.WriteString(w, "\n")
	return err
}

func toNativeTools(tools *Toolset) []nativeTool {
	if tools == nil {
		return nil
	}
	written := make([]nativeTool, len(tools.Tools))
	for i, tool := range tools.Tools {
		written[i].Type = "function"
		function := &written[i].Function
		function.Name, function.Description, function.Parameters, function.Strict = tool.Name, tool.Description, jsontext.Value(tool.Parameters), tool.Strict
	}
	return written
}

func toNativeMessage(m *Message) nativeMessage {
	return nativeMessage{
		Role: m.Role, Content: toNativeContent(m), Reasoning: m.Reasoning, Phases: m.Phases, Verbatim: m.Verbatim, Scripted: m.Scripted, Repeated: m.Repeated,
		Unfinished: m.Unfinished, Model: m.Model, CallID: m.CallID, Tool: m.Tool, Failed: m.Failed, Missing: m.Missing, Time: m.Time,
		Signed: mapped(m.Signed, func(s Signed) nativeSigned { return nativeSigned{s.Wire, jsontext.Value(s.Data)} }),
		Calls: mapped(m.Calls, func(c Call) nativeCall {
			call := nativeCall{ID: c.ID, Type: "function", Extra: jsontext.Value(c.Extra), Changes: c.Changes, Succeeded: c.Succeeded, Rewritten: c.Rewritten}
			call.Function.Name, call.Function.Arguments = c.Name, c.Arguments
			return call
		}),
	}
}

func toNativeContent(m *Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	var parts []nativePart
	written := 0
	textUpTo := func(end int) {
		if end = min(end, len(m.Text)); end > written {
			parts, written = append(parts, nativePart{Type: "text", Text: m.Text[written:end]}), end
		}
	}
	for _, image := range m.Images {
		textUpTo(image.At)
		parts = append(parts, nativePart{Type: "image_url", Image: map[string]string{"url": image.URL}})
	}
	textUpTo(len(m.Text))
	return parts
}

func toNativeInputs(t *Trace) []nativeInput {
	if len(t.Inputs) == 0 {
		return nil
	}
	places := make(map[*Message]int, len(t.Messages))
	for i, m := range t.Messages {
		places[m] = i
	}
	// A recording or an episode may have an input at every step. Other traces stay as earlier releases read them.
	abridged := t.Requests != nil || slices.ContainsFunc(t.Messages, func(m *Message) bool {
		return slices.ContainsFunc(m.Calls, func(c Call) bool { return c.Changes != nil })
	})
	var before []*Message
	return mapped(t.Inputs, func(in Input) nativeInput {
		keeps := 0
		if abridged {
			keeps, before = Shared(before, in.Messages), in.Messages
		}
		return nativeInput{
			Step: in.Step, Exact: in.Exact, Tools: toNativeTools(in.Tools),
			Keeps: keeps, Messages: toNativeRanges(in.Messages[keeps:], places), Lineage: toNativeRanges(in.Lineage, places),
		}
	})
}

func toNativeRanges(messages []*Message, places map[*Message]int) []any {
	if messages == nil {
		return nil
	}
	written := []any{}
	var span *[2]int
	for _, m := range messages {
		switch place, happened := places[m]; {
		case !happened:
			written, span = append(written, toNativeMessage(m)), nil
		case span != nil && span[1] == place:
			span[1]++
		default:
			span = &[2]int{place, place + 1}
			written = append(written, span)
		}
	}
	return written
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
