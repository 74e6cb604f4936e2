package sweep

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/plan"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/tally"
)

// snapshot tallies the replies that a folder holds so far into another folder, and returns the manifest of that.
func snapshot(ctx context.Context, path, into string) (_ *folder.Manifest, err error) {
	taken := time.Now().UTC()
	m, saved, err := folder.Peek(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, saved.Close()) }()
	p, err := prepareAgain(m, path)
	if err != nil {
		return nil, mistake.At(path, 0, "this run has no results yet, and showing it takes the suite's own files; try from the folder in which it was started: %w", err)
	}
	p.inputs.Narrow(m.Shard.Has)
	found, err := p.survey(ctx, plan.Options{Saved: saved, Earlier: m})
	if err != nil {
		return nil, err
	}
	m.Warnings = append([]string{"this is a snapshot, taken at " + taken.Format(time.DateTime+" MST") + ", of a run that is in progress or was killed"}, m.Warnings...)
	m.Tags, m.Measures = found.Tags, found.Measures
	_, err = tally.Write(ctx, p.inputs, p.design, saved, into, m)
	return m, err
}

// prepareAgain prepares the suite that a manifest records, and makes sure that it is still the same.
func prepareAgain(m *folder.Manifest, path string) (*prepared, error) {
	suite, err := recordedSuite(m, path)
	if err != nil {
		return nil, err
	}
	p, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	same, err := p.inputs.HasContent(m.Inputs)
	if err != nil {
		return nil, err
	}
	if !same {
		return nil, errors.New("its traces, rules or labels have changed")
	}
	p.design.Programs = m.Programs
	for i, e := range p.design.Callers() {
		if i < len(m.Models) {
			copy(e.Identity[:], m.Models[i].WholeIdentity)
		}
	}
	if !slices.EqualFunc(p.design.Callers(), m.Models, func(e *store.Model, recorded folder.ModelRecord) bool { return e.IdentityText() == recorded.Identity }) {
		return nil, errors.New("its models cannot be told from the manifest")
	}
	return p, nil
}

// startedIn guesses the folder that the manifest's paths start from: this one, or one that holds the run.
func startedIn(m *folder.Manifest, run string) string {
	holdsInputs := func(home string) bool {
		for path := range m.Inputs {
			if isRelativeFile(path) {
				if _, err := os.Stat(filepath.Join(home, path)); err != nil {
					return false
				}
			}
		}
		return true
	}
	home, err := filepath.Abs(run)
	for err == nil && !holdsInputs(".") && home != filepath.Dir(home) {
		if home = filepath.Dir(home); holdsInputs(home) {
			return home
		}
	}
	return "."
}

func isRelativeFile(path string) bool {
	return !filepath.IsAbs(path) && !strings.HasPrefix(path, inputs.BuiltinPrefix)
}

// moveTo reads the suite's paths as if its file lay in home.
func (s *Suite) moveTo(home string) { s.relativeTo(filepath.Join(home, folder.ManifestFile)) }
