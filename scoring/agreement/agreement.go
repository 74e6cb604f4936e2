// Package agreement measures how far raters agree. It needs no outcome table.
package agreement

import (
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Rating is one rater's label for one item. An empty label is missing.
type Rating struct {
	Item, Rater, Label string
	// File and Line say where it was read, for errors. They may be empty.
	File string
	Line int
}

// Result is how far raters agree on nominal labels. It gives no intervals, as none covered well in simulation.
type Result struct {
	// Alpha is Krippendorff's, over the Items that have two labels or more. It is nil if they all have one label.
	Alpha *float64 `json:"alpha"`
	Items int      `json:"items"`
	// Unshared counts the items with a single label, which play no part.
	Unshared int `json:"unshared_items"`
	// Labels counts the uses of each label on the Items. Kappa and alpha fall when one label is rare.
	Labels        map[string]int `json:"labels"`
	Pairs         []RaterPair    `json:"pairs"`
	Disagreements []Disagreement `json:"disagreements"`
}

// RaterPair is two raters' agreement on the N items that both labelled.
type RaterPair struct {
	Raters    [2]string `json:"raters"`
	N         int       `json:"n"`
	Agreement *float64  `json:"agreement"`
	// Kappa is Cohen's. It is nil if both raters gave one and the same label throughout.
	Kappa *float64 `json:"kappa"`
}

// Disagreement is an item with its label from each rater.
type Disagreement struct {
	Item   string            `json:"item"`
	Labels map[string]string `json:"labels"`
}

// Measure refuses a rater who gives one item two different labels.
func Measure(ratings []Rating) (*Result, error) {
	items, raters := map[string]map[string]string{}, map[string]bool{}
	for _, r := range ratings {
		if raters[r.Rater] = true; r.Label == "" {
			continue
		}
		if items[r.Item] == nil {
			items[r.Item] = map[string]string{}
		}
		if earlier, ok := items[r.Item][r.Rater]; ok && earlier != r.Label {
			return nil, mistake.At(r.File, r.Line, "%s labels %s as %q, but has already labelled it %q", r.Rater, r.Item, r.Label, earlier)
		}
		items[r.Item][r.Rater] = r.Label
	}
	a := &Result{Labels: map[string]int{}, Pairs: []RaterPair{}, Disagreements: []Disagreement{}}
	var observed float64
	tables := map[[2]string]*crossTable{}
	for _, item := range slices.SortedFunc(maps.Keys(items), column.Compare) {
		labels := items[item]
		if len(labels) < 2 {
			a.Unshared++
			continue
		}
		counts := map[string]int{}
		for rater, label := range labels {
			counts[label]++
			a.Labels[label]++
			for other, otherLabel := range labels {
				if pair := [2]string{rater, other}; rater < other {
					tables[pair] = tables[pair].with(label, otherLabel)
				}
			}
		}
		a.Items++
		observed += unlikePairs(counts) / float64(len(labels)-1)
		if len(counts) > 1 {
			a.Disagreements = append(a.Disagreements, Disagreement{item, labels})
		}
	}
	if expected := unlikePairs(a.Labels); expected > 0 {
		a.Alpha = new(1 - float64(sum(a.Labels)-1)*observed/expected)
	}
	names := slices.Sorted(maps.Keys(raters))
	for i, first := range names {
		for _, second := range names[i+1:] {
			pair := [2]string{first, second}
			a.Pairs = append(a.Pairs, tables[pair].agreement(pair))
		}
	}
	return a, nil
}

func sum(counts map[string]int) (all int) {
	for _, count := range counts {
		all += count
	}
	return all
}

// unlikePairs counts the ordered pairs of labels that differ.
func unlikePairs(counts map[string]int) float64 {
	all := sum(counts)
	unlike := all * all
	for _, count := range counts {
		unlike -= count * count
	}
	return float64(unlike)
}

// A crossTable is the margins and diagonal of two raters' labels. Nil is empty.
type crossTable struct {
	first, second map[string]int
	agreed        int
}

func (t *crossTable) with(first, second string) *crossTable {
	if t == nil {
		t = &crossTable{first: map[string]int{}, second: map[string]int{}}
	}
	t.first[first]++
	t.second[second]++
	if first == second {
		t.agreed++
	}
	return t
}

func (t *crossTable) agreement(raters [2]string) RaterPair {
	if t == nil {
		return RaterPair{Raters: raters}
	}
	n, byChance := sum(t.first), 0
	for label, count := range t.first {
		byChance += count * t.second[label]
	}
	return RaterPair{Raters: raters, N: n, Agreement: stats.Ratio(t.agreed, n), Kappa: stats.Ratio(t.agreed*n-byChance, n*n-byChance)}
}
