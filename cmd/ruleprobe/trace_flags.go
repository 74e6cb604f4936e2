package main

import (
	"bytes"
	"errors"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces"
)

// traceSource is how a command that takes no suite reads its paths. Its flags are the keys of a suite's trace entry.
type traceSource struct {
	options               traces.Options
	toolsFile, systemFile string
	seed                  int64
	skipBad               bool
	skipped               int
}

func (s *traceSource) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&s.skipBad, "skip-bad", false, skipBadUsage)
	flags.Int64Var(&s.seed, "seed", 1, "the seed that varies the names and values in built-in traces")
	flags.StringVar(&s.options.Scaffold, "scaffold", "", "the `name` of the scaffold that made the traces")
	flags.StringVar(&s.toolsFile, "tools", "", "a JSON `file` of tool definitions, for traces without any")
}

// addContextFlags adds those that change nothing about how the steps are read.
func (s *traceSource) addContextFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.options.Model, "model", "", "the `name` of the model that made the traces")
	cmd.Flags().StringVar(&s.systemFile, "system", "", "a text `file` with the system prompt, for traces without one")
}

func (s *traceSource) loadOptions() (err error) {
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

func (s *traceSource) open(pattern string) (iter.Seq2[*traces.Trace, error], error) {
	name, isBuiltin := strings.CutPrefix(pattern, builtinPrefix)
	if !isBuiltin {
		_, err := traces.Files(pattern)
		return traces.Read(pattern, s.options), err
	}
	builtin, err := benchmarks.Open(name, s.seed)
	if err != nil {
		return nil, mistake.New("%w", err)
	}
	if builtin.Traces == nil {
		return nil, mistake.New("%s is a rule pack, and has no traces", pattern)
	}
	return traces.Decode(pattern, bytes.NewReader(builtin.Traces), s.options), nil
}

func (s *traceSource) each(cmd *cobra.Command, patterns []string, use func(*traces.Trace) error) error {
	if err := s.loadOptions(); err != nil {
		return err
	}
	s.options.Batch = &traces.Batch{}
	var streams []iter.Seq2[*traces.Trace, error]
	for _, pattern := range patterns {
		// A mistyped path is not a bad record, and is never skipped.
		stream, err := s.open(pattern)
		if err != nil {
			return err
		}
		streams = append(streams, stream)
	}
	var ids traces.IDs
	for _, stream := range streams {
		for t, err := range stream {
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
	if err := s.options.Batch.CheckSystem(); err != nil {
		return err
	}
	for _, warning := range s.options.Batch.Warnings() {
		warn(cmd, warning)
	}
	return nil
}

func traceFlag(cmd *cobra.Command, id *string) {
	cmd.Flags().StringVar(id, "trace", "", "show only the trace with this `id`, or the one whose id starts so")
}

func (s *traceSource) one(cmd *cobra.Command, paths []string, id string) (*traces.Trace, error) {
	var found *traces.Trace
	var ids, started []string
	err := s.each(cmd, paths, func(t *traces.Trace) error {
		if ids = append(ids, t.ID); strings.HasPrefix(t.ID, id) {
			if started = append(started, t.ID); found == nil || t.ID == id {
				found = t
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, mistake.New("no trace has the id %q%s; `ruleprobe traces --list` shows them all", id, mistake.Suggest(id, ids))
	case found.ID != id && len(started) > 1:
		return nil, mistake.New("%d ids start with %q, such as %q and %q", len(started), id, started[0], started[1])
	}
	return found, nil
}

// chosen is each, or one if an id is given.
func (s *traceSource) chosen(cmd *cobra.Command, paths []string, id string, use func(*traces.Trace) error) error {
	if id == "" {
		return s.each(cmd, paths, use)
	}
	t, err := s.one(cmd, paths, id)
	if err != nil {
		return err
	}
	return use(t)
}
