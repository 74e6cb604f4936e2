package merge

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/batch"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
)

// part is a run folder that goes into a merge.
type part struct {
	*folder.Manifest
	path string
	// tallied is false if the run was killed, and so left replies but no outcomes.
	tallied bool
	// jobs are its open batch jobs, and onFleet means that a fleet may hold replies that its journal lacks.
	jobs    *batch.Ledger
	onFleet bool
}

// parts are in order of preference: where two have a task alike, the first one's rows stand.
type parts []*part

func readParts(paths []string) (parts, error) {
	var all parts
	var folders []os.FileInfo
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() {
			return nil, mistake.At(path, 0, "there is no such folder")
		}
		if slices.ContainsFunc(folders, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		p, err := readPart(path)
		if err != nil {
			return nil, err
		}
		all, folders = append(all, p), append(folders, info)
		if err := all[0].checkSameSuite(p); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b *part) int { return slices.Compare(a.rank(), b.rank()) })
	return all, nil
}

func readPart(path string) (*part, error) {
	m, err := folder.ReadManifest(path)
	if err != nil {
		return nil, err
	} else if m == nil {
		return nil, mistake.At(path, 0, "this is not a run folder: it has no %s", folder.ManifestFile)
	}
	p := &part{Manifest: m, path: path, tallied: true}
	for _, name := range []string{folder.OutcomesFile, folder.EvidenceFile} {
		if _, err := os.Stat(p.file(name)); err != nil && m.Complete {
			return nil, mistake.At(path, 0, "this run is complete, but its %s is not here; copy the whole folder", name)
		} else if err != nil {
			p.tallied = false
		}
	}
	_, err = os.Stat(p.file(folder.FleetFile))
	if p.onFleet = err == nil; !p.tallied {
		return p, nil
	}
	// Evidence that cannot be read must show before the merge has written anything.
	kept, err := evidence.Open(p.file(folder.EvidenceFile))
	if err != nil {
		return nil, err
	}
	return p, kept.Close()
}

func (p *part) file(name string) string { return filepath.Join(p.path, name) }

func (p *part) rank() []int {
	shard, unfinished := cmp.Or(p.Shard, &folder.Shard{}), 1
	if p.Complete {
		unfinished = 0
	}
	return []int{unfinished, shard.Count, shard.Index}
}

func (p *part) name() string {
	if p.Shard != nil {
		return "shard " + p.Shard.String()
	}
	return p.path
}

// design is all that can change an outcome row, by the name under which a user knows it. It holds no path.
func (p *part) design() map[string]any {
	keys := p.Suite.Keys()
	for _, key := range []string{"tasks", "rules", "labels", "models", "judge", "concurrency", "tries", "timeout_ns"} {
		delete(keys, key)
	}
	if sandbox, isSet := keys["sandbox"].(map[string]any); isSet {
		delete(sandbox, "read_only")
	}
	sources, _ := keys["traces"].([]any)
	for _, source := range sources {
		given, _ := source.(map[string]any)
		maps.DeleteFunc(given, func(key string, value any) bool {
			return key == "path" || key == "tools" || key == "system" && inputs.NamesFile(fmt.Sprint(value))
		})
	}
	design := map[string]any{
		"the content of their traces, rules or labels": p.InputsDigest,
		"the wording of their prompts":                 p.Wording,
	}
	for key, value := range keys {
		design["`"+key+"`"] = value
	}
	for _, m := range p.Models {
		given := p.Suite.EntryOf(m.Usage)
		role := map[bool]string{false: "model", true: "judge"}[m.Judge]
		if given.Price != nil && given.Price.Listed != "" {
			given.Price = nil // The table is the release's, and not the suite's.
		}
		design[fmt.Sprintf("%s %s (its base URL, settings or price)", role, m.Name)] = []any{m.Identity, given.Price, given.ContextWindow}
	}
	return design
}

func (p *part) checkSameSuite(other *part) error {
	// Built-in traces and simulators are drawn from the seed, and wording goes with the version, so these explain other differences.
	switch {
	case p.Suite.Seed != other.Suite.Seed:
		return mistake.New("%s was run with `seed` %d and %s with %d, so their trials differ; give every shard the same seed, or set whole runs side by side with `compare`",
			p.path, p.Suite.Seed, other.path, other.Suite.Seed)
	case p.ProgramVersion != other.ProgramVersion:
		return mistake.New("%s was run by ruleprobe %s and %s by %s; run each again with one version, which reuses its replies, and then merge",
			p.path, p.ProgramVersion, other.path, other.ProgramVersion)
	}
	ours, theirs := p.design(), other.design()
	either := maps.Clone(ours)
	maps.Copy(either, theirs)
	differences := slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(key string) bool { return reflect.DeepEqual(ours[key], theirs[key]) })
	if len(differences) == 0 {
		return nil
	}
	for i, key := range differences {
		if strings.HasPrefix(key, "`") && key != "`traces`" {
			differences[i] += fmt.Sprintf(" (%s and %s)", spelt(ours[key]), spelt(theirs[key]))
		}
	}
	return mistake.New("%s and %s are not runs of one suite: they differ in %s", p.path, other.path, strings.Join(differences, "; "))
}

func spelt(value any) string {
	if value == nil {
		return "not set"
	}
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return string(text)
}
