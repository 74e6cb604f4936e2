package sweep

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/hook"
	"github.com/ruleprobe/ruleprobe/probe/env/live"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/plan"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// Sandbox holds the limits on an episode's commands, and the further paths that they may read. docs/tasks.md has its keys.
type Sandbox = live.Sandbox

// hooks readies the programs of the custom overlays that are in use.
func (s *Suite) hooks(overlays []trials.Arm[interference.Overlay]) (all trials.Hooks, err error) {
	all, beside := trials.Hooks{}, "."
	if s.origin != nil {
		beside = filepath.Dir(s.origin.path)
	}
	for i, custom := range s.CustomOverlays {
		inUse := slices.ContainsFunc(overlays, func(o trials.Arm[interference.Overlay]) bool {
			return slices.ContainsFunc(o.Does.Custom(), func(part interference.CustomOverlay) bool { return part.Name == custom.Name })
		})
		for kind, command := range map[env.Kind]string{env.BeforeCall: custom.BeforeCall, env.BeforeStep: custom.BeforeStep} {
			if command == "" || !inUse {
				continue
			}
			program, failure := hook.New(strings.TrimSpace(command), beside, custom.Timeout)
			if all[trials.Hook{Overlay: custom.Name, Kind: kind}] = program; failure != nil {
				err = errors.Join(err, s.mistake(at("custom_overlays", i, string(kind)), "%s of %q: %w", kind, custom.Name, failure))
			}
		}
	}
	return all, err
}

// digestPrograms gives an overlay's two hooks one digest, since they may share a session's state.
func (s *Suite) digestPrograms(hooks trials.Hooks) (digests folder.Programs) {
	if len(s.Tasks) > 0 {
		digests.ReadOnly = s.Sandbox.ReadOnlyDigest()
	}
	if len(hooks) > 0 {
		digests.Hooks = map[string]string{}
	}
	for key := range hooks {
		if digests.Hooks[key.Overlay] == "" {
			of := func(kind env.Kind) *hook.Program { return hooks[trials.Hook{Overlay: key.Overlay, Kind: kind}] }
			digests.Hooks[key.Overlay] = hook.Digest(of(env.BeforeCall), of(env.BeforeStep))
		}
	}
	return digests
}

// startsPrograms reports whether the suite's trials depend on more than the models' replies.
func (p *prepared) startsPrograms() bool { return len(p.suite.Tasks)+len(p.design.Hooks) > 0 }

func (p *prepared) checkRunsHere(o Options) error {
	if !p.startsPrograms() || !o.Batch && o.Fleet == "" {
		return nil
	}
	return mistake.New("tasks and custom overlays start programs on this machine between one call and the next, " +
		"so neither batch jobs nor a fleet can serve them; run without, and use --shard to spread the work")
}

// checkOutsideTasks refuses a run folder whose files would become a task's.
func (p *prepared) checkOutsideTasks(out string) error {
	absoluteOut, err := filepath.Abs(out)
	for _, t := range p.inputs.Tasks() {
		for _, folder := range []string{filepath.Dir(t.File), filepath.Join(filepath.Dir(t.File), t.Workspace)} {
			if folder, err := filepath.Abs(folder); err == nil && strings.HasPrefix(absoluteOut+string(filepath.Separator), folder+string(filepath.Separator)) {
				return mistake.At(t.File, 0, "the run folder %s lies inside this task; choose one outside it", out)
			}
		}
	}
	return err
}

// episodeTrial finds the first trial of an opportunity among the episodes that have been played.
func (p *prepared) episodeTrial(ctx context.Context, saved *journal.Journal, opportunityID string, sample int) (chosen *trials.Trial, err error) {
	err = p.design.EachEpisode(ctx, p.inputs, saved, func(e *trials.Episode, played *probe.Played) error {
		for t, err := range e.Trials(played, nil) {
			if err != nil {
				return err
			}
			wanted := t.ID.Opportunity == opportunityID || opportunityID == "" && t.ID.Sample == sample
			if wanted && slices.Contains(p.suite.Conditions, t.ID.Condition) && (t.Own == nil || t.Own.Settled == nil) {
				chosen = t
				return inputs.ErrEnough
			}
		}
		return nil
	})
	if chosen != nil {
		return chosen, nil
	}
	return nil, cmp.Or(err, mistake.New("no episode has such a trial; an episode has none until it is played, so give its run folder as --run"))
}

// checkSandbox lets a finished folder be graded again where there is no sandbox.
func (r *running) checkSandbox(ctx context.Context, calls int) error {
	if calls == 0 || !slices.ContainsFunc(r.inputs.Tasks(), (*task.Task).NeedsSandbox) {
		return nil
	}
	return live.Ready(ctx, r.design.Sandbox)
}

// recount surveys again after the fill, since only an episode that has been played shows its trials. An interrupted run needs that too.
func (r *running) recount(m *folder.Manifest) error {
	if len(r.inputs.Tasks()) == 0 {
		return nil
	}
	found, err := r.survey(context.Background(), plan.Options{Saved: r.folder.Journal, IsShard: r.Shard != nil})
	if err == nil {
		found.Describe(m)
	}
	return err
}
