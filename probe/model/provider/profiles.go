package provider

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// profile is what a provider's name implies.
type profile struct {
	// baseURLEnv is the variable that the maker's own clients read. Without it, the address is baseURL, or else address().
	baseURLEnv, baseURL string
	address             func() string
	// needs says what to set if none of those gives an address.
	needs string
	// basePath completes a base URL that has no path.
	basePath string
	keyEnv   string
	// keyHosts is a pattern for the only hosts that get keyEnv, or signIn, unasked. It is empty where every host is the user's own.
	keyHosts    string
	keyOptional bool
	// inherited means that baseURLEnv has moved a vendor's address, to a server that may want no key.
	inherited bool
	// keyHeader is empty for a bearer token.
	keyHeader string
	// signIn is the cloud's own way in.
	signIn string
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

	claudeDialect = wire.Dialect{ObjectArguments: true, UniqueIDs: true, Prefills: true, FlatSchemas: true, Mark: wire.CacheControl}
	// A server of one's own may hold any template under any name, and many templates refuse or drop a second system message.
	ownServerDialect = wire.Dialect{ReasoningField: "reasoning", NoDeveloperRole: true, OneInstruction: true, ObjectArguments: true, ResultsInCallOrder: true}
)

var profiles = map[string]profile{
	"openai": {
		baseURL: "https://api.openai.com/v1", baseURLEnv: "OPENAI_BASE_URL", keyEnv: "OPENAI_API_KEY", keyHosts: `api\.openai\.com`, apis: chatOrResponses,
		dialect: wire.Dialect{Mark: wire.CacheBreakpoint},
	},
	"azure": {
		baseURLEnv: "AZURE_OPENAI_ENDPOINT", needs: "the variable AZURE_OPENAI_ENDPOINT, such as https://NAME.openai.azure.com", basePath: "/openai/v1",
		keyEnv: "AZURE_OPENAI_API_KEY", keyHeader: "Api-Key", signIn: "entra", apis: chatOrResponses, dialect: wire.Dialect{Mark: wire.CacheBreakpoint},
	},
	"anthropic": {
		baseURL: "https://api.anthropic.com/v1", baseURLEnv: "ANTHROPIC_BASE_URL", basePath: "/v1", keyEnv: "ANTHROPIC_API_KEY", keyHosts: `api\.anthropic\.com`,
		keyHeader: "X-Api-Key", apis: []wire.API{wire.Messages}, dialect: claudeDialect,
		// Later versions refuse a temperature on every model.
		headers: map[string]string{"anthropic-version": "2023-06-01"},
	},
	"bedrock": {
		baseURLEnv: "ANTHROPIC_BEDROCK_BASE_URL", address: bedrockAddress, needs: "the variable AWS_REGION", keyEnv: "AWS_BEARER_TOKEN_BEDROCK",
		keyHosts: `([\w-]+\.)?bedrock-runtime(-fips)?\.[a-z]{2}(-[a-z]+)+-\d+\.(vpce\.)?amazonaws\.com`, signIn: "aws", apis: []wire.API{wire.Messages},
		params: map[string]any{"anthropic_version": "bedrock-2023-05-31"}, dialect: claudeDialect,
	},
	"vertex": {
		address: vertexAddress, needs: "the variables GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION (such as global)",
		keyHosts: `([a-z0-9-]+-)?aiplatform(\.\w+\.rep)?\.googleapis\.com`, signIn: "google", apis: []wire.API{wire.Messages, wire.Gemini},
		params: map[string]any{"anthropic_version": "vertex-2023-10-16"}, dialect: claudeDialect,
	},
	"gemini": {
		baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", basePath: "/v1beta/openai",
		keyEnv: "GEMINI_API_KEY", keyHosts: `generativelanguage\.googleapis\.com`, apis: []wire.API{wire.Chat, wire.Gemini},
		dialect: wire.Dialect{ThoughtSignatures: true, NoDeveloperRole: true, OneInstruction: true, ObjectArguments: true, UniqueIDs: true, ResultsInCallOrder: true},
	},
	"openrouter": {
		baseURL: "https://openrouter.ai/api/v1", basePath: "/api/v1", keyEnv: "OPENROUTER_API_KEY", keyHosts: `openrouter\.ai`, apis: chatOnly,
		// Left alone, it may cut the middle of a prompt, or choose a host that ignores tools and sampling settings.
		params: map[string]any{"plugins": []any{noCompression}, "provider": map[string]any{"require_parameters": true}},
		dialect: wire.Dialect{ReasoningField: "reasoning", ReasoningDetails: true, NoDeveloperRole: true, ObjectArguments: true,
			UniqueIDs: true, ResultsInCallOrder: true, Prefills: true, Mark: wire.CacheControl},
	},
	"vllm": {baseURL: "http://127.0.0.1:8000/v1", basePath: "/v1", keyEnv: "VLLM_API_KEY", keyOptional: true, apis: chatOnly, dialect: ownServerDialect},
	"ollama": {
		baseURL: "http://127.0.0.1:11434/v1", basePath: "/v1", keyEnv: "OLLAMA_API_KEY", keyHosts: `ollama\.com`, apis: chatOnly,
		dialect: prefilling(ownServerDialect, "reasoning"),
	},
	"llama-server": {
		baseURL: "http://127.0.0.1:8080/v1", basePath: "/v1", keyEnv: "LLAMA_API_KEY", keyOptional: true, apis: chatOnly,
		dialect: prefilling(ownServerDialect, "reasoning_content"),
	},
}

