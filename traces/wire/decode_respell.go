package wire

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// stepStart divides a message of a chat interface, which holds all the responses of a turn.
const stepStart = "step-start"

// respelt returns the content with the parts of other providers and frameworks in Anthropic's spelling,
// or nil if it has none.
func (c *Content) respelt() *Content {
	parts := c.Parts
	if parts == nil {
		parts = c.rows
	}
	if !slices.ContainsFunc(parts, func(p Part) bool { return p.isForeign() }) {
		return nil
	}
	var all []Part
	changed, acts := false, false
	for _, part := range parts {
		translated, known := []Part{part}, false
		if part.isForeign() {
			translated, known = translate(part)
		}
		all, changed = append(all, translated...), changed || known
		acts = acts || slices.ContainsFunc(translated, func(p Part) bool { return p.Type == "tool_use" || p.Type == "tool_result" })
	}
	if !changed || c.Parts == nil && !acts {
		return nil
	}
	return &Content{Parts: all}
}

func (p *Part) isForeign() bool {
	switch p.Type {
	case "", "text", "input_text", "output_text", "summary_text", "reasoning_text":
		return p.Text == "" && p.raw.Kind() == '{'
	case "refusal", "image", "image_url", "input_image", "thinking", "redacted_thinking", "reasoning":
		return false
	case "tool_use":
		return p.Input == "" && p.ToolType == "" && p.raw != nil
	case "tool_result":
		return (p.Content == nil || p.ToolUseID == "") && p.raw != nil
	}
	return true
}

var (
	separators = strings.NewReplacer("_", "", "-", "")

	callKinds = strings.Fields(`tooluse toolcall functioncall toolinvocation dynamictool invalidtoolcall
		servertooluse servertoolcall mcptooluse`)
	resultEndings = strings.Fields("toolresult toolerror toolcallresponse toolcallresult functionresponse functioncalloutput")
	// silentKinds are never shown to the model.
	silentKinds = strings.Fields("cachepoint stepfinish source sourceurl sourcedocument")
)

func folded(word string) string { return separators.Replace(strings.ToLower(word)) }

func isResultKind(kind string) bool {
	return slices.ContainsFunc(resultEndings, func(ending string) bool { return strings.HasSuffix(kind, ending) })
}

// unwrapped finds a part's kind and its body. Bedrock and Gemini give no type, and put the body under the kind's name.
func unwrapped(part loose.Object) (kind string, body loose.Object) {
	kind = part.Text("type")
	keys := slices.Sorted(maps.Keys(part))
	for _, key := range keys {
		if name := folded(key); part[key].Kind() == '{' && (slices.Contains(callKinds, name) || isResultKind(name)) {
			return key, loose.Members(part[key])
		}
	}
	if kind == "" && part.Text("text") != "" {
		return "text", part
	}
	for _, key := range keys {
		if kind == "" && part[key].Kind() == '{' {
			kind = key
		}
	}
	return kind, part
}

// translate gives back a part that it does not know as it is.
func translate(p Part) (_ []Part, known bool) {
	spelt, body := unwrapped(loose.Members(p.raw))
	switch kind := folded(spelt); {
	case strings.HasSuffix(kind, "text"):
		words := cmp.Or(body.Text("text"), body.Text("content"), body.Text("value"))
		if loose.Maybe[bool](body["thought"]) {
			return []Part{{Type: "reasoning", Text: loose.Text(words)}}, true
		}
		if words != "" {
			return []Part{{Type: "text", Text: loose.Text(words)}}, true
		}
	case kind == "reasoningcontent":
		return []Part{{Type: "reasoning", Text: loose.Text(body.Text(spelt, "reasoningText", "text"))}}, true
	case spelt == stepStart:
		return []Part{{Type: stepStart}}, true
	case slices.Contains(silentKinds, kind), strings.HasPrefix(spelt, "data-"):
		return nil, true
	case strings.HasPrefix(spelt, "tool-") && body.Has("toolCallId", "state"):
		if call := callOf(body, strings.TrimPrefix(spelt, "tool-")); call != nil {
			return call, true
		}
	case slices.Contains(callKinds, kind):
		if call := callOf(body, ""); call != nil {
			return call, true
		}
	case isResultKind(kind) && (body.First(valueKeys...) != nil || body.First("run", "toolCallId", "toolUseId", "toolUseID", "tool_use_id") != nil):
		return []Part{resultOf(body, kind == "toolerror")}, true
	}
	return []Part{p}, false
}

