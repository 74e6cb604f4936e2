package chat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

var (
	// replyKeys may hold the reply beside a request. Only "response" is sure to: the others may hold anything.
	replyKeys = strings.Fields("response response_body completion reply choices output result")
	// envelopeKeys lead from a logged reply to its message.
	envelopeKeys = strings.Fields("body data response result choices candidates generations output message content")
	// holdsReply tells a reply that cannot be read from a record of its status and usage alone.
	holdsReply  = regexp.MustCompile(`(?i)"(content|text|parts|delta|completion|response|[a-z_]*(tool|function|call)[a-z_]*)\\?"\s*:\s*[\\"\[{]`)
	notJustText = regexp.MustCompile(`^(data|event):|^\w+\(\w+=|^[\[{]+'|tool_calls|tool_use|function_?[cC]all`)
)

// addReply reads the reply in a request log, whose request is that step's exact input.
func addReply(t *draft.Trace, record draft.Object) error {
	awaited := len(t.Messages) > 0 && t.Messages[len(t.Messages)-1].Role != draft.Assistant
	for _, key := range replyKeys {
		wasRead := key == "response" && firstReleaseRead(record[key])
		if !awaited && !wasRead {
			continue
		}
		reply := loggedReply{}
		if !reply.find(record[key], 0) && (key != "response" || !reply.findText(t, record[key])) {
			continue
		}
		messages, err := reply.drafts()
		if err != nil {
			return draft.Inside(key, err)
		}
		if t.Excerpt = (&draft.Excerpt{Replies: 1, Response: reply.id}); !wasRead {
			t.Former, messages = []*draft.Trace{t.Formerly()}, draft.Reread(messages, nil)
		}
		t.ShareTaskByOpening()
		t.Logged(t.Context())
		t.Add(messages...)
		return nil
	}
	for _, key := range replyKeys {
		if awaited && (draft.HoldsCall(record[key]) || key == "response" && isUnreadReply(record[key])) {
			return fmt.Errorf("%q holds a reply in no known shape, such as a stream; log the whole message, or drop the key to measure the requests alone", key)
		}
	}
	return nil
}

func isUnreadReply(value draft.Raw) bool {
	text := draft.Maybe[string](value)
	if value = draft.Unquoted(value); value.Kind() != '{' && value.Kind() != '[' {
		return strings.TrimSpace(text) != ""
	}
	return draft.IsNull(draft.Members(value)["error"]) && holdsReply.Match(value)
}

func firstReleaseRead(response draft.Raw) bool {
	reply := draft.Members(response)
	if reply.Has("body") {
		reply = draft.Members(reply["body"])
	}
	return reply.At("choices", "message").Kind() == '{' || IsMessage(reply)
}

// loggedReply is a message, or else items of the Responses API, with what their envelopes say.
type loggedReply struct {
	message    draft.Raw
	items      []draft.Raw
	id, reason string
}

func (r *loggedReply) find(value draft.Raw, depth int) bool {
	const deepest = 6
	if value = draft.Unquoted(value); depth > deepest || value.Kind() != '{' && value.Kind() != '[' {
		return false
	}
	list := draft.Maybe[[]draft.Raw](value)
	o, found := draft.Members(value), false
	switch kind := o.Text("type"); {
	case len(list) > 0 && (kind == "message" || kind == "reasoning" || strings.HasSuffix(kind, "_call") && o.Has("call_id")):
		r.items = list
		return true
	case len(list) > 0:
		// Several messages are more than a reply, and several of Gemini's responses are a stream.
		return (len(list) == 1 || !IsMessage(o) && !o.Has("candidates")) && r.find(list[0], depth+1)
	case IsMessage(o), o.Has("parts"), o.Has("tool_calls") && !o.Has("text"), o["content"].Kind() == '[' && kind != "text":
		r.message, found = value, IsMessage(o) && !slices.Contains([]string{draft.User, draft.System}, o.Text("role")) || !IsMessage(o)
	default:
		found = slices.ContainsFunc(envelopeKeys, func(key string) bool { return r.find(o[key], depth+1) })
	}
	if found {
		r.id = cmp.Or(o.Text("id"), o.Text("responseId"), r.id)
		r.reason = cmp.Or(r.reason, string(firstText(o, "finish_reason", "finishReason", "stopReason", "done_reason")))
		if o.Text("status") == "incomplete" {
			r.reason = cmp.Or(o.Text("incomplete_details", "reason"), "length")
		}
	}
	return found
}

// findText takes bare text for the whole reply only where the model had no tools to call.
func (r *loggedReply) findText(t *draft.Trace, value draft.Raw) bool {
	text := strings.TrimSpace(draft.Maybe[string](value))
	if text == "" || t.Tools != nil || notJustText.MatchString(text) || slices.ContainsFunc(t.Messages, func(m *draft.Message) bool { return len(m.Calls) > 0 }) {
		return false
	}
	r.message = draft.Raw(`{"content":` + string(value) + `}`)
	return true
}

func (r *loggedReply) drafts() (messages []*draft.Message, err error) {
	if r.items != nil {
		output := &Items{Trace: &draft.Trace{}}
		err = output.AddAll(r.items)
		messages = output.Trace.Messages
	} else {
		var message Message
		if message, err = draft.Decode[Message](r.message); err != nil {
			return nil, err
		}
		if message.Model = ""; !isSerialised(draft.Members(r.message)) {
			message.Role = draft.Assistant
		}
		messages, err = message.Drafts("")
	}
	if why := draft.Unfinished(r.reason); why != "" && len(messages) > 0 && messages[0].Unfinished != draft.Refused {
		messages[0].Unfinished = why
	}
	return messages, err
}
