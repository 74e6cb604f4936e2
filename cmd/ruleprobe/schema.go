package main

import (
	_ "embed"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep"
)

//go:embed schema.yaml
var suiteNotes string

var schemas = map[string]func() ([]byte, error){"suite": suiteSchema, "rules": opportunity.Schema}

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema suite|rules",
		Short: "Print the JSON Schema of suites or of rule files, for an editor",
		Long: `Save it beside your file, and begin that file with this line:
  # yaml-language-server: $schema=suite.schema.json`,
		Example: `  ruleprobe schema suite > suite.schema.json
  ruleprobe schema rules > rules.schema.json`,
		ValidArgs: []string{"suite", "rules"},
		Args:      oneValidArg,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := schemas[args[0]]()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
}

func suiteSchema() ([]byte, error) {
	names := map[string][]string{"$conditions": interference.ConditionNames(), "$overlays": interference.OverlayNames(), "$providers": append(provider.Names(), "sim")}
	for _, name := range benchmarks.Names() {
		names["$rules"] = append(names["$rules"], builtinPrefix+name)
		if suiteOf([]string{builtinPrefix + name}).Traces != nil {
			names["$traces"] = append(names["$traces"], builtinPrefix+name)
		}
	}
	notes := suiteNotes
	for placeholder, list := range names {
		text, _ := json.Marshal(list)
		notes = strings.ReplaceAll(notes, placeholder, string(text))
	}
	return yamlfile.Schema[sweep.Suite](notes)
}
