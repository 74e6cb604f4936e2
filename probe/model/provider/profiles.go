package provider

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// profile is what a provider's name implies.
type profile struct {
	baseURL string
	// baseURLEnv is where to look if the provider has no one address.
	baseURLEnv string
	// basePath completes a base URL that has no path.
	basePath string
	keyEnv   string
	// keyHost is the only host that gets keyEnv unasked. It is empty where every host is the user's own.
	keyHost     string
	keyOptional bool
	// keyHeader is empty for a bearer token.
	keyHeader string
	// apis are the wire formats on offer, the usual one first.
	apis    []wire.API
	headers map[string]string
	// params are sent unless the user sets them.
	params  map[string]any
	dialect wire.Dialect
}

var (
	chatOnly        = []wire.API{wire.Chat}
	chatOrResponses = []wire.API{wire.Chat, wire.Responses}
)

var profiles = map[string]profile{
	"openai": {
		baseURL: "https://api.openai.com/v1", keyEnv: "OPENAI_API_KEY", keyHost: "api.openai.com", apis: chatOrResponses,
		dialect: wire.Dialect{Mark: wire.CacheBreakpoint},
	},
	"azure": {
		baseURLEnv: "AZURE_OPENAI_ENDPOINT", basePath: "/openai/v1", keyEnv: "AZURE_OPENAI_API_KEY", keyHeader: "Api-Key", apis: chatOrResponses,
		dialect: wire.Dialect{Mark: wire.CacheBreakpoint},
	},
	"anthropic": {
		baseURL: "https://api.anthropic.com/v1", basePath: "/v1", keyEnv: "ANTHROPIC_API_KEY", keyHost: "api.anthropic.com",
		keyHeader: "X-Api-Key", apis: []wire.API{wire.Messages},
		// Later versions refuse a temperature on every model.
		headers: map[string]string{"anthropic-version": "2023-06-01"},
		params:  map[string]any{"max_tokens": 8192},
		dialect: wire.Dialect{ObjectArguments: true, UniqueIDs: true, Prefills: true, Mark: wire.CacheControl},
	},
	"gemini": {
		baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", basePath: "/v1beta/openai",
		keyEnv: "GEMINI_API_KEY", keyHost: "generativelanguage.googleapis.com", apis: chatOnly,
		dialect: wire.Dialect{ThoughtSignatures: true, NoDeveloperRole: true, ObjectArguments: true, UniqueIDs: true, ResultsInCallOrder: true},
	},
	"openrouter": {
		baseURL: "https://openrouter.ai/api/v1", basePath: "/api/v1", keyEnv: "OPENROUTER_API_KEY", keyHost: "openrouter.ai", apis: chatOnly,
		// Left alone, it may cut the middle of a prompt, or choose a host that ignores tools and sampling settings.
		params: map[string]any{
			"plugins":  []any{map[string]any{"id": "context-compression", "enabled": false}},
			"provider": map[string]any{"require_parameters": true},
		},
		dialect: wire.Dialect{ReasoningField: "reasoning", ReasoningDetails: true, NoDeveloperRole: true, ObjectArguments: true,
			UniqueIDs: true, ResultsInCallOrder: true, Prefills: true, Mark: wire.CacheControl},
	},
	"vllm": {
		baseURL: "http://127.0.0.1:8000/v1", basePath: "/v1", keyEnv: "VLLM_API_KEY", keyOptional: true, apis: chatOnly,
		dialect: wire.Dialect{ReasoningField: "reasoning", NoDeveloperRole: true, ObjectArguments: true, ResultsInCallOrder: true},
	},
	"ollama": {
		baseURL: "http://127.0.0.1:11434/v1", basePath: "/v1", keyEnv: "OLLAMA_API_KEY", keyHost: "ollama.com", apis: chatOnly,
		dialect: wire.Dialect{ReasoningField: "reasoning", NoDeveloperRole: true, ObjectArguments: true, ResultsInCallOrder: true, Prefills: true},
	},
	"llama-server": {
		baseURL: "http://127.0.0.1:8080/v1", basePath: "/v1", keyEnv: "LLAMA_API_KEY", keyOptional: true, apis: chatOnly,
		dialect: wire.Dialect{ReasoningField: "reasoning_content", NoDeveloperRole: true, ObjectArguments: true, ResultsInCallOrder: true, Prefills: true},
	},
}

func (p profile) apiNames() []string {
	var names []string
	for _, api := range p.apis {
		names = append(names, string(api))
	}
	return names
}

var (
	mistralModels = regexp.MustCompile(`(?i)(mi[sx]|minis|magis|devs|codes|pix)tral`)
	// breakpointModels are gpt-5.6 and later.
	breakpointModels = regexp.MustCompile(`^gpt-(5\.([6-9]|\d\d)|[6-9])`)
)

func (c Config) host() string {
	address, err := url.Parse(c.BaseURL)
	if err != nil {
		return ""
	}
	return strings.ToLower(address.Hostname())
}

// isOpenAI tells OpenAI's own service from the many servers that only speak its format.
func (c Config) isOpenAI() bool {
	return c.Provider == "azure" || c.Provider == "openai" && strings.HasSuffix("."+c.host(), ".api.openai.com")
}

func (c Config) marksByDefault() bool {
	return c.Provider == "anthropic" ||
		c.Provider == "openrouter" && strings.HasPrefix(c.Model, "anthropic/") ||
		c.Provider == "openai" && c.isOpenAI() && breakpointModels.MatchString(c.Model)
}

func (c Config) dialect() wire.Dialect {
	d := profiles[c.Provider].dialect
	d.API, d.KeepReasoning = wire.API(c.API), c.Reasoning == keepReasoning
	d.ShortIDs = mistralModels.MatchString(c.Model)
	d.UniqueIDs = d.UniqueIDs || d.ShortIDs || d.API == wire.Responses
	d.CacheKey = c.isOpenAI() && c.Params["prompt_cache_key"] == nil
	if c.Provider == "openai" && !c.isOpenAI() {
		d.ReasoningField = "reasoning_content"
	}
	if !isSet(c.CacheMarks) {
		d.Mark = wire.NoMark
	}
	return d
}
