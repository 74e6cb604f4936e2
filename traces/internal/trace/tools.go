package trace

import "encoding/json"

// Tool is the definition of a tool that the model could call.
type Tool struct {
	Name        string
	Description string
	// Parameters is a JSON Schema. It stays raw because its key order is part of the prompt.
	Parameters json.RawMessage
	Strict     *bool
}

// Toolset is a shared, immutable list of tools. A nil Toolset means that the list is not known.
type Toolset struct {
	Tools []Tool

	derived memo
}

// List returns the tools, and may be called on nil.
func (t *Toolset) List() []Tool {
	if t == nil {
		return nil
	}
	return t.Tools
}

// Derived is Message.Derived for a tool list.
func (t *Toolset) Derived(key any, derive func() any) any { return t.derived.get(key, derive) }
