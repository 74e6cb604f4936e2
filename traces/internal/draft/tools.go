package draft

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// Tool converts to a traces.Tool.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage
	Strict      *bool
}

// Tools is a tool list, which traces may share.
type Tools struct {
	List []Tool
	// Finished keeps the traces.Toolset that is made of it.
	Finished any
}

type toolDefinition struct {
	Type         string           `json:"type"`
	Name         string           `json:"name"`
	Description  Text             `json:"description"`
	Parameters   Raw              `json:"parameters"`
	InputSchema  Raw              `json:"input_schema"`
	MCPSchema    Raw              `json:"inputSchema"`
	GeminiSchema Raw              `json:"parameters_json_schema"`
	Strict       *bool            `json:"strict"`
	Function     *toolDefinition  `json:"function"`
	Declarations []toolDefinition `json:"function_declarations"`
	Members      []toolDefinition `json:"tools"`
}

// FreeformSchema stands for the plain text that a custom tool takes. Its calls are {"input": text}.
const FreeformSchema = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`

// ParseTools reads definitions as OpenAI, Anthropic, Gemini or MCP spell them. No list gives nil.
// Tools that the provider runs, which have a type but no name, are left out.
func ParseTools(text Raw) (*Tools, error) {
	if text = Unquoted(text); IsNull(text) {
		return nil, nil
	}
	items, err := Decode[[]Raw](text)
	if err != nil {
		return nil, fmt.Errorf("tools must be a list of definitions: %s", err.Error())
	}
	tools := &Tools{}
	for i, item := range items {
		if item = Unquoted(item); item.Kind() != '{' {
			return nil, nil // Names alone define nothing.
		}
		definition, err := Decode[toolDefinition](item)
		if err != nil {
			return nil, fmt.Errorf("tool %d: %s", i+1, err.Error())
		}
		before := len(tools.List)
		tools.add(definition)
		if len(tools.List) == before && cmp.Or(definition.Type, "function") == "function" {
			return nil, fmt.Errorf("tool %d has no name", i+1)
		}
	}
	return tools, nil
}

func (t *Tools) add(d toolDefinition) {
	if d.Function != nil {
		d = *d.Function
	}
	if group := append(d.Declarations, d.Members...); len(group) > 0 {
		for _, member := range group {
			t.add(member)
		}
		return
	}
	tool := Tool{Name: d.Name, Description: string(d.Description), Strict: d.Strict}
	for _, schema := range []Raw{d.Parameters, d.InputSchema, d.MCPSchema, d.GeminiSchema} {
		if schema = Unquoted(schema); tool.Parameters == nil && schema.Kind() == '{' && schema.IsValid(tolerant) {
			tool.Parameters = Compact(schema)
		}
	}
	if d.Type == "custom" && tool.Parameters == nil {
		tool.Parameters = []byte(FreeformSchema)
	}
	if tool.Name != "" {
		t.List = append(t.List, tool)
	}
}
