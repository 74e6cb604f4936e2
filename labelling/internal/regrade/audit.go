package regrade

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/correction"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// GraderAudit is how a run's probe graders fared against raters, and what that does to its rates.
type GraderAudit struct {
	estimate.Preamble
	Sample  []SampledStratum  `json:"sample"`
	Graders []Accuracy        `json:"graders"`
	Strata  []SensitivityLine `json:"strata"`
}

// SampledStratum counts the distinct answers that one grader accepted, or rejected.
type SampledStratum struct {
	Grader   string `json:"grader"`
	Accepted bool   `json:"accepted"`
	Answers  int    `json:"answers"`
	Sampled  int    `json:"sampled"`
	// Graded counts those on which the raters have settled, and Overturned those of them where they differ from the grader.
	Graded     int `json:"graded"`
	Overturned int `json:"overturned"`
}

// SensitivityLine is a rate under the grader's own verdicts, and [scoring.Score.Corrected] for its false accepts.
type SensitivityLine struct {
	Group     estimate.Group `json:"group"`
	N         int            `json:"n"`
	Rate      *float64       `json:"rate"`
	Corrected *float64       `json:"corrected_rate"`
	// AtLow and AtHigh are Corrected at the ends of the false-accept rate's interval.
	AtLow  *float64 `json:"corrected_at_low"`
	AtHigh *float64 `json:"corrected_at_high"`
}

// Audit measures each grader on the sample alone, since answers that were picked by hand would bias it.
func (s *Sample) Audit(grades []labelfile.Row, policy labelfile.Policy) (*GraderAudit, error) {
	_, byItem := labelfile.Group(grades)
	verdicts, sampled := map[stratum][]bool{}, map[stratum]int{}
	ungraded := 0
	for _, a := range s.Answers {
		d, err := policy.Decide(byItem[a.Item()], labelfile.Correct)
		if err = cmp.Or(err, d.Tie()); err != nil {
			return nil, err
		}
		if sampled[a.stratum]++; d.State == labelfile.Settled {
			verdicts[a.stratum] = append(verdicts[a.stratum], d.Answer == labelfile.Yes)
		} else {
			ungraded++
		}
	}
	audit := &GraderAudit{Preamble: estimate.Preamble{By: []string{}, Warnings: []string{}}, Sample: []SampledStratum{}, Strata: []SensitivityLine{}}
	if ungraded > 0 {
		audit.Warnings = append(audit.Warnings, fmt.Sprintf("%d of the %d sampled answers have no settled grade, and are left out", ungraded, len(s.Answers)))
	}
	var regrades []regraded
	unmeasured := map[string]bool{}
	for _, in := range s.strata() {
		counts := SampledStratum{Grader: in.grader, Accepted: in.accepted, Answers: s.sizes[in], Sampled: sampled[in], Graded: len(verdicts[in])}
		for _, right := range verdicts[in] {
			regrades = append(regrades, regraded{Grader: in.grader, Accepted: in.accepted, Right: right, Weight: float64(counts.Answers) / float64(counts.Graded)})
			if right != in.accepted {
				counts.Overturned++
			}
		}
		if audit.Sample = append(audit.Sample, counts); counts.Graded == 0 && !unmeasured[in.grader] {
			unmeasured[in.grader] = true
			audit.Warnings = append(audit.Warnings, fmt.Sprintf("%s is not measured, since that takes grades of both its accepted and its rejected answers", in.grader))
		}
	}
	audit.Graders = accuracies(slices.DeleteFunc(regrades, func(r regraded) bool { return unmeasured[r.Grader] }))
	return audit, s.addSensitivity(audit)
}

// addSensitivity scores the run as the machine graded it, since the false-accept rate is the machine's.
func (s *Sample) addSensitivity(audit *GraderAudit) error {
	var rows []scoring.Outcome
	err := eachRow(s.Run, func(_ int, row *scoring.Outcome) {
		if in, graded := machineStratum(row); graded {
			row.ProbeGrader, row.ProbeCorrect, row.ProbeStatus = in.grader, &in.accepted, scoring.StatusOK
			row.Tags, row.Measures, row.Calls = nil, nil, nil
			rows = append(rows, *row)
		}
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	table, err := scoring.NewTable(rows)
	if err != nil {
		return err
	}
	scores, err := table.Score(scoring.Query{By: []string{"probe_grader", "condition", "overlay"}})
	if err != nil {
		return err
	}
	audit.By, audit.Simulated = scores.By, scores.Simulated
	for _, rate := range scores.Strata {
		i := slices.IndexFunc(audit.Graders, func(a Accuracy) bool { return a.Grader == rate.Group["probe_grader"] })
		if i < 0 {
			continue
		}
		line := SensitivityLine{Group: rate.Group, N: rate.N, Rate: rate.Rate}
		if f := audit.Graders[i].FalseAccept; f.Rate != nil {
			line.Corrected, line.AtLow, line.AtHigh = correction.WithoutFalseAccepts(rate, *f.Rate), correction.WithoutFalseAccepts(rate, f.CI[0]), correction.WithoutFalseAccepts(rate, f.CI[1])
		}
		audit.Strata = append(audit.Strata, line)
	}
	return nil
}