func prefilling(d wire.Dialect, reasoningField string) wire.Dialect {
	d.Prefills, d.ReasoningField = true, reasoningField
	return d
}

// profile is the provider's, as it applies to the entry's API.
func (c Config) profile() profile {
	p := profiles[c.Provider]
	if c.API == string(wire.Gemini) {
		p.params, p.dialect = nil, wire.Dialect{ObjectArguments: true, UniqueIDs: true, ResultsInCallOrder: true, Prefills: true}
		if c.Provider == "gemini" {
			p.baseURL, p.basePath = strings.TrimSuffix(p.baseURL, "/openai"), "/v1beta"
			p.baseURLEnv, p.keyHeader = "GOOGLE_GEMINI_BASE_URL", "X-Goog-Api-Key"
		}
	}
	return p
}

func (p profile) apiNames() []string {
	var names []string
	for _, api := range p.apis {
		names = append(names, string(api))
	}
	return names
}

// What a model's name tells, also behind a gateway's prefix.
var (
	mistralModels = regexp.MustCompile(`(?i)(mi[sx]|minis|magis|devs|codes|pix)tral`)
	openAIModels  = regexp.MustCompile(`^(openai/|azure/|ft:)?(gpt-\d|chatgpt-|o\d($|-mini|-pro|-20))`)
	// lateGPTs are gpt-5.6 and later, which have cache breakpoints, and take no tools on Chat Completions while they reason.
	lateGPTs = regexp.MustCompile(`^(openai/|azure/)?gpt-(5\.([6-9]|\d\d)|[6-9])`)
	// thinkingClaudes think unasked, and fixedClaudes refuse a temperature.
	thinkingClaudes = regexp.MustCompile(`claude-(mythos|[a-z]+-[5-9])`)
	fixedClaudes    = regexp.MustCompile(`claude-(mythos|[a-z]+-[5-9]|opus-4-[7-9])`)
	// oneInstructionModels lose or refuse a second system message wherever they are served.
	oneInstructionModels = regexp.MustCompile(`(?i)qwen|gemini|gemma`)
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

// reachesOpenAI also holds for a gateway in front of it.
func (c Config) reachesOpenAI() bool {
	return c.isOpenAI() || c.Provider == "openai" && openAIModels.MatchString(c.Model)
}

func (c Config) marksByDefault() bool {
	return c.API == string(wire.Messages) ||
		c.Provider == "openrouter" && strings.HasPrefix(c.Model, "anthropic/") ||
		c.Provider == "openai" && c.isOpenAI() && lateGPTs.MatchString(c.Model)
}

func (c Config) dialect() wire.Dialect {
	d := c.profile().dialect
	d.API, d.KeepReasoning = wire.API(c.API), c.Reasoning == keepReasoning
	d.ShortIDs = mistralModels.MatchString(c.Model)
	d.UniqueIDs = d.UniqueIDs || d.ShortIDs || d.API == wire.Responses
	d.CacheKey = c.isOpenAI() && c.Params["prompt_cache_key"] == nil
	if d.API != wire.Messages && oneInstructionModels.MatchString(c.Model) {
		d.OneInstruction, d.NoDeveloperRole = true, true
	}
	d.FlatSchemas = d.FlatSchemas || c.isOpenAI() || openAIModels.MatchString(c.Model) || strings.Contains(c.Model, "claude")
	if c.Provider == "openai" && !c.isOpenAI() {
		d.ReasoningField = "reasoning_content"
	}
	if !isSet(c.CacheMarks) {
		d.Mark = wire.NoMark
	}
	return d
}
