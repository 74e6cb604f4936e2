package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/reports"
)

// resultFiles are made from the journal, and made anew by every run.
var resultFiles = []string{outcomesFile, evidenceFile, summaryFile, reportFile}

// finish writes the results, and the manifest last, so that a complete manifest vouches for them.
func (s *survey) finish(f *folder, m *manifest) (*Result, *tally, error) {
	if err := cmp.Or(f.stopMarking(), f.journal.Sync()); err != nil {
		return nil, nil, err
	}
	m.Warnings = slices.Concat(m.Warnings, slices.Compact(f.journal.Events()))
	ledger, err := readLedger(f.path, f.journal)
	if err != nil {
		return nil, nil, err
	}
	m.Submitted, _ = ledger.Owed()
	// An interrupted run still writes its results.
	t, err := s.tallyInto(context.Background(), f.path, m)
	if err != nil {
		return nil, nil, err
	}
	result, err := s.result(f, m, true)
	if err != nil {
		return nil, nil, err
	}
	m.Fingerprint = f.fingerprint(s.basis, m)
	return result, t, f.save(m)
}

func (s *survey) result(f *folder, m *manifest, writeReports bool) (*Result, error) {
	// The report needs as much memory as the index does, and nothing looks a call up after the tally.
	s.saved.DropIndex()
	return f.result(m, s.plan.Reused, writeReports)
}

// tallyInto writes the outcomes and their evidence, and notes in m what they add up to.
func (s *survey) tallyInto(ctx context.Context, folder string, m *manifest) (t *tally, err error) {
	err = atomicfile.Write(filepath.Join(folder, outcomesFile), func(outcomes io.Writer) error {
		return atomicfile.Write(filepath.Join(folder, evidenceFile), func(transcripts io.Writer) (err error) {
			t, err = s.tally(ctx, m, outcomes, transcripts)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	m.Complete, m.Warnings = t.unfinished == 0, slices.Concat(m.Warnings, t.warnings())
	if !m.Complete {
		m.Warnings = append(m.Warnings, fmt.Sprintf("the run is incomplete: %d of %s lack a reply", t.unfinished, count(m.Trials, "trial")))
	}
	for i, e := range s.callers() {
		m.Models[i].ModelUsage = *t.usage[e]
	}
	return t, nil
}

// result summarises the outcomes and evidence in the folder.
func (f *folder) result(m *manifest, reused int, writeReports bool) (_ *Result, err error) {
	opened := &Opened{path: f.path}
	defer func() { err = errors.Join(err, opened.Close()) }()
	if err := opened.load(f.path, m); err != nil {
		return nil, err
	}
	report, err := reports.New([]reports.Run{opened.Run}, reports.Options{})
	if err == nil && writeReports {
		err = errors.Join(atomicfile.Write(f.file(summaryFile), report.Summary.WriteJSON), atomicfile.Write(f.file(reportFile), report.WriteHTML))
	}
	if err != nil {
		return nil, err
	}
	result := &Result{Summary: report.Summary, Reused: reused, Outcomes: f.file(outcomesFile), Report: f.file(reportFile)}
	for _, record := range m.Models {
		result.Models = append(result.Models, record.ModelUsage)
	}
	return result, nil
}

func (t *tally) shortfall(causes []error) error {
	if t.unfinished == 0 {
		return nil
	}
	cause := errors.Join(causes...)
	if cause == nil {
		cause = fmt.Errorf("the first failure: %s", t.firstFault)
	}
	return incomplete(count(t.unfinished, "trial"), cause)
}
