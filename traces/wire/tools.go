package wire

import (
	"cmp"
	"fmt"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type toolDefinition struct {
	Type         string           `json:"type"`
	Name         string           `json:"name"`
	Description  loose.Text       `json:"description"`
	Parameters   loose.Raw        `json:"parameters"`
	InputSchema  loose.Raw        `json:"input_schema"`
	MCPSchema    loose.Raw        `json:"inputSchema"`
	GeminiSchema loose.Raw        `json:"parameters_json_schema"`
	CamelSchema  loose.Raw        `json:"parametersJsonSchema"`
	Strict       *bool            `json:"strict"`
	Function     *toolDefinition  `json:"function"`
	Declarations []toolDefinition `json:"function_declarations"`
	Members      []toolDefinition `json:"tools"`
}

// FreeformSchema stands for the plain text that a custom tool takes. Its calls are {"input": text}.
const FreeformSchema = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`

// ParseTools reads definitions as OpenAI, Anthropic, Gemini or MCP spell them. No list gives nil.
// Tools that the provider runs, which have a type but no name, are left out.
func ParseTools(text loose.Raw) (*trace.Toolset, error) {
	if text = loose.Unquoted(text); loose.IsNull(text) {
		return nil, nil
	}
	items, err := loose.Decode[[]loose.Raw](text)
	if err != nil {
		return nil, fmt.Errorf("tools must be a list of definitions: %s", err.Error())
	}
	tools := &trace.Toolset{}
	for i, item := range items {
		if item = loose.Unquoted(item); item.Kind() != '{' {
			return nil, nil // Names alone define nothing.
		}
		definition, err := loose.Decode[toolDefinition](item)
		if err != nil {
			return nil, fmt.Errorf("tool %d: %s", i+1, err.Error())
		}
		before := len(tools.Tools)
		addTool(tools, definition)
		if len(tools.Tools) == before && cmp.Or(definition.Type, "function") == "function" {
			return nil, fmt.Errorf("tool %d has no name", i+1)
		}
	}
	return tools, nil
}

func addTool(t *trace.Toolset, d toolDefinition) {
	if d.Function != nil {
		d = *d.Function
	}
	if group := append(d.Declarations, d.Members...); len(group) > 0 {
		for _, member := range group {
			addTool(t, member)
		}
		return
	}
	tool := trace.Tool{Name: d.Name, Description: string(d.Description), Strict: d.Strict}
	for _, schema := range []loose.Raw{d.Parameters, d.InputSchema, d.MCPSchema, d.GeminiSchema, d.CamelSchema} {
		if schema = loose.Unquoted(schema); tool.Parameters == nil && schema.Kind() == '{' && schema.IsValid(lenient) {
			tool.Parameters = loose.Compact(schema)
		}
	}
	if d.Type == "custom" && tool.Parameters == nil {
		tool.Parameters = []byte(FreeformSchema)
	}
	if tool.Name != "" {
		t.Tools = append(t.Tools, tool)
	}
}
