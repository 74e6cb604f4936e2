package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/traces"
)

func newConvertCommand() *cobra.Command {
	var source traceSource
	var out string
	cmd := &cobra.Command{
		Use:   "convert PATH... --out FILE",
		Short: "Write traces of any format in the native one",
		Example: `  ruleprobe convert 'logs/**/*.jsonl' --out all.jsonl.zst
  ruleprobe convert traces.jsonl --model m-1 --scaffold tool-calling --out named.jsonl`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			written := 0
			write := func(w io.Writer) error {
				return source.each(cmd, paths, func(t *traces.Trace) error {
					written++
					return traces.Write(w, t)
				})
			}
			if isStandardOutput(out) {
				return packedAsNamed(out, cmd.OutOrStdout(), write)
			}
			if err := checkConvertTarget(out, paths); err != nil {
				return err
			}
			err := atomicfile.Write(out, func(w io.Writer) error { return packedAsNamed(out, w, write) })
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s\n", plural.Count(written, "trace"), safetext.Line(out))
			}
			return err
		},
	}
	source.addFlags(cmd)
	source.addContextFlags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the JSON Lines `file` to write, or - for standard output; compressed if it ends in .gz or .zst")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

// packedAsNamed compresses what is written, if the file's name promises that.
func packedAsNamed(name string, w io.Writer, write func(io.Writer) error) (err error) {
	var packer io.WriteCloser
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gz":
		packer = gzip.NewWriter(w)
	case ".zst", ".zstd":
		if packer, err = zstd.NewWriter(w); err != nil {
			return err
		}
	default:
		return write(w)
	}
	return cmp.Or(write(packer), packer.Close())
}

// checkConvertTarget protects the originals, which hold more than the native format keeps.
func checkConvertTarget(out string, patterns []string) error {
	if _, err := os.Stat(filepath.Dir(out)); err != nil {
		return mistake.At(out, 0, "its folder does not exist")
	}
	target, _ := os.Stat(out)
	if target == nil {
		return nil
	}
	if target.IsDir() {
		return mistake.At(out, 0, "this is a folder; --out needs the name of a file")
	}
	for _, pattern := range patterns {
		// Reading reports a pattern that names no files, unless it is a built-in.
		files, _ := traces.Files(pattern)
		for _, file := range files {
			if input, err := os.Stat(file); err == nil && os.SameFile(input, target) {
				return mistake.At(out, 0, "it is one of the inputs; write somewhere else")
			}
		}
	}
	return nil
}
