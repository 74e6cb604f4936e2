package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// exampleModel is the one that help texts name.
const exampleModel = "openai/gpt-6-luna"

// modelFlags say how to reach the models that --model names.
type modelFlags struct {
	cmd *cobra.Command
	// naming is the flag that names the models.
	naming                  string
	baseURL, apiKeyEnv, api string
	params                  []string
	price                   []float64
}

func newModelFlags(cmd *cobra.Command) *modelFlags { return modelFlagsOf(cmd, "model") }

func modelFlagsOf(cmd *cobra.Command, naming string) *modelFlags {
	f, flags := &modelFlags{cmd: cmd, naming: naming}, cmd.Flags()
	flags.StringVar(&f.baseURL, "base-url", "", "the base `URL` of --"+naming)
	flags.StringVar(&f.apiKeyEnv, "api-key-env", "", "the environment `variable` that holds the key of --"+naming)
	flags.StringVar(&f.api, "api", "", "the wire `format`, where the provider has several: chat, responses, messages or gemini")
	flags.StringArrayVar(&f.params, "param", nil, "a `name=value` to send with each call, such as temperature=0; repeatable")
	flags.Float64SliceVar(&f.price, "price", nil, "the `input,output` prices of a million tokens, in place of the suite's or the listed ones")
	// pflag would print "[]" as a default.
	flags.Lookup("price").DefValue = ""
	return f
}

// apply changes the entries in place.
func (f *modelFlags) apply(entries []sweep.ModelEntry) error {
	// One address for all of a suite's models would send each one's key there.
	if f.baseURL+f.apiKeyEnv != "" && !f.cmd.Flags().Changed(f.naming) {
		return mistake.New("--base-url and --api-key-env go with --%s", f.naming)
	}
	if len(f.price) != 0 && len(f.price) != 2 {
		return mistake.New("--price takes two numbers, such as 0.25,2")
	}
	params, err := parseParams(f.params)
	for i := range entries {
		entry := &entries[i]
		entry.BaseURL, entry.APIKeyEnv = cmp.Or(f.baseURL, entry.BaseURL), cmp.Or(f.apiKeyEnv, entry.APIKeyEnv)
		if entry.API = cmp.Or(f.api, entry.API); len(f.price) == 2 {
			entry.Price = &sweep.Price{Input: &f.price[0], Output: &f.price[1]}
		}
		if len(params) > 0 {
			merged := map[string]any{}
			maps.Copy(merged, entry.Params)
			maps.Copy(merged, params)
			entry.Params = merged
		}
	}
	return err
}

// parseParams reads each value as a suite would, so that both give the same request.
func parseParams(given []string) (map[string]any, error) {
	params := map[string]any{}
	for _, param := range given {
		name, text, found := strings.Cut(param, "=")
		if !found || name == "" {
			return nil, mistake.New("--param %q must be name=value", param)
		}
		var value any
		if yaml.Load([]byte(text), &value) != nil {
			value = text
		}
		params[name] = value
	}
	return params, nil
}

// entryNamed prefers the suite's own entry of that name to a bare provider/model.
func entryNamed(s *sweep.Suite, name string) sweep.ModelEntry {
	if i := slices.IndexFunc(s.Models, func(e sweep.ModelEntry) bool { return e.String() == name }); i >= 0 {
		return s.Models[i]
	}
	return sweep.ParseModel(name)
}
