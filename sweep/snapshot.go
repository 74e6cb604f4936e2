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
)

// snapshot tallies the replies that a folder holds so far into another folder, and returns the manifest of that.
func snapshot(ctx context.Context, folder, into string) (_ *manifest, err error) {
	taken := now()
	m, saved, err := peek(folder)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, saved.Close()) }()
	j, err := m.job(folder)
	if err != nil {
		return nil, mistake.At(folder, 0, "this run has no results yet, and showing it takes the suite's own files; try from the folder in which it was started: %w", err)
	}
	j.shard = m.Shard
	s, err := j.survey(ctx, saved, m, surveyOptions{})
	if err != nil {
		return nil, err
	}
	m.Warnings = append([]string{"this is a snapshot, taken at " + taken.Format(time.DateTime+" MST") + ", of a run that is in progress or was killed"}, m.Warnings...)
	_, err = s.tallyInto(ctx, into, m)
	return m, err
}

// job prepares the suite that a manifest records, and makes sure that it is still the same.
func (m *manifest) job(folder string) (*job, error) {
	suite := m.Suite
	suite.Traces, suite.Rules, suite.Labels = slices.Clone(suite.Traces), slices.Clone(suite.Rules), slices.Clone(suite.Labels)
	if home := m.startedIn(folder); home != "." {
		suite.moveTo(home)
	}
	j, err := prepare(&suite)
	if err != nil {
		return nil, err
	}
	same, err := j.hasContent(m.Inputs)
	if err != nil {
		return nil, err
	}
	if !same {
		return nil, errors.New("its traces, rules or labels have changed")
	}
	for i, e := range j.callers() {
		if i < len(m.Models) {
			copy(e.identity[:], m.Models[i].WholeIdentity)
		}
	}
	if !slices.EqualFunc(j.callers(), m.Models, func(e *entry, recorded modelRecord) bool { return e.identityText() == recorded.Identity }) {
		return nil, errors.New("its models cannot be told from the manifest")
	}
	return j, nil
}

// startedIn guesses the folder that the manifest's paths start from: this one, or one that holds the run.
func (m *manifest) startedIn(folder string) string {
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
	home, err := filepath.Abs(folder)
	for err == nil && !holdsInputs(".") && home != filepath.Dir(home) {
		if home = filepath.Dir(home); holdsInputs(home) {
			return home
		}
	}
	return "."
}

func isRelativeFile(path string) bool {
	return !filepath.IsAbs(path) && !strings.HasPrefix(path, builtinPrefix)
}

// moveTo reads the suite's paths as if its file lay in home.
func (s *Suite) moveTo(home string) { s.relativeTo(filepath.Join(home, manifestFile)) }
