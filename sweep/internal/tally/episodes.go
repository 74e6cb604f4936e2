package tally

import (
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"path/filepath"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
)

// writeEpisodes writes their rows, and saves as traces those that need no further reply.
func (t *tally) writeEpisodes(ctx context.Context, in *inputs.Inputs, design *trials.Design, into string) error {
	if len(in.Tasks()) == 0 {
		return nil
	}
	return atomicfile.Write(filepath.Join(into, folder.EpisodesFile), func(w io.Writer) error {
		return design.EachEpisode(ctx, in, t.saved, func(e *trials.Episode, played *probe.Played) error {
			for _, r := range e.Requests {
				if r.Record.Fault != "" {
					t.unfinished.FirstFault = cmp.Or(t.unfinished.FirstFault, e.Model.Name+": "+r.Record.Fault)
				} else if t.counted.Add(r.ID) {
					t.usage[e.Model].Add(&r.Record.Reply, e.Model.Price)
				}
			}
			for trial, err := range e.Trials(played, nil) {
				if err == nil {
					err = t.writeRow(trial)
				}
				if err != nil {
					return err
				}
			}
			if e.Unfinished() {
				return nil
			}
			return traces.Write(w, played.Trace)
		})
	})
}

// noteEpisode digests the task in place of the context. That differs from run to run, while the input that two runs must share is the task.
func noteEpisode(row *scoring.Outcome, t *trials.Trial) {
	e := t.Episode()
	if e == nil {
		return
	}
	row.TraceDigest, row.WordingDigest = hex.EncodeToString(e.Task.Digests.Whole[:6]), shortDigest(nil, []*traces.Message{t.Question()})
	if t.Own != nil {
		row.ActionSource = "live"
	}
}
