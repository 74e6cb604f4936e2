package provider

import (
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// fields are those of each request, beside its conversation. A journal knows a call by the entry's Params, so what
// only spells them for the endpoint, or can change no reply, belongs here and not in Resolve.
func (c Config) fields(stream bool) map[string]any {
	fields := map[string]any{"model": c.Model}
	maps.Copy(fields, c.Params)
	if stream {
		fields["stream"] = true
	}
	switch wire.API(c.API) {
	case wire.Chat:
		c.spellForChat(fields, stream)
	case wire.Messages:
		c.spellForMessages(fields)
	case wire.Gemini:
		spellForGemini(fields)
	case wire.Responses:
	}
	return fields
}

const compression = "context-compression"

var noCompression = map[string]any{"id": compression, "enabled": false}

func compressionPlugin(params map[string]any) map[string]any {
	plugins, _ := params["plugins"].([]any)
	for _, plugin := range plugins {
		if fields, _ := plugin.(map[string]any); fields["id"] == compression {
			return fields
		}
	}
	return nil
}

func (c Config) spellForChat(fields map[string]any, stream bool) {
	if stream {
		fields["stream_options"] = map[string]any{"include_usage": true}
	}
	if c.reachesOpenAI() && fields["store"] == nil {
		fields["store"] = false
	}
	if plugins, _ := fields["plugins"].([]any); c.Provider == "openrouter" && compressionPlugin(fields) == nil {
		fields["plugins"] = append(slices.Clip(plugins), noCompression)
	}
	// Ollama reads only max_tokens. Other servers of one's own take both, which hosted ones may refuse.
	mayBeOllama := strings.HasPrefix(c.BaseURL, "http:") || strings.Contains(c.host(), "ollama") || strings.Contains(c.Model, ":")
	if limit := fields["max_completion_tokens"]; limit != nil && mayBeOllama && !c.reachesOpenAI() {
		fields["max_tokens"] = limit
	}
}

func (c Config) spellForMessages(fields map[string]any) {
	move(fields, "reasoning_effort", "output_config", "effort")
	if c.Provider != "anthropic" {
		delete(fields, "model")
	}
	if c.Provider == "bedrock" {
		delete(fields, "stream")
		if betas := c.Headers["anthropic-beta"]; betas != "" && fields["anthropic_beta"] == nil {
			fields["anthropic_beta"] = strings.Fields(strings.ReplaceAll(betas, ",", " "))
		}
	}
}

var generationConfigNames = map[string]string{
	"temperature": "temperature", "top_p": "topP", "top_k": "topK", "seed": "seed", "stop": "stopSequences", "max_tokens": "maxOutputTokens",
	"frequency_penalty": "frequencyPenalty", "presence_penalty": "presencePenalty", "thinkingConfig": "thinkingConfig",
}

func spellForGemini(fields map[string]any) {
	for _, implied := range []string{"model", "stream", "tool_choice"} {
		delete(fields, implied)
	}
	if stop, isOne := fields["stop"].(string); isOne {
		fields["stop"] = []any{stop}
	}
	for name, own := range generationConfigNames {
		move(fields, name, "generationConfig", own)
	}
	move(fields, "reasoning_effort", "generationConfig", "thinkingConfig", "thinkingLevel")
}

// move puts a field, if it is set, at a path. It changes no map but fields itself.
func move(fields map[string]any, name string, path ...string) {
	value, set := fields[name]
	if !set {
		return
	}
	delete(fields, name)
	for _, key := range path[:len(path)-1] {
		inner := map[string]any{}
		maps.Copy(inner, object(fields[key]))
		fields[key], fields = inner, inner
	}
	fields[path[len(path)-1]] = value
}

// object is nil for any other value.
func object(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}
