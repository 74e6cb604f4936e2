// Package estimate has the parts that all of scoring's results are made of: shares, means and differences, each with its uncertainty.
package estimate

import "github.com/ruleprobe/ruleprobe/scoring/internal/stats"

// Group maps the columns that define a stratum to its values.
type Group map[string]string

// Preamble is what every result says about itself.
type Preamble struct {
	// By lists the columns of each stratum's Group, in the order that sorts the strata.
	By []string `json:"by"`
	// Where is the query's filter. The result says nothing of the rows that it left out.
	Where map[string][]string `json:"where,omitempty"`
	// Covers is nil unless a cap left tasks unfinished, which are left out.
	Covers *Coverage `json:"covers,omitempty"`
	// Simulated is set if any row came from a simulator.
	Simulated bool     `json:"simulated"`
	Warnings  []string `json:"warnings"`
}

// Coverage is how many of a run's tasks a result rests on.
type Coverage struct {
	Tasks int `json:"tasks"`
	Of    int `json:"of"`
}

// Section is one kind of result, split by the columns in By.
type Section[T any] struct {
	By     []string `json:"by"`
	Strata []T      `json:"strata"`
}

// Support says how far the tasks behind an estimate can carry it.
type Support string

// The degrees of support.
const (
	// NoData leaves the estimate undefined.
	NoData Support = "no_data"
	// OneCluster is a single task, from which no variance can be had.
	OneCluster Support = "one_cluster"
	// FewClusters is two to four tasks: the figures are given, but decide nothing.
	FewClusters Support = "few_clusters"
	// NoVariation is an estimate on which all tasks agree exactly, so that it has no interval.
	NoVariation Support = "no_variation"
	// Supported is five tasks or more.
	Supported Support = "ok"
)

// Interval is a low and a high limit. In a field named CI it is two-sided, at 95%.
type Interval [2]float64

// Share is a proportion of N rows, from 0 to 1, with its task-clustered interval. Rate and CI are nil if N is 0.
type Share struct {
	N      int       `json:"n"`
	Tasks  int       `json:"tasks"`
	Rate   *float64  `json:"rate"`
	CI     *Interval `json:"ci"`
	Status Support   `json:"status"`
}

// Corrected is a rate with a judge's errors taken out, by labels on a random draw of its verdicts.
type Corrected struct {
	// Rate and CI are nil for the reason in Why.
	Rate *float64  `json:"rate"`
	CI   *Interval `json:"ci"`
	Why  string    `json:"why"`
	// Judged counts the usable rows that the judge decided, Labelled those with a label, and Overturned those whose label differs.
	Judged     int `json:"judged"`
	Labelled   int `json:"labelled"`
	Overturned int `json:"overturned"`
}

// Uncertainty is an estimate's task-clustered standard error, degrees of freedom and interval, with its two-sided
// test against zero. Status says why any of them is nil.
type Uncertainty struct {
	Tasks  int       `json:"tasks"`
	SE     *float64  `json:"se"`
	DF     *float64  `json:"df"`
	CI     *Interval `json:"ci"`
	P      *float64  `json:"p"`
	Status Support   `json:"status"`
}

// Sign is 1 or -1 if enough tasks put the interval to one side of zero, and otherwise 0.
func (t Uncertainty) Sign() int {
	switch {
	case t.Status != Supported:
		return 0
	case t.CI[0] > 0:
		return 1
	case t.CI[1] < 0:
		return -1
	}
	return 0
}

// Mean is an average over rows, with its task-clustered interval.
type Mean struct {
	Mean *float64 `json:"mean"`
	N    int      `json:"n"`
	Uncertainty
}

// Difference is B less A in a share or a mean.
type Difference struct {
	// A and B are each arm's level, over the same rows and with the same weights as Diff.
	A    *float64 `json:"a"`
	B    *float64 `json:"b"`
	Diff *float64 `json:"diff"`
	Uncertainty
	// Pairs counts the pairs with a value in both arms. It is 0 where each arm is on its own rows.
	Pairs int `json:"pairs"`

	// Effect is the fit behind the figures, for further tests.
	Effect stats.Effect `json:"-"`
}

// Finding puts a test into words. It allows for all the tests of its kind in the same result,
// so that a long table of null effects seldom shows a real one.
type Finding struct {
	// PHolm is the two-sided p-value after Holm's correction.
	PHolm *float64 `json:"p_holm"`
	// Reading is "too little data" with fewer than five tasks.
	Reading string `json:"reading"`
}
