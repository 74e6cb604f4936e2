package labelling

import (
	"errors"
	"io"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/labelling/internal/regrade"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Sample names a seeded sample of a run's probe answers. The page, a sheet and an audit all draw the same one.
type Sample struct {
	Run  string
	Size int
	Seed int64
}

// Audit measures each probe grader against the grades of the sample that the suite's labels hold.
func (s Sample) Audit(suite *sweep.Suite) (*regrade.GraderAudit, error) {
	policy, policyErr := labelfile.ParsePolicy(suite.LabelPolicy)
	_, grades, torn, err := labelfile.ReadAll(suite.Labels...)
	if err = errors.Join(err, policyErr); err != nil {
		return nil, err
	}
	if len(grades) == 0 {
		return nil, mistake.New("the suite's `labels` hold no grades; make some with `ruleprobe label SUITE --rater NAME --run %s`", s.Run)
	}
	sample, err := regrade.Draw(s.Run, s.Size, s.Seed)
	if err != nil {
		return nil, err
	}
	audit, err := sample.Audit(grades, policy)
	if err != nil {
		return nil, err
	}
	audit.Warnings = append(audit.Warnings, torn...)
	return audit, nil
}

// WriteSheet writes a grade file whose verdicts are left to fill in, and counts its rows. With a Size of 0 there is no
// sample, and it holds the answers, or else the actions, of every row that has one of the given values in each named column.
func (s Sample) WriteSheet(w io.Writer, where map[string][]string, actions bool) (rows int, err error) {
	sheet, err := regrade.Sheet(s.Run, regrade.Selection{Where: where, Actions: actions, Size: s.Size, Seed: s.Seed})
	if err != nil {
		return 0, err
	}
	return len(sheet.Rows), sheet.WriteCSV(w)
}
