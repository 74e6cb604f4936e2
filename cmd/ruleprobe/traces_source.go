package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces"
)

// traceSource is how `traces` and `convert` read their paths.
type traceSource struct {
	options               traces.Options
	toolsFile, systemFile string
	skipBad               bool
	skipped               int
}

func (s *traceSource) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&s.skipBad, "skip-bad", false, "warn of damaged and duplicate traces, and go on")
	flags.StringVar(&s.options.Model, "model", "", "the model that made the traces")
	flags.StringVar(&s.options.Scaffold, "scaffold", "", "the scaffold that made the traces")
	flags.StringVar(&s.toolsFile, "tools", "", "a JSON `file` of tool definitions, for traces without any")
	flags.StringVar(&s.systemFile, "system", "", "a text `file` with the system prompt, for traces without one")
}

func (s *traceSource) load(patterns []string) (err error) {
	for _, pattern := range patterns {
		// A mistyped path is not a bad record, and is never skipped.
		if _, err := traces.Files(pattern); err != nil {
			return err
		}
	}
	if s.systemFile != "" {
		text, err := textfile.Read(s.systemFile)
		if err != nil {
			return err
		}
		s.options.System = string(text)
	}
	if s.toolsFile != "" {
		s.options.Tools, err = traces.ReadTools(s.toolsFile)
	}
	return err
}

func (s *traceSource) each(cmd *cobra.Command, patterns []string, use func(*traces.Trace) error) error {
	if err := s.load(patterns); err != nil {
		return err
	}
	var ids traces.IDs
	for _, pattern := range patterns {
		for t, err := range traces.Read(pattern, s.options) {
			if err == nil {
				err = ids.Add(t)
			}
			if s.skipBad && errors.Is(err, mistake.ErrBadInput) {
				s.skipped++
				warn(cmd, "skipped "+err.Error())
				continue
			}
			if err == nil {
				err = use(t)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func traceCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
