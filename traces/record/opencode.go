package record

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// openCodeOverlay holds a config that OpenCode reads after all its files.
const openCodeOverlay = "OPENCODE_CONFIG_CONTENT"

// sdkAddresses are where OpenCode's clients go when nothing names an address.
func sdkAddresses() map[string]string {
	return map[string]string{
		"@ai-sdk/openai":    cmp.Or(os.Getenv("OPENAI_BASE_URL"), openAI.vendor),
		"@ai-sdk/anthropic": cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), anthropic.vendor+"/v1"),
		"@ai-sdk/google":    gemini.vendor + "/v1beta",
	}
}

// pointOpenCode asks OpenCode itself where its providers are, since that follows from many files, and overrides each address.
func (p *Proxy) pointOpenCode(ctx context.Context, cmd *exec.Cmd, at int) error {
	ask := func(words ...string) ([]byte, error) {
		answer, err := exec.CommandContext(ctx, cmd.Path, slices.Concat(cmd.Args[1:at+1], words)...).Output()
		if err != nil {
			return nil, fmt.Errorf("`opencode %s`, which says where its providers are, failed: %w", strings.Join(words, " "), err)
		}
		return answer, nil
	}
	config, err := ask("debug", "config")
	if err != nil {
		return err
	}
	models, err := ask("models", "--verbose")
	if err != nil {
		return err
	}
	overlay, err := loose.Decode[map[string]any]([]byte(cmp.Or(os.Getenv(openCodeOverlay), "{}")))
	if err != nil || overlay == nil {
		return mistake.New("%s must be a JSON object, without comments, for the proxy's address to be added", openCodeOverlay)
	}
	for name, addresses := range openCodeAddresses(loose.Members(config), models) {
		// One address cannot stand for several, and OpenCode fills in a variable only as it calls.
		if len(addresses) > 1 || addresses[0] == "" || strings.Contains(addresses[0], "${") {
			continue
		}
		standIn, err := p.standIn("the baseURL of OpenCode's provider "+name, addresses[0], route{noSockets: true})
		if err != nil {
			return err
		}
		tableAt(overlay, "provider", name, "options")["baseURL"] = standIn
	}
	cmd.Env = append(cmd.Env, openCodeOverlay+"="+loose.Encode(overlay))
	return nil
}

// openCodeAddresses lists the different addresses of each provider's models. Each model is a line of its name and then its JSON.
func openCodeAddresses(config loose.Object, models []byte) map[string][]string {
	all, defaults := map[string][]string{}, sdkAddresses()
	for _, text := range bytes.Split(bytes.ReplaceAll(models, []byte("\r"), nil), []byte("\n{\n"))[1:] {
		model := loose.Members(append([]byte("{"), text...))
		name := model.Text("providerID")
		address := cmp.Or(config.Text("provider", name, "options", "baseURL"), model.Text("api", "url"), defaults[model.Text("api", "npm")])
		if !slices.Contains(all[name], address) {
			all[name] = append(all[name], address)
		}
	}
	return all
}

func tableAt(table map[string]any, path ...string) map[string]any {
	for _, key := range path {
		inner, ok := table[key].(map[string]any)
		if !ok {
			inner = map[string]any{}
			table[key] = inner
		}
		table = inner
	}
	return table
}
