// Package chat reads files that are lists of messages: the native format, chats, and logs of requests.
package chat

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Conversations reads one conversation a record. The native format is the tidiest of these.
var Conversations = logfile.Format{
	Recognise: func(record loose.Object) bool {
		for _, list := range []loose.Raw{record["messages"], record["conversations"], record.At("request", "messages"), record.At("body", "messages")} {
			if list = loose.Unquoted(list); list.Kind() == '[' && (wire.IsMessage(loose.Members(list)) || len(loose.Compact(list)) == len("[]")) {
				return true
			}
		}
		for key, value := range record {
			if (slices.Contains(otherListKeys, key) || mistake.Suggest(key, []string{"messages"}) != "") && value.Kind() == '[' && wire.IsMessage(loose.Members(value)) {
				return true
			}
		}
		// A damaged native trace must not pass for a side file.
		return record.Has("messages") && (record["messages"] == nil || IsNative(record))
	},
	Read: logfile.TracePerRecord(readRecord),
}

// otherListKeys are what data sets call their messages.
var otherListKeys = []string{"conversations", "conversation", "trajectory", "history"}

var nativeKeys = []string{"id", "task", "model", "scaffold", "working_directory", "success", "tags", "tools", "messages", "opportunities", "script", "missing", "exact", "inputs", "requests"}

// IsNative reports whether a record has keys of the native format and no others.
func IsNative(record loose.Object) bool {
	for key := range record {
		if !slices.Contains(nativeKeys, key) {
			return false
		}
	}
	return len(record) > 0
}

type record struct {
	ID       loose.Text    `json:"id"`
	Task     loose.Text    `json:"task"`
	Model    loose.Text    `json:"model"`
	Scaffold loose.Text    `json:"scaffold"`
	Folder   loose.Raw     `json:"working_directory"`
	Success  loose.Verdict `json:"success"`
	Tags     loose.Raw     `json:"tags"`
	Tools    loose.Raw     `json:"tools"`
	Messages messageList   `json:"messages"`
	Labels   []loose.Raw   `json:"opportunities"`
	Script   []loose.Raw   `json:"script"`
	Missing  []string      `json:"missing"`
	Exact    bool          `json:"exact"`
	Inputs   loose.Raw     `json:"inputs"`
	Requests loose.Raw     `json:"requests"`
	Foreign  loose.Object  `json:",embed"` //nolint:staticcheck // It does not know this decoder's options.
}

func readRecord(f *logfile.File, text []byte) (*trace.Draft, error) {
	r, err := loose.Decode[record](text)
	if err != nil {
		return nil, err
	}
	t := &trace.Draft{Stem: "chat", Format: "native", Trace: trace.Trace{
		ID: string(r.ID), Task: string(r.Task), Model: string(r.Model), Scaffold: string(r.Scaffold), Success: r.Success.Value, Missing: r.Missing,
		WorkingDirectory: loose.Maybe[string](r.Folder),
	}}
	if t.Tools, err = f.Tools(r.Tools); err != nil {
		return nil, err
	}
	if r.Tags.Kind() == '{' {
		t.Tags = loose.Strings(loose.Maybe[map[string]loose.Text](r.Tags))
	} else if kind := r.Tags.Kind(); !loose.IsNull(r.Tags) && kind != '[' && len(r.Foreign) == 0 {
		return nil, errors.New(`tags must be an object, such as {"split": "held-out"}`)
	}
	if len(r.Foreign) > 0 {
		err = r.readForeign(f, t)
	} else if r.Messages == nil && r.ID == "" {
		err = errors.New(`the record has no "messages"`)
	} else {
		t.Messages, err = wire.Drafts(r.Messages, "")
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
func (r *record) readForeign(f *logfile.File, t *trace.Draft) error {
	keys := r.Foreign
	for _, wrapper := range []string{"request", "body"} {
		if inner := loose.Members(keys[wrapper]); r.Messages == nil && inner.Has("messages") {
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
		t.Success = cmp.Or(t.Success, loose.Success(keys[key]))
	}
	for _, key := range []string{"tools", "functions"} {
		if t.Tools == nil {
			var err error
			if t.Tools, err = f.Tools(keys[key]); err != nil {
				return err
			}
		}
	}
	messages, err := wire.Drafts(r.Messages, "")
	if err != nil {
		return err
	}
	system := &trace.Message{Role: trace.System}
	if loose.Maybe[*wire.Content](keys["system"]).Fill(system, "\n"); system.Text != "" {
		messages = slices.Insert(messages, 0, system)
	}
	t.Add(messages...)
	return addReply(t, keys)
}

func (r *record) findMessages() (err error) {
	for _, key := range append([]string{"messages"}, otherListKeys...) {
		if r.Messages == nil && r.Foreign.Has(key) {
			if r.Messages, err = loose.Decode[messageList](r.Foreign[key]); err != nil {
				return loose.Inside(key, err)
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

func dialect(messages []wire.Message) string {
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
