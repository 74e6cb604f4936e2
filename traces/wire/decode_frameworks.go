package wire

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// IsSerialised reports whether an object is a message as LangChain's dumps or messages_to_dict writes it.
func IsSerialised(o loose.Object) bool {
	return o.Has("lc", "id", "kwargs") && strings.Contains(string(o["id"]), "Message") ||
		langChainRoles[loose.Text(o.Text("type"))] != "" && loose.Members(o["data"]).Has("content")
}

// unserialised returns the message that LangChain has wrapped, or nil.
func (w *Message) unserialised() (*Message, error) {
	kind, body := w.Type, w.Other["data"]
	if class := loose.Maybe[[]string](w.Other["id"]); w.Type == "constructor" && len(class) > 0 {
		name, _, _ := strings.Cut(class[len(class)-1], "Message")
		kind, body = loose.Text(strings.ToLower(name)), w.Other["kwargs"]
	}
	if w.Role != "" || body.Kind() != '{' {
		return nil, nil
	}
	inner, err := loose.Decode[Message](body)
	inner.Type, inner.Role = "", cmp.Or(inner.Role, string(kind))
	inner.IsError = inner.Other.Text("status") == "error"
	inner.FinishReason = loose.Text(cmp.Or(inner.Other.Text("response_metadata", "finish_reason"), inner.Other.Text("response_metadata", "stop_reason")))
	return &inner, err
}

// respelt returns the message with what frameworks keep under keys of their own moved into its content,
// and that in Anthropic's spelling. It is nil if nothing had to be.
func (w *Message) respelt() *Message {
	m := *w
	content, moved := w.withParts()
	if respelt := content.respelt(); respelt != nil {
		content, moved = respelt, true
	}
	if calls := w.otherCalls(); !holdsAll(content.Parts, calls) {
		parts := slices.Clip(content.Parts)
		if parts == nil && content.Text != "" {
			parts = []Part{{Type: "text", Text: loose.Text(content.Text)}}
		}
		content, moved = &Content{Parts: append(parts, calls...)}, true
	}
	m.Content, m.ToolCalls = *content, slices.Clone(w.ToolCalls)
	for i, call := range m.ToolCalls {
		if inner := *cmp.Or(call.Function, &call); call.Draft().Arguments == "" && inner.Parameters+inner.Input != "" {
			m.ToolCalls[i], moved = Call{ID: call.ID, Name: inner.Name, Arguments: cmp.Or(inner.Parameters, inner.Input)}, true
		}
	}
	if id := w.Other.Text("toolCallId"); id != "" && w.ToolCallID == "" {
		m.ToolCallID, moved = loose.Text(id), true
	}
	if !moved {
		return nil
	}
	return &m
}

// withParts prefers `parts` to `content`, which beside them holds only their text.
func (w *Message) withParts() (_ *Content, fromParts bool) {
	list := w.Other["parts"]
	if list.Kind() != '[' {
		return &w.Content, false
	}
	content := loose.Maybe[Content](list)
	parts := append(content.Parts, content.rows...) //nolint:gocritic // One of the two is empty.
	isText := func(p Part) bool { return p.Type == "text" || p.Type == "" }
	hasContent := w.Content.Text != "" || w.Content.Parts != nil
	if len(parts) == 0 || hasContent && !slices.ContainsFunc(parts, func(p Part) bool { return !isText(p) && p.Type != stepStart }) {
		return &w.Content, false
	}
	if w.Content.Text != "" && !slices.ContainsFunc(parts, isText) {
		parts = slices.Insert(parts, 0, Part{Type: "text", Text: loose.Text(w.Content.Text)})
	}
	return &Content{Parts: parts}, true
}

var callsKey = regexp.MustCompile(`^(invalid)?(tool|function)(call|use|invocation|request)s?$`)

// otherCalls finds the calls that stand under other keys than OpenAI's. LangChain's additional_kwargs only repeat those that it has parsed.
func (w *Message) otherCalls() (parts []Part) {
	if len(w.Other) == 0 {
		return nil
	}
	parts = callsUnder(w.Other)
	if parts == nil && len(w.ToolCalls) == 0 && w.FunctionCall == nil {
		parts = callsUnder(loose.Members(w.Other["additional_kwargs"]))
	}
	return parts
}

// hidesCall reports a call under a key that is not read, or text that is addressed to a tool, as in gpt-oss's format.
func (w *Message) hidesCall() bool {
	other := maps.Clone(w.Other)
	// Of a reply with several responses, these hold the calls of the others too.
	maps.DeleteFunc(other, func(key string, _ loose.Raw) bool { return key == "parts" || callsKey.MatchString(folded(key)) })
	return other.HoldsCall() || !slices.Contains([]string{"", "all", "user", "assistant"}, strings.ToLower(other.Text("recipient"))) && !other.Has("sender")
}

func callsUnder(o loose.Object) (parts []Part) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !callsKey.MatchString(folded(key)) {
			continue
		}
		var items []loose.Raw
		switch value := loose.Unquoted(o[key]); {
		case value.Kind() == '[':
			items = loose.Maybe[[]loose.Raw](value)
		case value.Kind() == '{', strings.Contains(loose.Maybe[string](o[key]), "("):
			items = []loose.Raw{value}
		}
		step := ""
		for i, item := range items {
			body := loose.Members(item)
			if i > 0 && body.Text("step") != step {
				parts = append(parts, Part{Type: stepStart})
			}
			step = body.Text("step")
			if call := callOf(body, ""); call != nil {
				parts = append(parts, call...)
			} else if len(body) > 0 || item.Kind() != '{' {
				parts = append(parts, Part{Type: "unnamed call", raw: item})
			}
		}
	}
	return parts
}

// holdsAll reports whether the calls are already among the parts, as frameworks write them twice.
func holdsAll(parts, calls []Part) bool {
	return !slices.ContainsFunc(calls, func(call Part) bool {
		return call.Type != stepStart && call.Type != "tool_result" && !slices.ContainsFunc(parts, func(p Part) bool {
			return p.Type == "tool_use" && p.Name == call.Name && (p.ID == call.ID || p.ID == "" || call.ID == "")
		})
	})
}
