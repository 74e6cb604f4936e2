package record

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// pointed starts nothing, and calls nothing: it says where the proxy would send an agent's calls.
type pointed struct {
	*Proxy
	args []string
	env  map[string]string
}

const fakeOpenCode = `#!/bin/sh
[ "$1" = debug ] && echo '{"provider":{"mine":{"options":{"baseURL":"https://mine.example/v1"}}}}' && exit
printf '%s\n{\n"providerID":"%s","api":{"url":"%s","npm":"%s"}\n}\n' mine/a mine "" x  anthropic/a anthropic "" @ai-sdk/anthropic  zen/a zen https://zen.example/v1 x
`

func point(t *testing.T, command string, variables ...string) pointed {
	if runtime.GOOS == "windows" {
		t.Skip("the agents are shell scripts")
	}
	folder := t.TempDir()
	for name, text := range map[string]string{
		"agent": "", "codex": "", "opencode": fakeOpenCode, "local.config.toml": "model_provider = 'mine'",
		"config.toml": "[model_providers.mine]\nbase_url = 'https://mine.example/v1'",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700))
	}
	for _, v := range providers {
		for _, name := range v.variables {
			t.Setenv(name, "")
		}
	}
	for _, variable := range append(variables, "PATH="+folder, "CODEX_HOME="+folder) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	proxy, err := Start(Options{Out: folder})
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = proxy.Close(nil) })
	cmd, err := proxy.Command(t.Context(), strings.Fields(command))
	require.NoError(t, err)
	p := pointed{proxy, cmd.Args, map[string]string{}}
	for _, variable := range cmd.Env {
		name, value, _ := strings.Cut(variable, "=")
		p.env[name] = value
	}
	return p
}

func (p pointed) leads(address string, headers ...string) string {
	request := httptest.NewRequest(http.MethodPost, address, nil) //nolint:noctx // It is never sent.
	for _, name := range headers {
		request.Header.Set(name, "1")
	}
	if _, target := p.target(request); target != nil && strings.HasPrefix(address, p.address) {
		return target.String()
	}
	return "nowhere"
}

func TestEachVariableLeadsWhereItDid(t *testing.T) {
	p := point(t, "agent", "OPENAI_API_BASE=https://gateway.example/api/v1/?v=2", "NO_PROXY=corp.example")
	assert.Equal(t, "https://gateway.example/api/v1/responses?v=2", p.leads(p.env["OPENAI_BASE_URL"]+"/responses"), "a gateway's key must not reach the vendor")
	assert.Equal(t, "https://api.anthropic.com/v1/messages", p.leads(p.env["ANTHROPIC_BASE_URL"]+"/v1/messages"))
	assert.Equal(t, "https://generativelanguage.googleapis.com/v1beta/models", p.leads(p.env["GOOGLE_GEMINI_BASE_URL"]+"/v1beta/models"))
	assert.Equal(t, "nowhere", p.leads(p.address+"/v1/messages"))
	assert.Equal(t, []string{"", "corp.example,127.0.0.1"}, []string{p.env["AZURE_OPENAI_ENDPOINT"], p.env["NO_PROXY"]})
}

func TestCodexIsPointedByAFlag(t *testing.T) {
	for command, want := range map[string]string{
		"codex exec hi":          "codex -c openai_base_url=https://api.openai.com/v1/responses exec hi",
		"codex exec -p local hi": "codex -c model_providers.mine.base_url=https://mine.example/v1/responses exec -p local hi",
		"codex exec --config=model_provider=mine -c model_providers.mine.base_url='http://b.example' hi": "codex exec --config=model_provider=mine " +
			"-c model_providers.mine.base_url='http://b.example' -c model_providers.mine.base_url=http://b.example/responses hi",
		"agent codex": "agent codex",
	} {
		p := point(t, command)
		for i, word := range p.args {
			if key, quoted, _ := strings.Cut(word, "="); strings.Contains(quoted, p.address) {
				address, _ := strconv.Unquote(quoted)
				if p.args[i] = key + "=" + p.leads(address+"/responses"); key == "openai_base_url" {
					assert.Equal(t, "https://chatgpt.com/backend-api/codex/responses", p.leads(address+"/responses", "ChatGPT-Account-ID"))
				}
			}
		}
		assert.Equal(t, want, strings.Join(p.args, " "))
	}
}

func TestOpenCodeIsPointedByAnOverlay(t *testing.T) {
	p := point(t, "opencode run hi", openCodeOverlay+`={"model":"mine/a"}`)
	overlay := loose.Members([]byte(p.env[openCodeOverlay]))
	assert.Equal(t, "mine/a", overlay.Text("model"))
	for name, want := range map[string]string{"mine": "https://mine.example/v1/x", "anthropic": "https://api.anthropic.com/v1/x", "zen": "https://zen.example/v1/x"} {
		assert.Equal(t, want, p.leads(overlay.Text("provider", name, "options", "baseURL")+"/x"))
	}
}
