// Package merge makes one run folder of several runs of one suite.
package merge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// mostShardsNamed keeps a message readable. The manifest names every missing shard.
const mostShardsNamed = 50

// Into joins the runs' journals, outcomes and evidence in a folder, and returns the manifest to finish it with.
// Where shards are missing or unfinished, that comes with folder.ErrIncomplete.
func Into(ctx context.Context, f *folder.Folder, runs []string) (*folder.Manifest, error) {
	if f.Earlier != nil && f.Earlier.Lost != "" {
		return nil, mistake.At(f.File(folder.ManifestFile), 0, "this manifest is %s; merge into a new folder, or %s", f.Earlier.Lost, folder.RemakeManifest)
	} else if f.Earlier != nil && f.Earlier.Shard != nil {
		return nil, mistake.At(f.Path, 0, "this folder holds shard %s; merge into a new one", f.Earlier.Shard)
	} else if f.Earlier != nil {
		runs = append([]string{f.Path}, runs...)
	}
	all, err := readParts(runs)
	if err != nil {
		return nil, err
	}
	covered, err := all.coverage()
	if err != nil {
		return nil, err
	}
	g, err := chooseRows(ctx, all)
	if err != nil {
		return nil, err
	}
	if len(g.owner) == 0 && len(covered.missing) == 0 && !slices.ContainsFunc(all, func(p *part) bool { return !p.Complete }) {
		return nil, mistake.New("none of these runs has a trial, so there is nothing to measure")
	}
	m := g.describe(covered)
	if f.Earlier == nil {
		err = f.Create(m)
	}
	if err == nil {
		err = g.write(ctx, f, m)
	}
	if err == nil {
		// The reports read the missing shards from the folder, so those of an earlier merge must go first.
		err = f.Save(m)
	}
	if err != nil {
		return nil, err
	}
	return m, g.finish(f, m)
}

func (g *merger) describe(covered coverage) *folder.Manifest {
	m := *g.parts[0].Manifest
	m.Complete, m.Shard, m.MissingShards, m.HasVariants = false, nil, covered.missing, false
	m.Models, m.NotApplicable, m.Fingerprint, m.Submitted = slices.Clone(m.Models), nil, "", 0
	m.Search = nil
	if len(g.used) > 0 {
		// The same shards must give the same id, or a gate would take their replies for fresh ones.
		m.ID = slices.MinFunc(g.used, func(a, b *part) int { return strings.Compare(a.ID, b.ID) }).ID
	}
	for i, earlier := range m.Models {
		m.Models[i].Usage = store.Usage{
			Name: earlier.Name, Judge: earlier.Judge, Simulated: earlier.Simulated,
			Served: map[string]int{}, Cost: m.Suite.EntryOf(earlier.Usage).Price.Of(model.Usage{}),
		}
	}
	for _, p := range g.parts {
		m.Tags, m.Measures = union(m.Tags, p.Tags), union(m.Measures, p.Measures)
		if p.Created.Before(m.Created) {
			m.Created = p.Created
		}
	}
	// Where parts overlap only in some tasks, their counts cannot be added, and the total is not known.
	if covered.disjoint != nil {
		m.NotApplicable = map[string]int{}
	}
	for _, p := range covered.disjoint {
		for what, n := range p.NotApplicable {
			m.NotApplicable[what] += n
		}
	}
	m.Warnings = g.warnings()
	// A file that a hook writes may differ too, so this is no reason to refuse.
	if slices.ContainsFunc(g.used, func(p *part) bool { return !reflect.DeepEqual(p.Programs, g.used[0].Programs) }) {
		m.Warnings = append(m.Warnings, "the files behind the hooks or read_only paths differ between the shards; run the suite on this folder to hold all to one version")
	}
	return &m
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// warnings says which shard a warning is about, unless all have it.
func (g *merger) warnings() []string {
	var order []string
	from := map[string][]string{}
	for _, p := range g.used {
		for _, warning := range p.Warnings {
			if strings.HasPrefix(warning, folder.ErrIncomplete.Error()) {
				continue
			}
			if from[warning] == nil {
				order = append(order, warning)
			}
			if from[warning] = append(from[warning], p.name()); p.Shard == nil {
				from[warning] = []string{}
			}
		}
	}
	warnings := []string{}
	for _, warning := range order {
		switch names := from[warning]; {
		case len(names) == 0:
			warnings = append(warnings, warning)
		case len(names) == len(g.used):
			warnings = append(warnings, "in each shard: "+warning)
		default:
			warnings = append(warnings, fmt.Sprintf("in %s: %s", strings.Join(names, ", "), warning))
		}
	}
	return warnings
}

func (g *merger) write(ctx context.Context, f *folder.Folder, m *folder.Manifest) error {
	if err := cmp.Or(g.joinJournals(ctx, f.Journal), g.joinEpisodes(f)); err != nil {
		return err
	}
	if err := g.joinBatches(f); err != nil {
		return err
	}
	return atomicfile.Write(f.File(folder.OutcomesFile), func(w io.Writer) error {
		if err := g.joinRows(ctx, w, f.Journal, m); err != nil {
			return err
		}
		var transcripts []string
		for _, p := range g.used {
			transcripts = append(transcripts, p.file(folder.EvidenceFile))
		}
		err := atomicfile.Write(f.File(folder.EvidenceFile), func(w io.Writer) error { return evidence.Join(w, transcripts...) })
		if m.HasVariants = len(g.variants) > 0; err == nil && m.HasVariants {
			err = folder.WriteVariants(f.Path, g.variants)
		}
		return err
	})
}

func (g *merger) finish(f *folder.Folder, m *folder.Manifest) error {
	for _, record := range m.Models {
		m.Warnings = append(m.Warnings, record.Warnings()...)
	}
	shortfall := g.shortfall(m.MissingShards)
	m.Submitted = g.submitted
	if m.Complete = shortfall == nil; !m.Complete {
		m.Warnings = append(m.Warnings, shortfall.Error())
		shortfall = fmt.Errorf("%w\nmerge again once those are finished, or run the suite on %s, which makes only the missing calls", shortfall, f.Path)
	}
	return shortfall
}

func (g *merger) shortfall(missing []folder.Shard) error {
	var lacks, names []string
	for _, shard := range missing[:min(len(missing), mostShardsNamed)] {
		names = append(names, shard.String())
	}
	if more := len(missing) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	if len(missing) > 0 {
		lacks = append(lacks, fmt.Sprintf("it lacks %s: %s", plural.Count(len(missing), "shard"), strings.Join(names, ", ")))
	}
	for _, p := range g.parts {
		if !p.tallied && len(missing) > 0 {
			lacks = append(lacks, fmt.Sprintf("%s was stopped or is still running, and has no outcomes", p.path))
		} else if n := g.unfinished[p]; n > 0 {
			lacks = append(lacks, fmt.Sprintf("%s has %s without a reply", p.name(), plural.Count(n, "trial")))
		}
	}
	if len(lacks) == 0 {
		return nil
	}
	if g.submitted > 0 {
		lacks = append(lacks, fmt.Sprintf("open batch jobs hold %s, which a run on a shard or on this folder collects", plural.Count(g.submitted, "call")))
	}
	for _, p := range g.parts {
		if p.onFleet {
			lacks = append(lacks, fmt.Sprintf("a fleet may hold replies of %s, which only a run on that folder collects: finish it first, or they are bought again", p.path))
		}
	}
	return fmt.Errorf("%w: %s", folder.ErrIncomplete, strings.Join(lacks, "; "))
}
