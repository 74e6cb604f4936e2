package spans

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// readCall leaves the output nil for a span that logs neither a response nor a tool's result.
func readCall(f *logfile.File, s *span) *call {
	a := s.attributes
	c := &call{span: s, dialect: "otel-genai", model: cmp.Or(a["gen_ai.response.model"], a["gen_ai.request.model"], a["llm.model_name"])}
	var output []*trace.Message
	var tools string
	switch operation, kind := a["gen_ai.operation.name"], a["openinference.span.kind"]; {
	case operation == "execute_tool":
		c.dialect, c.model = "", ""
		c.output = &trace.Message{
			Role: trace.ToolResult, Tool: a["gen_ai.tool.name"], Time: s.end, Text: cmp.Or(a["gen_ai.tool.call.result"], a["gen_ai.output"]),
		}
		return c
	case kind != "" && kind != "LLM", operation == "embeddings":
		c.model = ""
		return c
	case a.list("llm.output_messages") != nil:
		c.dialect, c.input = "openinference", c.flattened(a.list("llm.input_messages"), "message.")
		output, tools = c.flattened(a.list("llm.output_messages"), "message."), flattenedTools(a)
	case a["gen_ai.output.messages"] != "":
		c.input, output = c.instructed(a["gen_ai.system_instructions"], a["gen_ai.input.messages"]), c.structured(a["gen_ai.output.messages"])
		output, tools = output[:min(1, len(output))], cmp.Or(a["gen_ai.tool.definitions"], flattenedTools(a))
	case a.list("gen_ai.completion") != nil:
		c.input, output, tools = c.flattened(a.list("gen_ai.prompt"), ""), c.flattened(a.list("gen_ai.completion")[:1], ""), flattenedTools(a)
	case loose.Members([]byte(a["gcp.vertex.agent.llm_response"])).Has("content"):
		request, response := loose.Members([]byte(a["gcp.vertex.agent.llm_request"])), loose.Members([]byte(a["gcp.vertex.agent.llm_response"]))
		c.input = c.instructed(request.Text("config", "system_instruction"), string(request["contents"]))
		output, tools = c.structured("["+string(response["content"])+"]"), geminiType.ReplaceAllStringFunc(string(request.At("config", "tools")), strings.ToLower)
	case operation == "call_llm":
		c.input, output = c.structured(a["gen_ai.input.messages"]), []*trace.Message{anyAgentOutput(a["gen_ai.output"])}
	}
	mendCallIDs(c.input)
	for _, piece := range output {
		if c.output == nil {
			c.output = &trace.Message{Role: trace.Assistant}
		}
		trace.Absorb(c.output, piece)
	}
	if c.output != nil {
		reasons := append(loose.Maybe[[]string]([]byte(a["gen_ai.response.finish_reasons"])), a["gen_ai.completion.0.finish_reason"], a["llm.finish_reason"])
		c.output.Unfinished = cmp.Or(c.output.Unfinished, wire.Unfinished(reasons...))
	}
	// A list that an attribute's size limit has cut is simply not known.
	c.tools, _ = f.Tools(loose.Raw(tools))
	return c
}

// mendCallIDs is for instrumentation that logs a Responses item's own id, where its result has the call's.
func mendCallIDs(input []*trace.Message) {
	for i, m := range input {
		for k := range m.Calls {
			if at := i + 1 + k; strings.HasPrefix(m.Calls[k].ID, "fc_") && at < len(input) && strings.HasPrefix(input[at].CallID, "call_") {
				m.Calls[k].ID = input[at].CallID
			}
		}
	}
}

var geminiType = regexp.MustCompile(`"type":\s*"[A-Z]+"`)

func anyAgentOutput(text string) *trace.Message {
	m := &trace.Message{Role: trace.Assistant, Text: text}
	for _, written := range loose.Maybe[[]map[string]loose.Text]([]byte(text)) {
		if name := written["tool.name"]; name != "" {
			m.Text, m.Calls = "", append(m.Calls, trace.Call{Name: string(name), Arguments: string(written["tool.args"])})
		}
	}
	return m
}

// flattened reads the messages of OpenInference, whose keys have a prefix, and of the older GenAI conventions.
func (c *call) flattened(list []attributes, prefix string) (messages []*trace.Message) {
	for _, a := range list {
		role, err := wire.Role(cmp.Or(a[prefix+"role"], "assistant"))
		c.err = cmp.Or(c.err, err)
		m := &trace.Message{Role: role, Text: a[prefix+"content"]}
		var results []*trace.Message
		if prefix == "" && strings.HasPrefix(m.Text, `[{"`) {
			if content := loose.Maybe[wire.Content]([]byte(m.Text)); content.Parts != nil {
				results = content.Fill(m, "\n")
			}
		}
		for _, part := range a.list(prefix + "contents") {
			switch text := part["message_content.text"]; part["message_content.type"] {
			case "image":
				trace.AddImage(m, len(m.Text), part["message_content.image.image.url"])
			case "reasoning":
				m.Reasoning = trace.Lines(m.Reasoning, text)
			default:
				if kind := part["message_content.type"]; text == "" && kind != "" && kind != "text" && a.list(prefix+"tool_calls") == nil {
					trace.PassOver(m, kind, nil)
				}
				if text != m.Text {
					m.Text = trace.Lines(m.Text, text)
				}
			}
		}
		for _, written := range a.list(prefix + "tool_calls") {
			m.Calls = append(m.Calls, trace.Call{
				ID: written["tool_call.id"] + written["id"], Name: written["tool_call.function.name"] + written["name"],
				Arguments: written["tool_call.function.arguments"] + written["arguments"],
			})
		}
		if name := a[prefix+"function_call_name"]; name != "" {
			m.Calls = append(m.Calls, trace.Call{Name: name, Arguments: a[prefix+"function_call_arguments_json"]})
		}
		if name := a[prefix+"function_call.name"]; name != "" {
			trace.Absorb(m, trace.Overlooked(&trace.Message{Calls: []trace.Call{{Name: name, Arguments: a[prefix+"function_call.arguments"]}}}))
		}
		if id := a[prefix+"tool_call_id"]; id != "" || role == trace.ToolResult {
			m.Role, m.CallID, m.Tool = trace.ToolResult, id, a[prefix+"name"]
		}
		if m.Text == "__REDACTED__" {
			m.Missing = "redacted text"
		}
		messages = appendMessage(messages, m, results)
	}
	return messages
}

// appendMessage joins the calls of one response, which the Responses API's instrumentation logs as a message each.
func appendMessage(messages []*trace.Message, m *trace.Message, results []*trace.Message) []*trace.Message {
	messages = append(messages, results...)
	switch n := len(messages); {
	case len(results) > 0 && m.Text == "" && len(m.Calls) == 0 && len(m.Images) == 0:
	case n > 0 && messages[n-1].Role == trace.Assistant && m.Role == trace.Assistant && m.Text == "" && len(m.Calls) > 0:
		trace.Absorb(messages[n-1], m)
	default:
		messages = append(messages, m)
	}
	return messages
}

func flattenedTools(a attributes) string {
	var definitions []string
	for _, tool := range a.list("llm.tools") {
		definitions = append(definitions, tool["tool.json_schema"])
	}
	for _, tool := range a.list("llm.request.functions") {
		definitions = append(definitions, loose.Encode(map[string]string{
			"name": tool["name"], "description": tool["description"], "parameters": cmp.Or(tool["parameters"], tool["input_schema"]),
		}))
	}
	if definitions == nil {
		return ""
	}
	return "[" + strings.Join(definitions, ",") + "]"
}
