package provider

import (
	"os"
	"strings"
	"unicode"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// KeyVariable names the environment variable whose value Open would send for a resolved entry, or is
// empty if it would send none. That is APIKeyEnv, or a local server's usual variable if that is set.
func (c Config) KeyVariable() string {
	if p := profiles[c.Provider]; c.APIKeyEnv == "" && p.keyOptional && os.Getenv(p.keyEnv) != "" {
		return p.keyEnv
	}
	return c.APIKeyEnv
}

func readKey(c Config) (string, error) {
	name := c.KeyVariable()
	key := strings.TrimSpace(os.Getenv(name))
	if key == "" && c.APIKeyEnv != "" {
		otherwise := ""
		if signIn := c.profile().signIn; signIn != "" {
			otherwise = ", unless its entry has `auth: " + signIn + "`"
		}
		return "", mistake.New("the environment variable %s is not set: it must hold the API key for %s/%s%s", name, c.Provider, c.Model, otherwise)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return unicode.IsControl(r) || r > unicode.MaxASCII }) {
		return "", mistake.New("the environment variable %s holds a line break or another character that no API key has", name)
	}
	return key, nil
}
