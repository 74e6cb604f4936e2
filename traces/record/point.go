package record

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// provider says how clients learn its address.
type provider struct {
	// variables stand in for one another, so that a key meant for a gateway never goes to the vendor.
	variables []string
	// vendor is "" if the provider has no one address.
	vendor string
}

var (
	openAI    = provider{[]string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, "https://api.openai.com/v1"}
	anthropic = provider{[]string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"}, "https://api.anthropic.com"}
	gemini    = provider{[]string{"GOOGLE_GEMINI_BASE_URL"}, "https://generativelanguage.googleapis.com"}
	providers = []provider{
		openAI, anthropic, gemini,
		{[]string{"GEMINI_API_BASE"}, gemini.vendor + "/v1beta"},
		{[]string{"OPENROUTER_API_BASE"}, "https://openrouter.ai/api/v1"},
		{[]string{"AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"}, ""},
	}
)

// given returns the address that the user has set, or "".
func (v provider) given() (address string) {
	for _, name := range v.variables {
		address = cmp.Or(address, os.Getenv(name))
	}
	return address
}

// standIn returns the proxy's address for an upstream, which came from the setting of that name.
func (p *Proxy) standIn(name, address string, r route) (_ string, err error) {
	if p.only != nil {
		r.upstream, r.subscription = p.only.upstream, nil
	} else if r.upstream, err = parseUpstream(name, address); err != nil {
		return "", err
	}
	return p.add(&r), nil
}

// Command returns the agent's command, pointed at the proxy. It changes none of the agent's files.
func (p *Proxy) Command(ctx context.Context, words []string) (*exec.Cmd, error) {
	cmd := exec.Command(words[0], words[1:]...) //nolint:noctx // The agent decides what a signal means.
	if cmd.Env = os.Environ(); cmd.Err != nil {
		return nil, cmd.Err
	}
	for _, v := range providers {
		for _, name := range v.variables {
			address := cmp.Or(os.Getenv(name), v.given(), v.vendor)
			if address == "" {
				continue
			}
			standIn, err := p.standIn(name, address, route{})
			if err != nil {
				return nil, err
			}
			cmd.Env = append(cmd.Env, name+"="+standIn)
		}
	}
	// The user's own HTTP proxy could not reach this machine's loopback.
	if direct := cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy")); direct != "*" {
		direct = strings.TrimPrefix(direct+",127.0.0.1", ",")
		cmd.Env = append(cmd.Env, "NO_PROXY="+direct, "no_proxy="+direct)
	}
	switch at := slices.IndexFunc(words, func(word string) bool { return agentIn(word) != "" }); {
	case at < 0, at > 0 && !slices.Contains(launchers, program(words[0])):
		return cmd, nil
	case agentIn(words[at]) == "codex":
		return cmd, p.pointCodex(cmd, at)
	default:
		return cmd, p.pointOpenCode(ctx, cmd, at)
	}
}

// launchers start a program that a later word names.
var launchers = strings.Fields("npx bunx pnpm pnpx env timeout nice time")

// agentIn names the agent that a word starts, if that takes its address from a config.
func agentIn(word string) string {
	return map[string]string{"codex": "codex", "opencode": "opencode", "opencode-ai": "opencode"}[program(word)]
}

// program leaves out the folder, a package's version and an extension.
func program(word string) string {
	name, _, _ := strings.Cut(filepath.Base(word), "@")
	return strings.TrimSuffix(name, filepath.Ext(name))
}
