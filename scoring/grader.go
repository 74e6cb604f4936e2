package scoring

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Regrade is a probe answer that both a grader and raters have judged.
type Regrade struct {
	Grader string
	// Accepted is the grader's verdict, and Right the raters'.
	Accepted, Right bool
	// Weight is the number of answers that this one stands for: its stratum's size over the number sampled from it.
	// A sample stratified by the grader's verdict gives wrong rates without it. Zero is 1.
	Weight float64
}

// Accuracy is one grader's record against raters. Give its FalseAccept to [Rate.Corrected].
type Accuracy struct {
	Grader string `json:"grader"`
	// Sensitivity is the share of right answers that it accepts, and FalseAccept the share of wrong ones.
	Sensitivity Acceptance `json:"sensitivity"`
	FalseAccept Acceptance `json:"false_accept"`
}

// Acceptance is a weighted share of N sampled answers. The interval is Wilson's at Kish's effective size,
// and treats answers as independent.
type Acceptance struct {
	N    int       `json:"n"`
	Rate *float64  `json:"rate"`
	CI   *Interval `json:"ci"`
}

// GraderAccuracy gives each grader's record, in order of name.
func GraderAccuracy(sample []Regrade) []Accuracy {
	byGrader := map[string][]Regrade{}
	for _, r := range sample {
		byGrader[r.Grader] = append(byGrader[r.Grader], r)
	}
	records := []Accuracy{}
	for _, grader := range slices.Sorted(maps.Keys(byGrader)) {
		records = append(records, Accuracy{grader, acceptance(byGrader[grader], true), acceptance(byGrader[grader], false)})
	}
	return records
}

func acceptance(sample []Regrade, right bool) Acceptance {
	var a Acceptance
	var accepted stats.Total
	var squares float64
	for _, r := range sample {
		if r.Right == right {
			weight := cmp.Or(r.Weight, 1)
			accepted.Add(indicator(r.Accepted), weight)
			a.N, squares = a.N+1, squares+weight*weight
		}
	}
	if a.Rate = ratio(accepted.Sum, accepted.Size); a.Rate != nil {
		low, high := stats.Wilson(*a.Rate, accepted.Size*accepted.Size/squares)
		a.CI = &Interval{low, high}
	}
	return a
}
