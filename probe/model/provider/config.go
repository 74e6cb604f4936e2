// Package provider calls hosted and local models over their own wire formats.
package provider

// Config says how to reach one model. Its keys are those of a suite's model entry.
type Config struct {
	Provider string `yaml:"provider" json:"provider"`
	Model    string `yaml:"model" json:"model"`
	BaseURL  string `yaml:"base_url" json:"base_url,omitempty"`
	// APIKeyEnv names the environment variable that holds the key.
	APIKeyEnv string `yaml:"api_key_env" json:"api_key_env,omitempty"`
	// Params go into every request body as they are.
	Params map[string]any `yaml:"params" json:"params,omitempty"`
}
