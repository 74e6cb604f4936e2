package record

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// codexConfig is what Codex's config says of addresses. A later layer is read over an earlier one.
type codexConfig map[string]string

func (c codexConfig) add(prefix string, table map[string]any) {
	for key, value := range table {
		switch value := value.(type) {
		case string:
			c[prefix+key] = value
		case map[string]any:
			c.add(prefix+key+".", value)
		}
	}
}

func (c codexConfig) read(path string) error {
	text, err := os.ReadFile(path)
	var table map[string]any
	if err == nil {
		err = toml.Unmarshal(text, &table)
	}
	if c.add("", table); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return mistake.At(path, 0, "Codex's address cannot be read from it: %w", err)
	}
	return nil
}

// override takes a value that is not TOML for a string, as Codex does.
func (c codexConfig) override(setting string) {
	var table map[string]any
	if key, value, _ := strings.Cut(setting, "="); toml.Unmarshal([]byte(setting), &table) != nil {
		c[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	c.add("", table)
}

// flagValues returns the values of a flag, however each is spelt, and the index of the word after the last.
func flagValues(words []string, short, long string) (values []string, end int) {
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		if (words[i] == short || words[i] == long) && i+1 < len(words) {
			i++
			values, end = append(values, words[i]), i+1
		} else if value, ok := strings.CutPrefix(words[i], long+"="); ok {
			values, end = append(values, value), i+1
		} else if value, ok := strings.CutPrefix(words[i], short); ok {
			values, end = append(values, strings.TrimPrefix(value, "=")), i+1
		}
	}
	return values, end
}

var chatGPT = &url.URL{Scheme: "https", Host: "chatgpt.com", Path: "/backend-api/codex"}

// pointCodex overrides the base URL of whichever provider Codex would use. Its own name is the word at that index.
func (p *Proxy) pointCodex(cmd *exec.Cmd, at int) error {
	home, _ := os.UserHomeDir()
	folder, words, config := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), cmd.Args[at+1:], codexConfig{}
	files := []string{"/etc/codex/config.toml"}
	if !slices.Contains(words, "--ignore-user-config") {
		files = append(files, filepath.Join(folder, "config.toml"))
	}
	profiles, _ := flagValues(words, "-p", "--profile")
	for _, profile := range profiles {
		files = append(files, filepath.Join(folder, profile+".config.toml"))
	}
	for _, path := range files {
		if err := config.read(path); err != nil {
			return err
		}
	}
	settings, end := flagValues(words, "-c", "--config")
	for _, setting := range settings {
		config.override(setting)
	}
	profile := cmp.Or(append(profiles, config["profile"])...)
	name := cmp.Or(config["profiles."+profile+".model_provider"], config["model_provider"], "openai")
	key, r := "model_providers."+name+".base_url", route{noSockets: true}
	address := config[key]
	if name == "openai" {
		key = "openai_base_url"
		if address = cmp.Or(config[key], os.Getenv("OPENAI_BASE_URL")); address == "" {
			address, r.subscription = openAI.vendor, chatGPT
		}
	}
	if address == "" {
		return nil // Another provider that is built in.
	}
	standIn, err := p.standIn("Codex's "+key, address, r)
	cmd.Args = slices.Insert(cmd.Args, at+1+end, "-c", key+"="+strconv.Quote(standIn))
	return err
}
