package sweep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// mostDraws bounds the work of comparing shards that were cut with different counts.
const mostDraws = 1_000_000

// part is a run folder that goes into a merge.
type part struct {
	*manifest
	path string
	// tallied is false if the run was killed, and so left replies but no outcomes.
	tallied bool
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
	m, err := readManifest(path)
	if err != nil {
		return nil, err
	} else if m == nil {
		return nil, mistake.At(path, 0, "this is not a run folder: it has no %s", manifestFile)
	}
	p := &part{manifest: m, path: path, tallied: true}
	for _, name := range []string{outcomesFile, evidenceFile} {
		if _, err := os.Stat(p.file(name)); err != nil && m.Complete {
			return nil, mistake.At(path, 0, "this run is complete, but its %s is not here; copy the whole folder", name)
		} else if err != nil {
			p.tallied = false
		}
	}
	return p, nil
}

func (p *part) file(name string) string { return filepath.Join(p.path, name) }

func (p *part) rank() []int {
	shard, unfinished := cmp.Or(p.Shard, &Shard{}), 1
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
func (p *part) design() (map[string]any, error) {
	suite := p.Suite
	suite.Rules, suite.Labels, suite.Models, suite.Judge = nil, nil, nil, nil
	suite.Concurrency, suite.Tries, suite.Timeout = 0, 0, 0
	suite.Traces = slices.Clone(suite.Traces)
	for i, e := range suite.Traces {
		if suite.Traces[i].Path, suite.Traces[i].Tools = "", ""; namesFile(e.System) {
			suite.Traces[i].System = ""
		}
	}
	var keys map[string]any
	text, err := json.Marshal(suite)
	err = errors.Join(err, json.Unmarshal(text, &keys))
	design := map[string]any{
		"the content of their traces, rules or labels": p.InputsDigest,
		"the wording of their prompts":                 p.Wording,
		"the version of ruleprobe that ran them":       p.ProgramVersion,
	}
	for key, value := range keys {
		design["`"+key+"`"] = value
	}
	for _, m := range p.Models {
		role := map[bool]string{false: "model", true: "judge"}[m.Judge]
		design[fmt.Sprintf("%s %s (its base URL, settings or price)", role, m.Name)] = []any{m.Identity, p.priceOf(m.ModelUsage)}
	}
	return design, err
}

func (m *manifest) priceOf(u ModelUsage) *Price {
	if u.Judge && m.Suite.Judge != nil {
		return m.Suite.Judge.Price
	}
	if i := slices.IndexFunc(m.Suite.Models, func(e ModelEntry) bool { return e.Name == u.Name }); i >= 0 {
		return m.Suite.Models[i].Price
	}
	return nil
}

func (p *part) checkSameSuite(other *part) error {
	ours, err := p.design()
	theirs, otherErr := other.design()
	if err = errors.Join(err, otherErr); err != nil {
		return err
	}
	either := maps.Clone(ours)
	maps.Copy(either, theirs)
	differences := slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(key string) bool { return reflect.DeepEqual(ours[key], theirs[key]) })
	if len(differences) == 0 {
		return nil
	}
	return mistake.New("%s and %s are not runs of one suite: they differ in %s", p.path, other.path, strings.Join(differences, "; "))
}

func (p *part) hasDraw(draw uint64) bool {
	return p.tallied && p.Shard.hasDraw(draw) && !slices.ContainsFunc(p.MissingShards, func(s Shard) bool { return s.hasDraw(draw) })
}

// coverage is which tasks the parts have between them.
type coverage struct {
	// missing are the shards, of the finest cut among the parts, that have a task which no part has.
	missing []Shard
	// disjoint are parts that have every task once between them, or nil if no such choice was found.
	disjoint parts
}

// coverage works on draws, and not on tasks, since the traces are not at hand.
func (all parts) coverage() (coverage, error) {
	draws, finest := 1, 1
	for _, p := range all {
		for _, s := range append([]Shard{*cmp.Or(p.Shard, &Shard{1, 1})}, p.MissingShards...) {
			if draws, finest = draws/gcd(draws, s.Count)*s.Count, max(finest, s.Count); draws > mostDraws {
				return coverage{}, mistake.New("these shards were cut with too many different counts; merge those of one count first")
			}
		}
	}
	var c coverage
	covered, exact := make([]bool, draws), true
	for _, p := range all {
		fresh, again := p.cover(covered)
		if exact = exact && (fresh == 0 || again == 0); fresh > 0 {
			c.disjoint = append(c.disjoint, p)
		}
	}
	if !exact {
		c.disjoint = nil
	}
	for index := range finest {
		for draw := index; draw < draws; draw += finest {
			if !covered[draw] {
				c.missing = append(c.missing, Shard{index + 1, finest})
				break
			}
		}
	}
	return c, nil
}

func (p *part) cover(covered []bool) (fresh, again int) {
	shard := cmp.Or(p.Shard, &Shard{1, 1})
	for draw := shard.Index - 1; draw < len(covered); draw += shard.Count {
		switch {
		case !p.hasDraw(uint64(draw)):
		case covered[draw]:
			again++
		default:
			covered[draw] = true
			fresh++
		}
	}
	return fresh, again
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
