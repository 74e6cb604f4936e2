package provider

import (
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// forbiddenParams would change what is measured, or leak a secret.
var forbiddenParams = []struct {
	keys   []string
	reason string
}{
	{[]string{"model", "models", "fallbacks"}, "an entry measures the one model that its own `model` names"},
	{[]string{"messages", "input", "system", "instructions", "prompt", "previous_response_id", "conversation",
		"contents", "systemInstruction", "system_instruction", "cachedContent", "cached_content"}, "the context comes from the trace"},
	{[]string{"tools", "functions", "mcp_servers"}, "the tools come from the trace"},
	{[]string{"function_call", "toolConfig", "tool_config"}, "the model must be free to answer a probe in words and to act with a tool"},
	{[]string{"n", "best_of", "candidateCount", "candidate_count"}, "each sample is a call of its own: set `samples` in the suite"},
	{[]string{"stream", "stream_options"}, "set `stream` beside `params` instead"},
	{[]string{"background", "echo", "continue_final_message"}, "the reply must be the model's next turn and nothing else"},
	{[]string{"truncate_prompt_tokens", "context_management"}, "the server would drop part of the context"},
	{[]string{"api_key", "authorization"}, "params are recorded in the run folder: use `api_key_env`"},
	{[]string{"extra_headers"}, "set `headers` beside `params` instead"},
}

// fixedParams are harmless with one value only.
var fixedParams = map[string]struct{ value, reason string }{
	"tool_choice": {"auto", "the model must be free to answer a probe in words and to act with a tool"},
	"truncation":  {"disabled", "the server would drop part of the context"},
}

var outputLimitNames = []string{"max_tokens", "max_completion_tokens", "max_output_tokens"}

var numericParams = []string{"temperature", "top_p", "top_k", "min_p", "seed", "frequency_penalty", "presence_penalty"}

// longParamNames are long enough that a name near one of them, but not among them, is a slip.
var longParamNames = append([]string{"temperature", "frequency_penalty", "presence_penalty", "reasoning_effort", "min_tokens"}, outputLimitNames...)

// leastResponsesLimit is the smallest max_output_tokens that OpenAI takes.
const leastResponsesLimit = 16

func (c *Config) resolveParams(p profile) error {
	params := map[string]any{}
	maps.Copy(params, c.Params)
	if err := checkParams(params); err != nil {
		c.Params = nil
		return err
	}
	if err := c.checkGenerationConfig(params); err != nil {
		return err
	}
	if plugin := compressionPlugin(params); plugin != nil && plugin["enabled"] != false {
		return mistake.New("params cannot turn on the %s plugin: the server would drop part of the context", compression)
	}
	if err := c.renameOutputLimit(params); err != nil {
		return err
	}
	defaults := p.params
	if c.API == string(wire.Responses) {
		defaults = map[string]any{"store": false}
		if c.Reasoning == keepReasoning {
			defaults["include"] = []any{"reasoning.encrypted_content"}
		}
		if effort, ok := params["reasoning_effort"]; ok && params["reasoning"] == nil {
			params["reasoning"] = map[string]any{"effort": effort}
			delete(params, "reasoning_effort")
		}
	}
	if c.Params = withDefaults(params, defaults); len(c.Params) == 0 {
		c.Params = nil
	}
	return nil
}

// checkGenerationConfig holds Gemini's own spellings to the same rules, and brings its output limit to where a cap can see it.
func (c Config) checkGenerationConfig(params map[string]any) error {
	if c.API != string(wire.Gemini) {
		return nil
	}
	given := withDefaults(object(params["generationConfig"]), object(params["generation_config"]))
	delete(params, "generation_config")
	for _, name := range []string{"maxOutputTokens", "max_output_tokens"} {
		if limit, set := given[name]; set {
			params["max_output_tokens"] = limit
			delete(given, name)
		}
	}
	if delete(params, "generationConfig"); len(given) > 0 {
		params["generationConfig"] = given
	}
	return checkParams(given)
}

func withDefaults(params, defaults map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, params)
	for key, fallback := range defaults {
		given, set := params[key]
		inner, isMap := given.(map[string]any)
		innerDefaults, _ := fallback.(map[string]any)
		if !set {
			merged[key] = fallback
		} else if isMap && inner != nil {
			merged[key] = withDefaults(inner, innerDefaults)
		}
	}
	return merged
}

func checkParams(params map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(params)) {
		for _, forbidden := range forbiddenParams {
			if slices.Contains(forbidden.keys, key) {
				return mistake.New("params cannot set %s: %s", key, forbidden.reason)
			}
		}
		value := params[key]
		if object, ok := value.(map[string]any); ok && key == "tool_choice" {
			value = object["type"]
		}
		if fixed, ok := fixedParams[key]; ok && value != fixed.value {
			return mistake.New("params can set %s only to %s: %s", key, fixed.value, fixed.reason)
		}
		if err := checkSetting(key, value); err != nil {
			return err
		}
		if _, err := json.Marshal(params[key]); err != nil {
			return mistake.New("params: %s cannot be written as JSON: %w", key, err)
		}
	}
	return nil
}

// checkSetting catches the slips that a self-hosted server passes over in silence, using its default instead.
func checkSetting(key string, value any) error {
	if slices.Contains(numericParams, key) && !isNumber(value) {
		return mistake.New("params: %s must be a number, not %#v", key, value)
	}
	if !slices.Contains(longParamNames, key) {
		if near := mistake.Suggest(key, longParamNames); near != "" {
			return mistake.New("params: no provider has a setting %s%s", key, near)
		}
	}
	return nil
}

// renameOutputLimit gives the limit the one name that the endpoint reads. Under another, it would be refused or ignored.
func (c Config) renameOutputLimit(params map[string]any) error {
	given := slices.DeleteFunc(slices.Clone(outputLimitNames), func(name string) bool { _, set := params[name]; return !set })
	if len(given) == 0 {
		return nil
	}
	if len(given) > 1 {
		return mistake.New("params set both %s and %s: keep one", given[0], given[1])
	}
	limit, least, name := wholeNumber(params[given[0]]), 1, "max_tokens"
	switch {
	case c.API == string(wire.Responses):
		least, name = leastResponsesLimit, "max_output_tokens"
	case c.isOpenAI(), c.Provider == "openai" && given[0] == "max_completion_tokens":
		name = "max_completion_tokens"
	}
	if limit < least {
		return mistake.New("params: %s must be a whole number from %d up, not %#v", given[0], least, params[given[0]])
	}
	delete(params, given[0])
	params[name] = limit
	return nil
}

// OutputLimit returns the cap on output tokens that is sent, or 0 if there is none.
func (c Config) OutputLimit() int {
	for _, name := range outputLimitNames {
		if limit := wholeNumber(c.Params[name]); limit > 0 {
			return limit
		}
	}
	if c.Provider == "anthropic" {
		return c.defaultLimit()
	}
	return 0
}

func isNumber(value any) bool {
	number := reflect.ValueOf(value)
	return number.CanInt() || number.CanUint() || number.CanFloat()
}

// wholeNumber is 0 for anything else.
func wholeNumber(value any) int {
	if !isNumber(value) {
		return 0
	}
	if f := reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float(); f == math.Trunc(f) && math.Abs(f) <= math.MaxInt32 {
		return int(f)
	}
	return 0
}
