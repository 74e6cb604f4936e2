// Package scan checks logs against the rules of an instruction file, or of their own prompts. It writes a rule file
// and a suite for the user to keep, and counts by those. It serves the command, and is no part of the promised API.
package scan

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Options say what to scan, and what to ask of models.
type Options struct {
	// Traces are the logs, with no Instructions of their own.
	Traces       []sweep.TraceEntry
	Instructions []string
	SkipBad      bool
	Out          string
	// Judge, if set, drafts checks for the rules that have none, and judges those that no check can decide.
	Judge *sweep.ModelEntry
	// Probe asks each trace's own model for the rules.
	Probe bool
	// Model, if set, says how to reach one of those.
	Model *sweep.ModelEntry
	// MaxCalls and MaxCost cap all that the folder has bought. Zero is no cap.
	MaxCalls int
	MaxCost  float64
	// Concurrency and Timeout, if set, take the place of the suite's.
	Concurrency int
	Timeout     time.Duration
	// Planned hears what each stage is about to buy, and Progress how far it is.
	Planned  func(stage string, s sweep.Spending)
	Progress func(sweep.Progress)
}

type scanner struct {
	Options
	folder *folder
	// suite is the folder's, with the options applied.
	suite    *sweep.Suite
	warnings []string
	// shortfall is why some calls have no reply yet. No later stage then buys any.
	shortfall error
}

// Run writes the folder and returns the counts. With sweep.ErrIncomplete comes a result, and running again may complete it.
func Run(ctx context.Context, o Options) (_ *Result, err error) {
	s := &scanner{Options: o}
	if s.folder, err = openFolder(o.Out); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.folder.close()) }()
	if err := s.planSuite(); err != nil {
		return nil, err
	}
	sentences, err := s.findSentences(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.writeRules(ctx, sentences); err != nil {
		return nil, err
	}
	result, err := s.count(ctx, sentences)
	if err != nil {
		return nil, err
	}
	if s.Probe && s.shortfall == nil {
		// The counts stand even if no probe can be asked.
		s.shortfall = s.probe(ctx, result)
	}
	result.Warnings, result.Complete = append(s.warnings, result.Warnings...), s.shortfall == nil
	return result, cmp.Or(result.writeReport(s.folder.file(reportFile)), s.shortfall)
}

// planSuite saves nothing, so that a mistyped path leaves the folder as it was.
func (s *scanner) planSuite() (err error) {
	// The suite would blame a line of a file that the user has not seen yet.
	for _, path := range s.Instructions {
		if _, err := textfile.Read(path); err != nil {
			return err
		}
	}
	if s.suite, err = s.folder.planSuite(s.Options); err != nil {
		return err
	}
	s.suite.SkipBad = s.suite.SkipBad || s.SkipBad
	s.suite.Concurrency, s.suite.Timeout = cmp.Or(s.Concurrency, s.suite.Concurrency), cmp.Or(s.Timeout, s.suite.Timeout)
	// A judge that the suite has kept is asked only when a model is wanted at all.
	if s.Judge != nil || s.Probe {
		s.Judge = s.suite.Judge
	}
	for _, entry := range s.suite.Traces {
		if within, err := filepath.Rel(absolute(entry.Path), absolute(s.Out)); err == nil && filepath.IsLocal(within) {
			return mistake.At(s.Out, 0, "this folder is inside %s, where its own files would be read as logs; choose another --out", entry.Path)
		}
	}
	return nil
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

func (s *scanner) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(s.warnings, warning) {
			s.warnings = append(s.warnings, warning)
		}
	}
}
