package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
)

// ErrIncomplete marks results in which some trials lack a reply.
var ErrIncomplete = errors.New("the run is incomplete")

// RuleResembled is a measure that every table has.
const RuleResembled = "rp_rule_resembled"

// resultFiles are made from the journal, and made anew by every run.
var resultFiles = []string{OutcomesFile, EvidenceFile, SummaryFile, ReportFile}

// TableOptions gives a table all that a gate must know of its run, since it may be copied away from the manifest.
func (m *Manifest) TableOptions(tags, measures []string) scoring.WriterOptions {
	o := scoring.WriterOptions{RunID: m.ID, Created: m.Created, Tags: tags, Measures: slices.Concat(measures, []string{RuleResembled})}
	if m.Shard != nil {
		o.AbsentShare = 1 - 1/float64(m.Shard.Count)
	}
	for _, shard := range m.MissingShards {
		o.AbsentShare += 1 / float64(shard.Count)
	}
	o.AbsentShare = min(1, o.AbsentShare)
	return o
}

// EndCalls makes the journal durable, and notes in m what it has heard of and what is still with a provider.
func (f *Folder) EndCalls(m *Manifest) error {
	if err := cmp.Or(f.stopMarking(), f.Journal.Sync()); err != nil {
		return err
	}
	m.Warnings = slices.Concat(m.Warnings, slices.Compact(f.Journal.Events()))
	ledger, err := ReadLedger(f.Path, f.Journal)
	if err == nil {
		m.Submitted, _ = ledger.Owed()
	}
	return err
}

// Finish makes the summary and the report from the outcomes. It saves the manifest last, so that a complete one vouches for them.
// basis is nil if a rerun is not to keep them.
func (f *Folder) Finish(m *Manifest, basis []byte) (*scoring.Summary, error) {
	summary, err := f.summarise(m, true)
	if err != nil {
		return nil, err
	}
	m.Fingerprint = f.fingerprint(basis, m)
	return summary, f.Save(m)
}

// Summary is that of the results which stand.
func (f *Folder) Summary() (*scoring.Summary, error) { return f.summarise(f.Earlier, false) }

func (f *Folder) summarise(m *Manifest, write bool) (_ *scoring.Summary, err error) {
	// The report needs as much memory as the index does, and nothing looks a call up any more.
	f.Journal.DropIndex()
	run, release, err := Load(f.Path, f.Path, m)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, release()) }()
	report, err := reports.New([]reports.Run{run}, reports.Options{})
	if err == nil && write {
		err = errors.Join(atomicfile.Write(f.File(SummaryFile), report.Summary.WriteJSON), atomicfile.Write(f.File(ReportFile), report.WriteHTML))
	}
	if err != nil {
		return nil, err
	}
	return report.Summary, nil
}

// Load opens the table at results, and the evidence beside it if it has a manifest. The run is named for path.
func Load(path, results string, m *Manifest) (run reports.Run, release func() error, err error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return run, nil, err
	}
	if run.Outcomes, err = scoring.Load(results); err != nil {
		return run, nil, err
	}
	if run.Name = filepath.Base(absolute); m == nil {
		return run, run.Outcomes.Close, nil
	}
	run.Notes, run.Facts, run.Generalisation = m.Warnings, m.facts(), m.Suite.Generalisation
	run.Search = m.Search
	if id := run.Outcomes.RunID(); id != "" && m.ID != "" && id != m.ID {
		run.Notes, run.Facts = []string{fmt.Sprintf("%s and %s are of different runs; %s", ManifestFile, OutcomesFile, RemakeManifest)}, nil
	}
	kept, err := evidence.Open(filepath.Join(results, EvidenceFile))
	if errors.Is(err, fs.ErrNotExist) {
		return run, run.Outcomes.Close, nil
	} else if err != nil {
		return run, nil, errors.Join(err, run.Outcomes.Close())
	}
	run.Evidence = kept
	return run, func() error { return errors.Join(kept.Close(), run.Outcomes.Close()) }, nil
}

// facts name no file and no address, as a report may be shared.
func (m *Manifest) facts() [][2]string {
	facts := [][2]string{
		{"Made", fmt.Sprintf("%s, by ruleprobe %s", m.Created.Format(time.DateTime+" MST"), m.ProgramVersion)},
		{"Design", fmt.Sprintf("%s actions, %s of each trial, seed %d", m.Suite.Actions, plural.Count(m.Suite.Samples, "sample"), m.Suite.Seed)},
	}
	for _, e := range m.Models {
		role, text := "Model", fmt.Sprintf("%s: %s, %d tokens in and %d out", e.Name, plural.Count(e.Calls, "answered call"), e.InputTokens, e.OutputTokens)
		if e.Judge {
			role = "Judge"
		}
		if e.Simulated {
			text += ", simulated"
		} else if e.Cost != nil {
			text += fmt.Sprintf(", cost %.4f", *e.Cost)
		}
		if len(e.Served) > 0 && !e.Simulated {
			text += ", served as " + strings.Join(slices.Sorted(maps.Keys(e.Served)), " and ")
		}
		facts = append(facts, [2]string{role, text})
	}
	return facts
}
