package provider

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Anthropic requires an output limit, which includes the model's thinking.
const (
	plainLimit    = 8192
	thinkingLimit = 32_000
)

func (c *Config) resolveClaude(profile) error {
	if c.API != string(wire.Messages) {
		return nil
	}
	for _, name := range []string{"temperature", "top_p", "top_k"} {
		if c.Params[name] != nil && fixedClaudes.MatchString(c.Model) {
			return mistake.New("%s refuses a %s, as Anthropic's models do from Opus 4.7 on: remove it from params", c.Model, name)
		} else if version := c.Headers["anthropic-version"]; c.Params[name] != nil && version >= "2026-10-21" {
			return mistake.New("anthropic-version %s refuses a %s: remove one of them", version, name)
		}
	}
	if c.Params["max_tokens"] == nil {
		c.Params, c.DefaultLimit = withDefaults(c.Params, map[string]any{"max_tokens": c.defaultLimit()}), true
	}
	return nil
}

func (c Config) defaultLimit() int {
	thinking := object(c.Params["thinking"])
	if budget := wholeNumber(thinking["budget_tokens"]); budget > 0 {
		return budget + plainLimit
	}
	if kind := thinking["type"]; kind != "disabled" && (kind != nil || thinkingClaudes.MatchString(c.Model)) {
		return thinkingLimit
	}
	return plainLimit
}

// IdentifyingParams are the Params by which a journal knows a resolved entry. A limit that nobody chose counts
// as 8192, whatever is sent: a higher one changes no reply that was whole.
func (c Config) IdentifyingParams() map[string]any {
	params := map[string]any{}
	if maps.Copy(params, c.Params); c.DefaultLimit {
		params["max_tokens"] = plainLimit
	}
	return params
}

// CheckCall refuses a call that the provider would answer in another state than its probe. Anthropic silently turns
// budgeted thinking off if the turn in progress lacks its thinking block, and a probe always opens a new turn.
func (c Config) CheckCall(call *model.Call) error {
	if call.Recorded != nil {
		return c.checkRecorded(call.Recorded)
	}
	if c.API != string(wire.Messages) || object(c.Params["thinking"])["type"] != "enabled" {
		return nil
	}
	var opening *traces.Message
	for _, m := range slices.Backward(call.Messages) {
		if m.Role == traces.Assistant {
			opening = m
		} else if m.Role != traces.ToolResult {
			break
		}
	}
	const cause = "with `thinking: enabled`, the probe would think and the action would not, since Anthropic turns thinking off in a turn that lacks its thinking block; "
	switch {
	case opening == nil:
	case !slices.ContainsFunc(opening.Signed, func(s traces.Signed) bool { return s.Wire == "anthropic" }):
		return mistake.New(cause + "the trace has none, so use `thinking: {type: adaptive}` if the model takes it, or no thinking")
	case c.Reasoning != keepReasoning:
		return mistake.New(cause + "set `reasoning: keep`")
	}
	return nil
}
