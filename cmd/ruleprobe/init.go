package main

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

//go:embed starter starter_tasks
var starter embed.FS

func newInitCommand() *cobra.Command {
	var tasks bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a commented starter suite that runs as it is",
		Example: `  ruleprobe init
  ruleprobe init experiments/first
  ruleprobe init --tasks experiments/guard`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := append(args, ".")[0]
			from, wrote := "starter", "traces.jsonl"
			if tasks {
				from, wrote = "starter_tasks", "six tasks, guard.sh"
			}
			if err := writeStarter(from, folder); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote suite.yaml, rules.yaml, %s and two schemas for your editor. Try them on the simulators:\n\n  ruleprobe run %s --out %s\n",
				wrote, filepath.Join(folder, "suite.yaml"), filepath.Join(folder, "run"))
			return err
		},
	}
	cmd.Flags().BoolVar(&tasks, "tasks", false, "write tasks that are really played in a sandbox, with a guard to test, in place of traces")
	return cmd
}

// writeStarter writes nothing if any of its files exists.
func writeStarter(from, folder string) error {
	files := map[string][]byte{}
	err := fs.WalkDir(starter, from, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name[len(from)+1:]], err = starter.ReadFile(name)
		}
		return err
	})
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
		err = errors.Join(err, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777), os.WriteFile(filepath.Join(folder, name), text, 0o666))
	}
	return err
}
