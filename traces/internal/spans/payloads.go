package spans

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

const missingMessages = "input as messages"

// modelCall leaves the output nil if none was logged.
func (o *observation) modelCall(f *logfile.File) *call {
	a := o.attributes
	c := &call{span: &o.span, dialect: "service", model: o.model}
	input, output := unwrapped(o.input), unwrapped(o.output)
	if c.readOutput(output); c.output == nil {
		return c
	}
	if reason := a["ai.response.finishReason"]; c.bare && reason == "tool-calls" {
		c.output.Unfinished = trace.Unreadable
	} else {
		c.output.Unfinished = cmp.Or(c.output.Unfinished, wire.Unfinished(strings.ReplaceAll(reason, "-", "_")))
	}
	var request, response loose.Object
	if input.Kind() == '{' {
		request = loose.Members(input)
	}
	if output.Kind() == '{' {
		response = loose.Members(output)
	}
	c.model = cmp.Or(c.model, request.Text("model"), response.Text("model"))
	listed := c.readInput(input, request)
	if flat := a.list("llm.input_messages"); flat != nil && (len(c.input) == 0 || c.input[0].Missing == missingMessages) {
		c.input = c.flattened(flat, "message.")
	}
	tools := cmp.Or(listed, request.FirstText("tools", "functions"), geminiType.ReplaceAllStringFunc(string(request.At("config", "tools")), strings.ToLower),
		string(o.tools), a["gen_ai.tool.definitions"], a["ai.prompt.tools"], flattenedTools(a), response.FirstText("tools"))
	c.tools, _ = f.Tools(loose.Raw(tools)) // A list that cannot be read is simply not known.
	c.instruct(cmp.Or(request.FirstText("system", "instructions", "system_instruction"), loose.Members(request["config"]).FirstText("system_instruction", "systemInstruction"),
		a["gen_ai.system_instructions"], response.Text("instructions")))
	// Where the provider keeps the conversation, a request holds only what is new.
	if news := slices.DeleteFunc(slices.Clone(c.input), func(m *trace.Message) bool { return m.Role == trace.System }); len(news) > 0 &&
		(news[0].Role == trace.ToolResult || request.Text("previous_response_id") != "") {
		c.input, c.news = nil, news
	}
	return c
}

func (c *call) instruct(instructions string) {
	if instructions == "" || len(c.input) == 0 || c.input[0].Role == trace.System {
		return
	}
	system := &trace.Message{Role: trace.System}
	parts := loose.Raw(instructions)
	if parts.Kind() == '{' {
		parts = loose.Members(parts)["parts"]
	}
	addParts(system, loose.Maybe[[]loose.Object](parts))
	system.Text = cmp.Or(system.Text, instructions)
	c.input = slices.Insert(c.input, 0, system)
}

// readInput returns the tools that stand among the messages, where Langfuse puts those of LangChain.
func (c *call) readInput(input loose.Raw, request loose.Object) (tools string) {
	if request != nil && !wire.IsMessage(request) {
		input = unwrapped(request.First("messages", "contents", "input", "prompt", "prompts", "args"))
	}
	items := []loose.Raw{input}
	for len(items) == 1 && items[0].Kind() == '[' {
		items = loose.Maybe[[]loose.Raw](items[0])
	}
	var definitions []string
	list := &wire.Items{Trace: &trace.Draft{}}
	for _, item := range items {
		message := loose.Members(item)
		content := loose.Members(message["content"])
		switch _, unknownRole := wire.Role(message.Text("role")); {
		case loose.IsNull(item):
		case item.Kind() != '{':
			list.Trace.Add(&trace.Message{Role: trace.User, Text: string(loose.Maybe[loose.Text](item)), Missing: missingMessages})
		case message.Text("role") == "tool" && !message.Has("tool_call_id") && message["content"].Kind() == '{' && (content.Has("function") || content.Has("name", "description")):
			definitions = append(definitions, string(message["content"]))
		case callsInText(message) != nil:
			list.Trace.Add(&trace.Message{Role: trace.Assistant, Calls: callsInText(message)})
		case message.Has("role", "additional_kwargs") && unknownRole != nil:
			// Langfuse gives a LangChain result the name of its tool for a role.
			list.Trace.Add(&trace.Message{Role: trace.ToolResult, CallID: message.Text("tool_call_id"), Tool: message.Text("role"), Text: message.FirstText("content")})
		case message.Has("parts"), wire.IsSerialised(message), !message.Has("role") && wire.IsMessage(message), message.Has("tool_call_id"):
			list.EndStep()
			list.Trace.Add(c.structured("[" + string(item) + "]")...)
		default:
			c.err = cmp.Or(c.err, list.Add(item))
		}
	}
	if c.input = list.Trace.Messages; definitions == nil {
		return ""
	}
	return "[" + strings.Join(definitions, ",") + "]"
}

// callsInText reads the calls that Koog writes as a message's text.
func callsInText(message loose.Object) (calls []trace.Call) {
	if text := message.Text("content"); strings.HasPrefix(text, `[{"function":`) && !message.Has("tool_call_id") && message.Text("role") != "user" {
		for _, written := range loose.Maybe[[]wire.Call]([]byte(text)) {
			calls = append(calls, written.Draft())
		}
	}
	return calls
}

// readOutput takes a reply in no known shape for its text, unless it may hold a call.
func (c *call) readOutput(output loose.Raw) {
	if text := string(loose.Compact(output)); slices.Contains([]string{"", "{}", "[]", `""`}, text) {
		return
	}
	m, first := &trace.Message{Role: trace.Assistant}, loose.Members(output)
	if output.Kind() == '[' {
		for _, item := range loose.Maybe[[]loose.Object](output) {
			m.Calls = append(m.Calls, callsInText(item)...)
		}
		if first.Has("toolName") && !first.Has("type") { // The Vercel AI SDK
			output = loose.Raw(`{"role":"assistant","content":"","toolCalls":` + string(output) + `}`)
		}
	}
	if m.Calls != nil {
		c.output = m
		return
	}
	var pieces []*trace.Message
	if output.Kind() != '"' {
		pieces, c.err = chat.Reply(output)
	}
	for _, piece := range pieces {
		if piece.Role == trace.Assistant {
			trace.Absorb(m, piece)
		}
	}
	if pieces == nil {
		if c.failed {
			return
		}
		m.Text, c.bare = cmp.Or(completion(first), string(loose.Maybe[loose.Text](output))), true
		if output.Kind() != '"' && (completion(first) == "" || loose.HoldsCall(output)) {
			m.Unfinished, m.Missing = trace.Unreadable, "reply in a known shape"
		}
	}
	c.output = m
}

// completion finds the text of a model that writes no messages.
func completion(output loose.Object) string {
	generations := loose.Maybe[[][]loose.Object](output["generations"])
	if len(generations) > 0 && len(generations[0]) > 0 {
		return generations[0][0].Text("text")
	}
	return cmp.Or(output.Text("choices", "text"), output.Text("generations", "text"), output.Text("output"), output.Text("text"), output.Text("content"))
}
