package provider

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// explain makes a fault safe to save, and adds what the user should do. A refusal that the entry itself
// causes would meet every call, so it stops the model.
func (c *Client) explain(fault *model.Fault) *model.Fault {
	fault.Message = c.endpoint.secrets().scrubMessage(fault.Message)
	remedy, config := "", c.config
	switch signIn := config.profile().signIn; {
	case fault.Kind == model.Rejected, fault.Kind == model.UnknownModel:
		if remedy = config.remedyFor(fault.Message); remedy != "" {
			fault.Kind = model.Misconfigured
		} else if fault.Kind == model.UnknownModel {
			remedy = "check the model's name and base_url " + secret.MaskAddress(config.BaseURL)
		}
	case fault.Kind != model.KeyRefused:
	case config.Auth != "":
		remedy = signIns[config.Auth].remedy
	case config.APIKeyEnv != "":
		remedy = "check the key in " + config.APIKeyEnv
	case signIn != "":
		remedy = "set `auth: " + signIn + "`, or name the key's variable in api_key_env"
	default:
		remedy = "name the key's variable in api_key_env"
	}
	if remedy != "" {
		fault.Message += "; " + remedy
	}
	return fault
}

type refusal struct {
	// api is empty for any.
	api    wire.API
	says   *regexp.Regexp
	remedy string
}

var refusals = sync.OnceValue(func() []refusal {
	return []refusal{
		{wire.Chat, regexp.MustCompile(`(?i)(use|only (supported )?in) (the )?/?v1/responses|(use|requires?|only .{0,30}) the responses api`),
			"give it --api responses, or `api: responses` in its entry"},
		{wire.Chat, regexp.MustCompile(`enable-auto-tool-choice`), "start vLLM with --enable-auto-tool-choice and a --tool-call-parser"},
		{wire.Chat, regexp.MustCompile(`requires --jinja`), "start llama-server with --jinja"},
		{wire.Chat, regexp.MustCompile(`(?i)use 'max_completion_tokens'`), "spell the limit max_completion_tokens in its params"},
		{wire.Chat, regexp.MustCompile(`(?i)system message must be at the beginning`), "name its server (vllm, ollama or llama-server) as its provider"},
		{"", regexp.MustCompile(`(?i)does not support tools|no endpoints found that support tool`), "choose a model that can call tools"},
	}
})

var refusesSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)unsupported|not supported|not support|deprecated|unrecognized|unknown (name|parameter|field)|extra inputs|invalid value|maximum allowed|supports at most`)
})

// remedyFor is empty unless a refusal is about the entry, and not about one request.
func (c Config) remedyFor(message string) string {
	for _, r := range refusals() {
		if (r.api == "" || r.api == wire.API(c.API)) && r.says.MatchString(message) {
			return r.remedy
		}
	}
	if !refusesSetting().MatchString(message) || strings.Contains(message, "messages.") || strings.Contains(message, "tools.") {
		return ""
	}
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" '\"`:,.()", r) })
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		if slices.Contains(words, name) {
			return "change or remove " + name + " in its params"
		}
	}
	return ""
}
