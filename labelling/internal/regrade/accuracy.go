package regrade

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/wilson"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// regraded is a probe answer that both a grader and raters have judged.
type regraded struct {
	Grader string
	// Accepted is the grader's verdict, and Right the raters'.
	Accepted, Right bool
	// Weight is the number of answers that this one stands for: its stratum's size over the number sampled from it.
	// A sample stratified by the grader's verdict gives wrong rates without it.
	Weight float64
}

// Accuracy is one grader's record against raters.
type Accuracy struct {
	Grader string `json:"grader"`
	// Sensitivity is the share of right answers that it accepts, and FalseAccept the share of wrong ones.
	Sensitivity Acceptance `json:"sensitivity"`
	FalseAccept Acceptance `json:"false_accept"`
}

// Acceptance is a weighted share of N sampled answers. The interval is Wilson's at Kish's effective size,
// and treats answers as independent.
type Acceptance struct {
	N    int                `json:"n"`
	Rate *float64           `json:"rate"`
	CI   *estimate.Interval `json:"ci"`
}

// accuracies gives each grader's record, in order of name.
func accuracies(sample []regraded) []Accuracy {
	byGrader := map[string][]regraded{}
	for _, r := range sample {
		byGrader[r.Grader] = append(byGrader[r.Grader], r)
	}
	records := []Accuracy{}
	for _, grader := range slices.Sorted(maps.Keys(byGrader)) {
		records = append(records, Accuracy{grader, acceptance(byGrader[grader], true), acceptance(byGrader[grader], false)})
	}
	return records
}

func acceptance(sample []regraded, right bool) Acceptance {
	var a Acceptance
	var accepted, all, squares float64
	for _, r := range sample {
		if r.Right != right {
			continue
		}
		if a.N, all, squares = a.N+1, all+r.Weight, squares+r.Weight*r.Weight; r.Accepted {
			accepted += r.Weight
		}
	}
	if a.N > 0 {
		low, high := wilson.Interval(accepted/all, all*all/squares)
		a.Rate, a.CI = new(accepted/all), &estimate.Interval{low, high}
	}
	return a
}
