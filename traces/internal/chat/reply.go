package chat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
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
func addReply(t *trace.Draft, record loose.Object) error {
	awaited := len(t.Messages) > 0 && t.Messages[len(t.Messages)-1].Role != trace.Assistant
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
			return loose.Inside(key, err)
		}
		if t.Excerpt = (&trace.Excerpt{Replies: 1, Response: reply.id}); !wasRead {
			t.Former, messages = []*trace.Draft{t.Formerly()}, trace.Reread(messages, nil)
		}
		t.ShareTaskByOpening()
		t.Logged(t.Context())
		t.Add(messages...)
		return nil
	}
	for _, key := range replyKeys {
		if awaited && (loose.HoldsCall(record[key]) || key == "response" && isUnreadReply(record[key])) {
			return fmt.Errorf("%q holds a reply in no known shape, such as a stream; log the whole message, or drop the key to measure the requests alone", key)
		}
	}
	return nil
}

func isUnreadReply(value loose.Raw) bool {
	text := loose.Maybe[string](value)
	if value = loose.Unquoted(value); value.Kind() != '{' && value.Kind() != '[' {
		return strings.TrimSpace(text) != ""
	}
	return loose.IsNull(loose.Members(value)["error"]) && holdsReply.Match(value)
}

func firstReleaseRead(response loose.Raw) bool {
	reply := loose.Members(response)
	if reply.Has("body") {
		reply = loose.Members(reply["body"])
	}
	return reply.At("choices", "message").Kind() == '{' || wire.IsMessage(reply)
}

// Reply reads a response in any provider's or framework's envelope. It gives nil if it finds none.
func Reply(value loose.Raw) ([]*trace.Message, error) {
	var reply loggedReply
	if !reply.find(value, 0) {
		return nil, nil
	}
	return reply.drafts()
}

// loggedReply is a message, or else items of the Responses API, with what their envelopes say.
type loggedReply struct {
	message    loose.Raw
	items      []loose.Raw
	id, reason string
}

func (r *loggedReply) find(value loose.Raw, depth int) bool {
	const deepest = 6
	if value = loose.Unquoted(value); depth > deepest || value.Kind() != '{' && value.Kind() != '[' {
		return false
	}
	list := loose.Maybe[[]loose.Raw](value)
	o, found := loose.Members(value), false
	switch kind := o.Text("type"); {
	case len(list) > 0 && (kind == "message" || kind == "reasoning" || strings.HasSuffix(kind, "_call") && o.Has("call_id")):
		r.items = list
		return true
	case len(list) > 0:
		// Several messages are more than a reply, and several of Gemini's responses are a stream.
		return (len(list) == 1 || !wire.IsMessage(o) && !o.Has("candidates")) && r.find(list[0], depth+1)
	case wire.IsMessage(o), o.Has("parts"), o.Has("tool_calls") && !o.Has("text"), o["content"].Kind() == '[' && kind != "text":
		r.message, found = value, wire.IsMessage(o) && !slices.Contains([]trace.Role{trace.User, trace.System}, trace.Role(o.Text("role"))) || !wire.IsMessage(o)
	default:
		found = slices.ContainsFunc(envelopeKeys, func(key string) bool { return r.find(o[key], depth+1) })
	}
	if found {
		r.id = cmp.Or(o.Text("id"), o.Text("responseId"), r.id)
		r.reason = cmp.Or(r.reason, o.FirstText("finish_reason", "finishReason", "stopReason", "done_reason"))
		if o.Text("status") == "incomplete" {
			r.reason = cmp.Or(o.Text("incomplete_details", "reason"), "length")
		}
	}
	return found
}

// findText takes bare text for the whole reply only where the model had no tools to call.
func (r *loggedReply) findText(t *trace.Draft, value loose.Raw) bool {
	text := strings.TrimSpace(loose.Maybe[string](value))
	if text == "" || t.Tools != nil || notJustText.MatchString(text) || slices.ContainsFunc(t.Messages, func(m *trace.Message) bool { return len(m.Calls) > 0 }) {
		return false
	}
	r.message = loose.Raw(`{"content":` + string(value) + `}`)
	return true
}

func (r *loggedReply) drafts() (messages []*trace.Message, err error) {
	if r.items != nil {
		output := &wire.Items{Trace: &trace.Draft{}}
		err = output.AddAll(r.items)
		messages = output.Trace.Messages
	} else {
		var message wire.Message
		if message, err = loose.Decode[wire.Message](r.message); err != nil {
			return nil, err
		}
		if message.Model = ""; !wire.IsSerialised(loose.Members(r.message)) {
			message.Role = "assistant"
		}
		messages, err = message.Drafts("")
	}
	if why := wire.Unfinished(r.reason); why != "" && len(messages) > 0 && messages[0].Unfinished != trace.Refused {
		messages[0].Unfinished = why
	}
	return messages, err
}
