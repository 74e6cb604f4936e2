package provider

import "os"

// KeyVariable names the environment variable whose value Open would send for a resolved entry, or is
// empty if it would send none. That is APIKeyEnv, or a local server's usual variable if that is set.
func (c Config) KeyVariable() string {
	if p := profiles[c.Provider]; c.APIKeyEnv == "" && p.keyOptional && os.Getenv(p.keyEnv) != "" {
		return p.keyEnv
	}
	return c.APIKeyEnv
}
