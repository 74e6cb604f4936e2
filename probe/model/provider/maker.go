package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// vendors tell their own models by name. Open weights, which anyone may serve, are not among them.
var vendors = map[string]*regexp.Regexp{
	"openai":    regexp.MustCompile(`^(gpt-\d|chatgpt-|codex-|o\d($|-mini|-pro|-20))`),
	"anthropic": regexp.MustCompile(`^claude-[\w-]+$`),
	"gemini":    regexp.MustCompile(`^gemini-\d`),
}

// OfMaker returns the entry for the model that made a trace, which has its Model even with an error. A recorded call also has an
// API and an upstream. That only chooses among the addresses that the providers have here: a trace cannot say where calls go.
func OfMaker(maker, api, upstream string) (Config, error) {
	c := Config{Model: maker}
	if maker == "" {
		return c, errors.New("the traces name no model: give their entry in `traces` a `model`")
	}
	if upstream != "" {
		for _, c.Provider = range Names() {
			if c.API = ""; slices.Contains(profiles[c.Provider].apis, wire.API(api)) {
				c.API = api
			}
			if resolved, err := c.Resolve(); err == nil && c.speaks(api) && sameServer(resolved.BaseURL, upstream) {
				return c, nil
			}
		}
		name := cmp.Or(map[wire.API]string{wire.Messages: "anthropic", wire.Gemini: "gemini"}[wire.API(api)], "openai")
		return Config{Model: maker}, fmt.Errorf("%s was recorded at %s, and a trace cannot say where calls go: give --model %s/%[1]s "+
			"with --base-url and any --api-key-env, or add an entry to `models`", maker, upstream, name)
	}
	for name, own := range vendors {
		if model := strings.TrimPrefix(maker, name+"/"); own.MatchString(model) {
			return Config{Provider: name, Model: model}, nil
		}
	}
	if model, ok := strings.CutPrefix(maker, "openrouter/"); ok {
		return Config{Provider: "openrouter", Model: model}, nil
	}
	return c, fmt.Errorf("the provider of %s is not known: give --model PROVIDER/%[1]s, or add an entry to `models`", maker)
}

// speaks lets a server that offers Chat Completions have other formats than its profile names, but not another vendor's alone.
func (c Config) speaks(api string) bool {
	usual := profiles[c.Provider].apis[0]
	return c.Provider != "bedrock" && c.Provider != "vertex" && (usual == wire.API(api) || usual == wire.Chat && (c.Provider == "gemini" || api != string(wire.Gemini)))
}

func sameServer(base, upstream string) bool {
	// A ChatGPT login reaches the same models as a key.
	upstream = strings.Replace(upstream, "https://chatgpt.com/backend-api/codex", profiles["openai"].baseURL, 1)
	a, errA := url.Parse(strings.Replace(base, "//localhost", "//127.0.0.1", 1))
	b, errB := url.Parse(strings.Replace(upstream, "//localhost", "//127.0.0.1", 1))
	return errA == nil && errB == nil && a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) && unversioned(a) == unversioned(b)
}

// unversioned leaves out the version, which clients add or do not.
func unversioned(address *url.URL) string { return versionInPath.ReplaceAllString(address.Path, "") }

var versionInPath = regexp.MustCompile(`(/v\d\w*)?/?$`)
