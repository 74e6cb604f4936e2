package provider

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Config says how to reach one model. Its keys are those of a suite's model entry.
type Config struct {
	Provider string `yaml:"provider" json:"provider"`
	Model    string `yaml:"model" json:"model"`
	BaseURL  string `yaml:"base_url" json:"base_url,omitempty"`
	// APIKeyEnv names the environment variable that holds the key.
	APIKeyEnv string `yaml:"api_key_env" json:"api_key_env,omitempty"`
	// APIKeyHeader is for a gateway that wants the key in a header of its own.
	APIKeyHeader string `yaml:"api_key_header" json:"api_key_header,omitempty"`
	// Auth signs in to a cloud in place of a key: aws, google or entra.
	Auth string `yaml:"auth" json:"auth,omitempty"`
	// Params go into every request body, under the names that the endpoint reads.
	Params map[string]any `yaml:"params" json:"params,omitempty"`
	// Headers go with every request. They are recorded, so they may hold no secret.
	Headers map[string]string `yaml:"headers" json:"headers,omitempty"`
	// API is the wire format: chat, responses, messages or gemini.
	API string `yaml:"api" json:"api,omitempty"`
	// Reasoning says what becomes of earlier turns' reasoning, under every condition alike: strip or keep.
	Reasoning string `yaml:"reasoning" json:"reasoning,omitempty"`
	// Stream asks for replies as server-sent events.
	Stream *bool `yaml:"stream" json:"stream,omitempty"`
	// CacheMarks says whether shared prefixes are marked for the provider's prompt cache.
	CacheMarks *bool `yaml:"cache_marks" json:"cache_marks,omitempty"`
	// ContextWindow is the server's context size in tokens. It sharpens the test for silent truncation.
	ContextWindow int `yaml:"context_window" json:"context_window,omitempty"`

	// DefaultLimit is set by Resolve where the output limit in Params is not the user's, but required.
	DefaultLimit bool `yaml:"-" json:"default_limit,omitempty"`

	// urlSecrets is what Resolve took out of BaseURL.
	urlSecrets *urlSecrets
}

const (
	keepReasoning  = "keep"
	stripReasoning = "strip"
	// longReplyTokens is the output limit above which Anthropic asks for streaming.
	longReplyTokens = 21_333
)

// Names lists the providers.
func Names() []string { return slices.Sorted(maps.Keys(profiles)) }

// Resolve checks the entry and fills in all that its provider implies, so that the result is a full record
// of what is sent. Credentials in the base URL leave the exported fields, but stay in the value for Open.
// It needs no key, and resolving twice changes nothing.
func (c Config) Resolve() (Config, error) {
	p, known := profiles[c.Provider]
	if !known {
		return c, mistake.New("unknown provider %q%s", c.Provider, mistake.Choices(c.Provider, Names()))
	}
	if strings.TrimSpace(c.Model) == "" {
		return c, mistake.New("provider %s needs a model, as in %s/NAME", c.Provider, c.Provider)
	}
	c.API = cmp.Or(c.API, string(c.usualAPI()))
	if !slices.Contains(p.apis, wire.API(c.API)) {
		return c, mistake.New("provider %s has no api %q%s", c.Provider, c.API, mistake.Choices(c.API, p.apiNames()))
	}
	c.Reasoning = cmp.Or(c.Reasoning, stripReasoning)
	if c.Reasoning != keepReasoning && c.Reasoning != stripReasoning {
		return c, mistake.New("reasoning cannot be %q%s; to set a model's effort, use params", c.Reasoning,
			mistake.Choices(c.Reasoning, []string{stripReasoning, keepReasoning}))
	}
	if c.ContextWindow < 0 {
		return c, mistake.New("context_window must be a positive number of tokens, not %d", c.ContextWindow)
	}
	// Whoever sets the maker's variable means the maker's key to go there.
	if p = c.profile(); c.BaseURL == "" && firstVariable(p.baseURLEnv) != "" {
		p.keyHosts, p.inherited = "", p.keyHosts != ""
	}
	for _, resolve := range []func(profile) error{c.resolveURL, c.resolveAuth, c.resolveKey, c.resolveHeaders, c.resolveParams, c.resolveClaude, c.resolveMarks} {
		if err := resolve(p); err != nil {
			return c, err
		}
	}
	if c.Stream == nil && c.API == string(wire.Messages) && c.OutputLimit() > longReplyTokens {
		c.Stream = new(true)
	}
	return c, nil
}

// usualAPI is part of a call's id, so it must not change for an entry that could be called before.
func (c Config) usualAPI() wire.API {
	p := profiles[c.Provider]
	switch {
	case c.Provider == "vertex" && !strings.Contains(c.Model, "claude"):
		return wire.Gemini
	case c.Provider == "openai" && c.BaseURL == "":
		// The newest models take tools nowhere else.
		if c.BaseURL = cmp.Or(firstVariable(p.baseURLEnv), p.baseURL); c.isOpenAI() || lateGPTs.MatchString(c.Model) {
			return wire.Responses
		}
	}
	return p.apis[0]
}

func (c *Config) resolveMarks(p profile) error {
	if c.CacheMarks == nil && c.marksByDefault() {
		c.CacheMarks = new(true)
	}
	if isSet(c.CacheMarks) && p.dialect.Mark == wire.NoMark {
		return mistake.New("provider %s has no cache marks, since it caches prefixes by itself: remove cache_marks", c.Provider)
	}
	return nil
}

// RequestBody returns the request that a call is sent as. It needs no key.
func (c Config) RequestBody(call *model.Call) ([]byte, error) {
	c, err := c.Resolve()
	if err != nil {
		return nil, err
	}
	if call.Recorded != nil {
		return c.appendRecorded(nil, call, false)
	}
	encoder, err := c.encoder(isSet(c.Stream))
	if err != nil {
		return nil, err
	}
	return encoder.Append(nil, request(call))
}

func (c Config) encoder(stream bool) (*wire.Encoder, error) {
	return wire.NewEncoder(c.dialect(), c.fields(stream))
}

func isSet(flag *bool) bool { return flag != nil && *flag }
