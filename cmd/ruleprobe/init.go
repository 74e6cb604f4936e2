package main

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

//go:embed starter
var starter embed.FS

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a commented starter suite that runs as it is",
		Example: `  ruleprobe init
  ruleprobe init experiments/first`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := append(args, ".")[0]
			if err := writeStarter(folder); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote suite.yaml, rules.yaml, traces.jsonl and two schemas for your editor. Try them on the simulators:\n\n  ruleprobe run %s --out %s\n",
				filepath.Join(folder, "suite.yaml"), filepath.Join(folder, "run"))
			return err
		},
	}
}

// writeStarter writes nothing if any of its files exists.
func writeStarter(folder string) error {
	files := map[string][]byte{}
	entries, err := starter.ReadDir("starter")
	for _, entry := range entries {
		files[entry.Name()], _ = starter.ReadFile("starter/" + entry.Name())
	}
	for kind, schema := range schemas {
		text, schemaErr := schema()
		files[kind+".schema.json"], err = text, errors.Join(err, schemaErr)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return mistake.At(filepath.Join(folder, name), 0, "this file exists already; give init another folder")
		}
	}
	if err = cmp.Or(err, os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), text, 0o666))
	}
	return err
}
