package main

import (
	"context"
	"slices"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// explain opens the runs' transcripts only if something moved.
func explain(ctx context.Context, decision *scoring.Decision, paths []string, withQuotes bool) error {
	if !slices.ContainsFunc(decision.Strata, func(r scoring.Ruling) bool { return len(r.Movements) > 0 }) {
		return nil
	}
	var runs []reports.Run
	for _, path := range paths {
		opened, err := sweep.Open(ctx, path)
		if err != nil {
			return err
		}
		defer func() { _ = opened.Close() }()
		opened.Name = path
		runs = append(runs, opened.Run)
	}
	return reports.Explain(decision, runs[0], runs[len(runs)-1], withQuotes)
}
