package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

//go:embed starter
var starter embed.FS

func init() { commands = append(commands, newInitCommand) }

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a commented starter suite that runs as it is",
		Example: "  ruleprobe init\n  ruleprobe run suite.yaml --out run",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := append(args, ".")[0]
			files, err := fs.Sub(starter, "starter")
			if err != nil {
				return err
			}
			names, _ := fs.Glob(files, "*")
			for _, name := range names {
				if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
					return mistake.At(filepath.Join(folder, name), 0, "this file exists already; give init another folder")
				}
			}
			if err := os.CopyFS(folder, files); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote suite.yaml, rules.yaml and traces.jsonl. Try them on the simulators:\n\n  ruleprobe run %s --out %s\n",
				filepath.Join(folder, "suite.yaml"), filepath.Join(folder, "run"))
			return err
		},
	}
}
