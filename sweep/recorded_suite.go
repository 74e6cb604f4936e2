package sweep

import (
	"cmp"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

// recordedSuite is the suite that made a run folder, with the flags that it was given.
func recordedSuite(m *folder.Manifest, run string) (*Suite, error) {
	var suite Suite
	if err := m.Suite.Decode(&suite); err != nil {
		return nil, err
	}
	if home := startedIn(m, run); home != "." {
		suite.moveTo(home)
	}
	return &suite, nil
}

// suiteToRunAgain refuses one that the manifest could not keep whole.
func suiteToRunAgain(run string) (*Suite, error) {
	m, err := folder.ReadManifest(run)
	if err != nil {
		return nil, err
	}
	if m == nil {
		return nil, mistake.At(run, 0, "this is a folder, but not a run's; name a suite file")
	}
	for _, e := range append(m.Suite.Models, *cmp.Or(m.Suite.Judge, &folder.ModelEntry{})) {
		if strings.Contains(e.BaseURL, strings.Trim(secret.Mark, "[]")) {
			return nil, mistake.At(run, 0, "the run does not keep the secret in the base URL of %s; name the suite file in its place", e.Name)
		}
	}
	return recordedSuite(m, run)
}
