package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
)

// mostShardsNamed keeps a message readable. The manifest names every missing shard.
const mostShardsNamed = 50

// Merge makes one run folder of several runs of one suite, which are usually its shards. It needs no
// traces, calls no model, and counts a task that two runs have only once. Open batch jobs are carried over.
// If out holds an earlier merge, that is added to. Where shards are missing or unfinished, the Result comes with ErrIncomplete.
func Merge(ctx context.Context, runs []string, out string) (result *Result, err error) {
	if len(runs) == 0 || out == "" {
		return nil, mistake.New("a merge needs runs to join, and a folder to write to")
	}
	f, err := claimFolder(out)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	if f.earlier != nil && f.earlier.lost != "" {
		return nil, mistake.At(f.file(manifestFile), 0, "this manifest is %s; merge into a new folder, or %s", f.earlier.lost, remakeManifest)
	} else if f.earlier != nil && f.earlier.Shard != nil {
		return nil, mistake.At(out, 0, "this folder holds shard %s; merge into a new one", f.earlier.Shard)
	} else if f.earlier != nil {
		runs = append([]string{out}, runs...)
	}
	all, err := readParts(runs)
	if err != nil {
		return nil, err
	}
	covered, err := all.coverage()
	if err != nil {
		return nil, err
	}
	j, err := chooseRows(ctx, all)
	if err != nil {
		return nil, err
	}
	if len(j.owner) == 0 && len(covered.missing) == 0 && !slices.ContainsFunc(all, func(p *part) bool { return !p.Complete }) {
		return nil, mistake.New("%w", errNothingToMeasure)
	}
	m := j.manifest(covered)
	if f.earlier == nil {
		err = f.create(m)
	}
	if err == nil {
		err = j.write(ctx, f, m)
	}
	if err == nil {
		// The reports read the missing shards from the folder, so those of an earlier merge must go first.
		err = f.save(m)
	}
	if err != nil {
		return nil, err
	}
	return j.finish(f, m)
}

func (j *merger) manifest(covered coverage) *manifest {
	m := *j.parts[0].manifest
	m.Complete, m.Shard, m.MissingShards, m.HasVariants = false, nil, covered.missing, false
	m.Models, m.NotApplicable, m.Fingerprint, m.Submitted = slices.Clone(m.Models), nil, "", 0
	if len(j.used) > 0 {
		// The same shards must give the same id, or a gate would take their replies for fresh ones.
		m.ID = slices.MinFunc(j.used, func(a, b *part) int { return strings.Compare(a.ID, b.ID) }).ID
	}
	for i, earlier := range m.Models {
		m.Models[i].ModelUsage = ModelUsage{
			Name: earlier.Name, Judge: earlier.Judge, Simulated: earlier.Simulated,
			Served: map[string]int{}, Cost: m.entryOf(earlier.ModelUsage).Price.of(model.Usage{}),
		}
	}
	for _, p := range j.parts {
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
	m.Warnings = j.warnings()
	return &m
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// warnings says which shard a warning is about, unless all have it.
func (j *merger) warnings() []string {
	var order []string
	from := map[string][]string{}
	for _, p := range j.used {
		for _, warning := range p.Warnings {
			if strings.HasPrefix(warning, ErrIncomplete.Error()) {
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
		case len(names) == len(j.used):
			warnings = append(warnings, "in each shard: "+warning)
		default:
			warnings = append(warnings, fmt.Sprintf("in %s: %s", strings.Join(names, ", "), warning))
		}
	}
	return warnings
}

func (j *merger) write(ctx context.Context, f *folder, m *manifest) error {
	if err := j.joinJournals(ctx, f.journal); err != nil {
		return err
	}
	if err := j.joinBatches(f); err != nil {
		return err
	}
	return atomicfile.Write(f.file(outcomesFile), func(w io.Writer) error {
		if err := j.joinRows(ctx, w, f.journal, m); err != nil {
			return err
		}
		var transcripts []string
		for _, p := range j.used {
			transcripts = append(transcripts, p.file(evidenceFile))
		}
		err := atomicfile.Write(f.file(evidenceFile), func(w io.Writer) error { return evidence.Join(w, transcripts...) })
		if m.HasVariants = len(j.variants) > 0; err == nil && m.HasVariants {
			err = j.variants.write(f.path)
		}
		return err
	})
}

func (j *merger) finish(f *folder, m *manifest) (result *Result, err error) {
	for _, record := range m.Models {
		m.Warnings = append(m.Warnings, record.warnings()...)
	}
	shortfall := j.shortfall(m.MissingShards)
	m.Submitted = j.submitted
	if m.Complete = shortfall == nil; !m.Complete {
		m.Warnings = append(m.Warnings, shortfall.Error())
		shortfall = fmt.Errorf("%w\nmerge again once those are finished, or run the suite on %s, which makes only the missing calls", shortfall, f.path)
	}
	if result, err = f.result(m, f.journal.Answered(), true); err == nil {
		err = f.save(m)
	}
	if err != nil {
		return nil, err
	}
	return result, shortfall
}

func (j *merger) shortfall(missing []Shard) error {
	var lacks, names []string
	for _, shard := range missing[:min(len(missing), mostShardsNamed)] {
		names = append(names, shard.String())
	}
	if more := len(missing) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	if len(missing) > 0 {
		lacks = append(lacks, fmt.Sprintf("it lacks %s: %s", count(len(missing), "shard"), strings.Join(names, ", ")))
	}
	for _, p := range j.parts {
		if !p.tallied && len(missing) > 0 {
			lacks = append(lacks, fmt.Sprintf("%s was stopped or is still running, and has no outcomes", p.path))
		} else if n := j.unfinished[p]; n > 0 {
			lacks = append(lacks, fmt.Sprintf("%s has %s without a reply", p.name(), count(n, "trial")))
		}
	}
	if len(lacks) == 0 {
		return nil
	}
	if j.submitted > 0 {
		lacks = append(lacks, fmt.Sprintf("open batch jobs hold %s, which a run on a shard or on this folder collects", count(j.submitted, "call")))
	}
	for _, p := range j.parts {
		if p.onFleet {
			lacks = append(lacks, fmt.Sprintf("a fleet may hold replies of %s, which only a run on that folder collects: finish it first, or they are bought again", p.path))
		}
	}
	return fmt.Errorf("%w: %s", ErrIncomplete, strings.Join(lacks, "; "))
}
