package sweep

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/reports"
)

// resultFiles are made from the journal, and made anew by every run.
var resultFiles = []string{outcomesFile, summaryFile, reportFile}

// finish writes the results, and the manifest last, so that a complete manifest vouches for them.
func (s *survey) finish(f *folder, m *manifest) (*Result, *tally, error) {
	result := &Result{Reused: s.plan.Reused, Outcomes: f.file(outcomesFile), Report: f.file(reportFile)}
	var t *tally
	err := atomicfile.Write(result.Outcomes, func(w io.Writer) (err error) {
		t, err = s.tally(w)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	m.Complete, m.Warnings = t.unfinished == 0, slices.Concat(m.Warnings, t.warnings())
	if !m.Complete {
		m.Warnings = append(m.Warnings, fmt.Sprintf("the run is incomplete: %d of %s lack a reply", t.unfinished, count(m.Trials, "trial")))
	}
	for i, e := range s.callers() {
		m.Models[i].ModelUsage = *t.usage[e]
		result.Models = append(result.Models, *t.usage[e])
	}
	if result.Summary, err = reports.Summarise(result.Outcomes, m.Warnings); err != nil {
		return nil, nil, err
	}
	err = errors.Join(atomicfile.Write(f.file(summaryFile), result.Summary.WriteJSON), atomicfile.Write(result.Report, result.Summary.WriteHTML))
	if err != nil {
		return nil, nil, err
	}
	return result, t, m.write(f.path)
}

func (t *tally) shortfall(causes []error) error {
	if t.unfinished == 0 {
		return nil
	}
	cause := errors.Join(causes...)
	if cause == nil {
		cause = fmt.Errorf("the first failure: %s", t.firstFault)
	}
	return fmt.Errorf("%w: %s without a reply; the same command again makes only the missing calls\n%w", ErrIncomplete, count(t.unfinished, "trial"), cause)
}
