package chat

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// Conversations reads one conversation a record. The native format is the tidiest of these.
var Conversations = draft.Format{
	Recognise: func(record draft.Object) bool {
		for _, list := range []draft.Raw{record["messages"], record["conversations"], record.At("request", "messages"), record.At("body", "messages")} {
			if list = draft.Unquoted(list); list.Kind() == '[' && (IsMessage(draft.Members(list)) || len(draft.Compact(list)) == len("[]")) {
				return true
			}
		}
		for key, value := range record {
			if (slices.Contains(otherListKeys, key) || mistake.Suggest(key, []string{"messages"}) != "") && value.Kind() == '[' && IsMessage(draft.Members(value)) {
				return true
			}
		}
		// A damaged native trace must not pass for a side file.
		return record.Has("messages") && (record["messages"] == nil || IsNative(record))
	},
	Read: draft.TracePerRecord(readRecord),
}

// otherListKeys are what data sets call their messages.
var otherListKeys = []string{"conversations", "conversation", "trajectory", "history"}

// IsMessage reports whether an object is a chat message.
func IsMessage(o draft.Object) bool {
	return o.Has("role", "content") || o.Has("role", "tool_calls") || o.Has("from", "value") || o.Has("role", "parts") || isSerialised(o) ||
		o.Has("content") && (o.Text("type") == "human" || o.Text("type") == "system" && o.Has("additional_kwargs"))
}

var nativeKeys = []string{"id", "task", "model", "scaffold", "success", "tags", "tools", "messages", "opportunities", "script", "missing", "exact", "inputs"}

// IsNative reports whether a record has keys of the native format and no others.
func IsNative(record draft.Object) bool {
	for key := range record {
		if !slices.Contains(nativeKeys, key) {
			return false
		}
	}
	return len(record) > 0
}

type record struct {
	ID       draft.Text    `json:"id"`
	Task     draft.Text    `json:"task"`
	Model    draft.Text    `json:"model"`
	Scaffold draft.Text    `json:"scaffold"`
	Success  draft.Verdict `json:"success"`
	Tags     draft.Raw     `json:"tags"`
	Tools    draft.Raw     `json:"tools"`
	Messages messageList   `json:"messages"`
	Labels   []draft.Raw   `json:"opportunities"`
	Script   []draft.Raw   `json:"script"`
	Missing  []string      `json:"missing"`
	Exact    bool          `json:"exact"`
	Inputs   draft.Raw     `json:"inputs"`
	Foreign  draft.Object  `json:",embed"` //nolint:staticcheck // It does not know this decoder's options.
}

func readRecord(f *draft.File, text []byte) (*draft.Trace, error) {
	r, err := draft.Decode[record](text)
	if err != nil {
		return nil, err
	}
	t := &draft.Trace{
		ID: string(r.ID), Stem: "chat", Task: string(r.Task), Model: string(r.Model), Scaffold: string(r.Scaffold),
		Success: r.Success.Value, Missing: r.Missing, Format: "native",
	}
	if t.Tools, err = f.Tools(r.Tools); err != nil {
		return nil, err
	}
	if r.Tags.Kind() == '{' {
		t.Tags = draft.Strings(draft.Maybe[map[string]draft.Text](r.Tags))
	} else if kind := r.Tags.Kind(); !draft.IsNull(r.Tags) && kind != '[' && len(r.Foreign) == 0 {
		return nil, errors.New(`tags must be an object, such as {"split": "held-out"}`)
	}
	if len(r.Foreign) > 0 {
		err = r.readForeign(f, t)
	} else if r.Messages == nil && r.ID == "" {
		err = errors.New(`the record has no "messages"`)
	} else {
		t.Messages, err = Drafts(r.Messages, "")
	}
	if err != nil {
		return nil, err
	}
	if t.Excerpt == nil {
		t.Excerpt = r.excerpt(t)
	}
	return t, r.readNative(f, t)
}

// readForeign reads the chats and request logs that other programs write.
func (r *record) readForeign(f *draft.File, t *draft.Trace) error {
	keys := r.Foreign
	for _, wrapper := range []string{"request", "body"} {
		if inner := draft.Members(keys[wrapper]); r.Messages == nil && inner.Has("messages") {
			maps.Copy(keys, inner)
		}
	}
	if err := r.findMessages(); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if near := mistake.Suggest(key, []string{"opportunities", "scaffold"}); near != "" {
			return fmt.Errorf("unknown key %q%s", key, near)
		}
	}
	t.Format = dialect(r.Messages)
	t.ID = cmp.Or(t.ID, keys.Text("custom_id"))
	t.Task = cmp.Or(t.Task, keys.Text("task_id"), keys.Text("instance_id"))
	t.Model = cmp.Or(t.Model, keys.Text("model"), keys.Text("response", "model"))
	t.Scaffold = cmp.Or(t.Scaffold, keys.Text("agent"))
	for _, key := range []string{"reward", "resolved", "result"} {
		t.Success = cmp.Or(t.Success, draft.Success(keys[key]))
	}
	for _, key := range []string{"tools", "functions"} {
		if t.Tools == nil {
			var err error
			if t.Tools, err = f.Tools(keys[key]); err != nil {
				return err
			}
		}
	}
	messages, err := Drafts(r.Messages, "")
	if err != nil {
		return err
	}
	system := &draft.Message{Role: draft.System}
	if draft.Maybe[*Content](keys["system"]).Fill(system, "\n"); system.Text != "" {
		messages = slices.Insert(messages, 0, system)
	}
	t.Add(messages...)
	return addReply(t, keys)
}

func (r *record) findMessages() (err error) {
	for _, key := range append([]string{"messages"}, otherListKeys...) {
		if r.Messages == nil && r.Foreign.Has(key) {
			if r.Messages, err = draft.Decode[messageList](r.Foreign[key]); err != nil {
				return draft.Inside(key, err)
			}
		}
	}
	if r.Messages != nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(r.Foreign)) {
		if near := mistake.Suggest(key, []string{"messages"}); near != "" {
			return fmt.Errorf("unknown key %q%s", key, near)
		}
	}
	return errors.New(`the record has no "messages"`)
}

func dialect(messages []Message) string {
	for i := range messages {
		if messages[i].From != "" {
			return "sharegpt"
		}
		for _, part := range messages[i].Content.Parts {
			if part.Type == "tool_use" || part.Type == "thinking" {
				return "anthropic"
			}
		}
	}
	return "chat"
}