var (
	idKeys    = strings.Fields("toolCallId tool_call_id toolUseId toolUseID tool_use_id call_id callId id")
	valueKeys = strings.Fields("output result response content errorText error reason")
)

// callOf returns nil if the call has no name. A chat interface keeps the result in the call's own part.
func callOf(body loose.Object, name string) []Part {
	call := Part{Type: "tool_use", ID: loose.Text(body.FirstText(idKeys...))}
	if body["function"].Kind() == '{' {
		body = loose.Members(body["function"])
	}
	call.Name = loose.Text(cmp.Or(body.FirstText("toolName", "tool_name", "name"), name))
	if call.Input = loose.Text(body.FirstText("input", "args", "arguments", "parameters", "params", "rawInput", "tool_input", "tool_kwargs")); call.Name == "" {
		return nil
	}
	if body.First("output", "result", "errorText") == nil {
		return []Part{call}
	}
	result := resultOf(body, false)
	result.Name, result.endsStep = call.Name, true
	return []Part{call, result}
}

var failedStatuses = strings.Fields("error failed cancelled rejected-by-user output-error output-denied error-text error-json execution-denied")

func resultOf(body loose.Object, failed bool) Part {
	result := Part{Type: "tool_result", ToolUseID: loose.Text(body.FirstText(idKeys...)), Name: loose.Text(body.FirstText("toolName", "name")), Content: &Content{}}
	statuses := []string{body.Text("status"), body.Text("state")}
	failed = failed || loose.Maybe[bool](body.First("is_error", "isError"))
	if run := loose.Members(body["run"]); run != nil { // Amp
		body, statuses = run, append(statuses, run.Text("status"))
		failed = failed || cmp.Or(run.Text("result", "exitCode"), "0") != "0"
	}
	value := body.First(valueKeys...)
	if typed := loose.Members(value); value.Kind() == '{' && typed.Has("type", "value") { // The Vercel AI SDK
		value, statuses = typed["value"], append(statuses, typed.Text("type"))
	}
	*result.Content = loose.Maybe[Content](value)
	if rows := result.Content.rows; value.Kind() == '[' && len(rows) == 1 && len(loose.Members(rows[0].raw)) == 1 && loose.Members(rows[0].raw).Has("json") {
		result.Content = &Content{Parts: rows}
	}
	for i, part := range result.Content.Parts {
		if data := loose.Members(part.raw)["json"]; data != nil { // Bedrock
			result.Content.Parts[i] = Part{Type: "text", Text: loose.Maybe[loose.Text](data)}
		}
	}
	result.IsError = failed || slices.ContainsFunc(statuses, func(status string) bool { return slices.Contains(failedStatuses, status) })
	return result
}

// responses divides the content wherever the model was called again.
func (c *Content) responses() (all []*Content) {
	current, answered := &Content{Text: c.Text}, false
	for _, part := range c.Parts {
		acting := part.Type == "tool_use" || part.Type == "tool_result"
		if len(current.Parts) > 0 && (part.Type == stepStart || answered && !acting) {
			all, current, answered = append(all, current), &Content{}, false
		}
		if part.Type != stepStart {
			current.Parts, answered = append(current.Parts, part), answered || part.endsStep
		}
	}
	if len(all) > 0 && len(current.Parts) == 0 {
		return all
	}
	return append(all, current)
}

func (c *Content) holdsForeignResult() bool {
	return slices.ContainsFunc(c.Parts, func(p Part) bool { return p.Content != nil && p.Content.Parts != nil && p.Content.respelt() != nil })
}
