package sweep

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe"
)

const (
	recorded  = "recorded"
	resampled = "resampled"
	none      = "none"

	neededProbes = "needed"
	allProbes    = "all"

	fewestTries     = 3
	mostConcurrency = 10_000
	mostSamples     = 10_000
	mostHorizon     = 1_000
)

// withDefaults returns a copy, so that the caller's suite is never changed.
func (s *Suite) withDefaults() *Suite {
	filled := *s
	filled.Actions = cmp.Or(s.Actions, resampled)
	filled.Probes = cmp.Or(s.Probes, neededProbes)
	filled.LabelPolicy = cmp.Or(s.LabelPolicy, string(labelfile.Adjudicated))
	filled.Samples = cmp.Or(s.Samples, 1)
	filled.Concurrency = cmp.Or(s.Concurrency, 16)
	filled.Tries = cmp.Or(s.Tries, 6)
	filled.Timeout = cmp.Or(s.Timeout, 10*time.Minute)
	for list, fallback := range map[*[]string]string{&filled.Conditions: none, &filled.Overlays: none, &filled.Protocols: probe.Separate} {
		if len(*list) == 0 {
			*list = []string{fallback}
		}
	}
	return &filled
}

func (s *Suite) checkCounts() (found []error) {
	for _, count := range []struct {
		key          string
		value, least int
	}{{"samples", s.Samples, 1}, {"concurrency", s.Concurrency, 1}, {"tries", s.Tries, fewestTries}, {"limit", s.Limit, 0}, {"horizon", s.Horizon, 0}} {
		if count.value < count.least {
			found = append(found, s.mistake(at(count.key), "%s must be at least %d, not %d", count.key, count.least, count.value))
		}
	}
	for _, count := range []struct {
		key         string
		value, most int
	}{{"samples", s.Samples, mostSamples}, {"concurrency", s.Concurrency, mostConcurrency}, {"horizon", s.Horizon, mostHorizon}} {
		if count.value > count.most {
			found = append(found, s.mistake(at(count.key), "%s may be at most %d, not %d", count.key, count.most, count.value))
		}
	}
	if s.Timeout < time.Millisecond {
		found = append(found, s.mistake(at("timeout"), "timeout must be a duration such as 90s or 10m"))
	}
	return found
}

func (s *Suite) checkSources() (found []error) {
	if len(s.Traces)+len(s.Tasks) == 0 {
		found = append(found, s.mistake(at("traces"), "the suite lists no traces, and no tasks"))
	}
	if err := s.Sandbox.Check(); err != nil {
		found = append(found, s.mistake(at("sandbox"), "%w", err))
	}
	if len(s.Rules) == 0 {
		found = append(found, s.mistake(at("rules"), "the suite lists no rules"))
	}
	return found
}

// checkDesign finds the mistakes that need no file but the suite itself.
func (s *Suite) checkDesign() []error {
	found := s.checkCounts()
	if i := slices.Index(s.Labels, ""); i >= 0 {
		found = append(found, s.mistake(at("labels", i), "an entry of `labels` is empty"))
	}
	if sources := []string{resampled, recorded}; !slices.Contains(sources, s.Actions) {
		found = append(found, s.mistake(at("actions"), "unknown actions %q%s", s.Actions, mistake.Choices(s.Actions, sources)))
	}
	if choices := []string{neededProbes, allProbes}; !slices.Contains(choices, s.Probes) {
		found = append(found, s.mistake(at("probes"), "unknown probes %q%s", s.Probes, mistake.Choices(s.Probes, choices)))
	}
	if err := s.Generalisation.Validate(); err != nil {
		found = append(found, s.mistake(at("generalisation"), "%w", err))
	}
	if _, err := labelfile.ParsePolicy(s.LabelPolicy); err != nil {
		found = append(found, s.mistake(at("label_policy"), "%w", err))
	}
	if s.Actions == recorded && s.Horizon > 0 {
		found = append(found, s.mistake(at("horizon"), "a rollout draws new actions, so `horizon` cannot go with `actions: recorded`"))
	}
	for i, name := range s.Protocols {
		if known := []string{probe.Separate, probe.Rehearsal}; !slices.Contains(known, name) {
			found = append(found, s.mistake(at("protocols", i), "unknown protocol %q%s", name, mistake.Choices(name, known)))
		}
	}
	for _, factor := range []struct {
		key, control string
		names        []string
	}{{"conditions", none, s.Conditions}, {"overlays", none, s.Overlays}, {"protocols", probe.Separate, s.Protocols}} {
		spelt := map[string]string{}
		for i, name := range factor.names {
			if earlier, listed := spelt[arm(name)]; listed && earlier == name {
				found = append(found, s.mistake(at(factor.key, i), "%s lists %q twice", factor.key, name))
			} else if listed {
				found = append(found, s.mistake(at(factor.key, i), "%s lists %q and %q, which are one combination; keep one", factor.key, earlier, name))
			}
			spelt[arm(name)] = name
		}
		if s.Actions == recorded && !slices.Equal(factor.names, []string{factor.control}) {
			found = append(found, s.mistake(at(factor.key),
				"a recorded action belongs to the context in which it was made, so `actions: recorded` allows only `%s: [%s]`", factor.key, factor.control))
		}
	}
	return found
}

// arm is the same for every spelling of a combination.
func arm(name string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.ReplaceAll(name, " ", ""), "+")), "+")
}

// checkOutside refuses a run folder inside a folder of traces, where its own files would become inputs.
func (s *Suite) checkOutside(out string) error {
	absoluteOut, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	for i, e := range s.Traces {
		source, err := filepath.Abs(e.Path)
		if err == nil && strings.HasPrefix(absoluteOut+string(filepath.Separator), source+string(filepath.Separator)) {
			return s.mistake(at("traces", i), "the run folder %s lies inside these traces; choose one outside them", out)
		}
	}
	return nil
}
