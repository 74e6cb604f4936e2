package query

import (
	"math"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

const EnoughTasks = 5

func supportOf(tasks int) estimate.Support {
	switch {
	case tasks == 0:
		return estimate.NoData
	case tasks == 1:
		return estimate.OneCluster
	case tasks < EnoughTasks:
		return estimate.FewClusters
	}
	return estimate.Supported
}

func TestOf(effect stats.Effect) (*float64, estimate.Uncertainty) {
	test := estimate.Uncertainty{Tasks: effect.Tasks, Status: supportOf(effect.Tasks)}
	switch {
	case effect.Tasks == 0:
		return nil, test
	case effect.Tasks == 1:
	case effect.Flat():
		test.Status = estimate.NoVariation
	default:
		low, high := effect.Interval()
		test.SE, test.DF, test.CI, test.P = new(effect.SE()), new(effect.DF), &estimate.Interval{low, high}, new(effect.P())
	}
	return new(effect.Ratio), test
}

// Total sums a quantity over the rows that have it.
func Total(rows []int32, read Reading) stats.Total {
	var sum stats.Total
	for _, row := range rows {
		if value, ok := read(row); ok {
			sum.Add(value, 1)
		}
	}
	return sum
}

// ByTask needs the rows sorted by task.
func (v *View) ByTask(rows []int32, read Reading) []stats.Total {
	var tasks []stats.Total
	for task := range column.Runs(rows, v.Task) {
		tasks = append(tasks, Total(task, read))
	}
	return tasks
}

func (v *View) Share(rows []int32, read Reading) estimate.Share { return ShareOf(v.ByTask(rows, read)) }

func ShareOf(tasks []stats.Total) estimate.Share {
	fit, low, high := stats.Rate(tasks)
	share := estimate.Share{N: int(fit.Size), Tasks: fit.Tasks, Status: supportOf(fit.Tasks)}
	if fit.Tasks > 0 {
		share.Rate, share.CI = new(fit.Ratio), &estimate.Interval{low, high}
	}
	return share
}

func Average(rows []int32, read Reading) *float64 {
	sum := Total(rows, read)
	return stats.Ratio(sum.Sum, sum.Size)
}

// Measured reads a measure, which may be nil.
func Measured(numbers []float64) Reading {
	return func(row int32) (float64, bool) {
		if numbers == nil {
			return 0, false
		}
		return numbers[row], !math.IsNaN(numbers[row])
	}
}

func Absolute(read Reading) Reading {
	return func(row int32) (float64, bool) {
		value, ok := read(row)
		return math.Abs(value), ok
	}
}

func MeanOf(effect stats.Effect) estimate.Mean {
	m := estimate.Mean{N: int(effect.Size)}
	m.Mean, m.Uncertainty = TestOf(effect)
	return m
}

func SectionOf[T any](by []string, strata []T) *estimate.Section[T] {
	if len(strata) == 0 {
		return nil
	}
	return &estimate.Section[T]{By: by, Strata: strata}
}

const (
	TooLittleData = "too little data"
	FindingAlpha  = 0.05
)

// A Family is tests that are read together.
type Family struct {
	tests    []estimate.Uncertainty
	findings []*estimate.Finding
}

func (f *Family) Add(test estimate.Uncertainty, finding *estimate.Finding) {
	f.tests, f.findings = append(f.tests, test), append(f.findings, finding)
}

func (f *Family) Read(below, unclear, above string) {
	var raw []float64
	for _, test := range f.tests {
		if test.Status == estimate.Supported {
			raw = append(raw, *test.P)
		}
	}
	adjusted := stats.Holm(raw)
	for i, test := range f.tests {
		finding := f.findings[i]
		if finding.Reading = unclear; test.Tasks < EnoughTasks {
			finding.Reading = TooLittleData
		}
		if test.Status != estimate.Supported {
			continue
		}
		finding.PHolm, adjusted = &adjusted[0], adjusted[1:]
		if *finding.PHolm <= FindingAlpha {
			finding.Reading = []string{below, unclear, above}[test.Sign()+1]
		}
	}
}
