package sweep

import (
	"context"
	"errors"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/merge"
)

// Merge makes one run folder of several runs of one suite, which are usually its shards. It needs no
// traces, calls no model, and counts a task that two runs have only once. Open batch jobs are carried over.
// If out holds an earlier merge, that is added to. Where shards are missing or unfinished, the Result comes with ErrIncomplete.
func Merge(ctx context.Context, runs []string, out string) (result *Result, err error) {
	if len(runs) == 0 || out == "" {
		return nil, mistake.New("a merge needs runs to join, and a folder to write to")
	}
	f, err := folder.Claim(out)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	m, shortfall := merge.Into(ctx, f, runs)
	if m == nil {
		return nil, shortfall
	}
	summary, err := f.Finish(m, nil)
	if err != nil {
		return nil, err
	}
	return resultOf(f, m, summary, f.Journal.Answered()), shortfall
}
