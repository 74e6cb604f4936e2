package store

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
)

// allowance pairs an endpoint with the only key that a worker sends there. keyVariable may be empty, or name a cloud's sign-in.
type allowance struct{ url, keyVariable string }

type Allowances []allowance

var keyedEndpoint = regexp.MustCompile(`^([A-Za-z_]\w*)=(.*)$`)

// ParseAllowed quotes an entry only by its number, since a URL may hold a password.
func ParseAllowed(given []string) (all Allowances, err error) {
	for i, text := range given {
		a, err := parseAllowance(strings.TrimSpace(text))
		if err != nil {
			return nil, mistake.New("allowed endpoint %d: %w", i+1, err)
		}
		all = append(all, a)
	}
	return all, nil
}

func parseAllowance(text string) (allowance, error) {
	a := allowance{url: text}
	if match := keyedEndpoint.FindStringSubmatch(text); match != nil {
		a = allowance{url: match[2], keyVariable: match[1]}
	}
	// This provider implies no key, so that only the form of the address is checked.
	config := a.given(provider.Config{Provider: "vllm", Model: "any"})
	config.Auth = ""
	named := slices.Contains(provider.Names(), a.url)
	if named {
		config.Provider, config.BaseURL = a.url, ""
	} else if !strings.Contains(a.url, "://") {
		return a, fmt.Errorf("write it as URL, KEY_VARIABLE=URL, or a provider's name%s", mistake.Choices(a.url, provider.Names()))
	}
	config, err := config.Resolve()
	if err != nil {
		return a, err
	}
	if config.APIKeyEnv != "" && strings.TrimSpace(os.Getenv(config.APIKeyEnv)) == "" {
		return a, fmt.Errorf("the environment variable %s is not set: it must hold the key for %s", config.APIKeyEnv, config.BaseURL)
	}
	if named {
		a = allowance{url: config.BaseURL, keyVariable: cmp.Or(config.Auth, config.KeyVariable())}
	}
	return a, nil
}

func (a allowance) given(c provider.Config) provider.Config {
	if c.BaseURL, c.APIKeyEnv, c.Auth = a.url, a.keyVariable, ""; provider.IsSignIn(a.keyVariable) {
		c.APIKeyEnv, c.Auth = "", a.keyVariable
	}
	return c
}

// Admit gives an entry the worker's own address and key. What the database says of the key's variable
// counts for nothing, and a provider's usual variable is no exception.
func (all Allowances) Admit(e *Model) error {
	if e.Simulated() {
		return nil
	}
	for _, a := range all {
		own, err := provider.Config{Provider: e.Provider, Model: e.Model, API: e.API, BaseURL: a.url}.Resolve()
		if err != nil || own.BaseURL != e.BaseURL {
			continue
		}
		config, err := a.given(e.Config).Resolve()
		if a.keyVariable == "" && cmp.Or(e.APIKeyEnv, e.Auth, config.KeyVariable(), config.Auth) != "" {
			return fmt.Errorf("%s takes a key, and this worker pairs none with its endpoint; give it --allow %s=%s",
				e.Name, cmp.Or(config.KeyVariable(), config.Auth, e.Auth, "KEY_VARIABLE"), e.BaseURL)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
		e.Config = config
		return nil
	}
	return fmt.Errorf("%s is at %s, which is not among this worker's --allow", e.Name, e.BaseURL)
}
