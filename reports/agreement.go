package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring/agreement"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// Agreement lays out raters' agreement, and lists the items on which they differ.
func Agreement(a *agreement.Result) *Document {
	d := newDocument("Agreement between raters", estimate.Preamble{})
	var labels []string
	for _, label := range slices.Sorted(maps.Keys(a.Labels)) {
		labels = append(labels, fmt.Sprintf("%q %d times", label, a.Labels[label]))
	}
	text := fmt.Sprintf("Krippendorff's alpha is %s, on %d items with two labels or more: %s.", fixed.of(a.Alpha), a.Items, strings.Join(labels, ", "))
	if a.Items == 0 {
		text = "No item has labels from two raters."
	} else if a.Alpha == nil {
		text = fmt.Sprintf("Alpha and kappa are undefined, as all %d shared items have the same label: %s.", a.Items, labels[0])
	}
	if a.Unshared > 0 {
		text += fmt.Sprintf(" Left out for having one label only: %d.", a.Unshared)
	}
	d.page.Add(page.Block{Text: text})
	pairs := page.Grid{Header: []string{"rater", "rater", "items", "agreement", "kappa"}, Labels: 2}
	for _, p := range a.Pairs {
		pairs.Add(nil, p.Raters[0], p.Raters[1], count(p.N), percent.of(p.Agreement), fixed.of(p.Kappa))
	}
	pairs.AddTo(d.page, "", "Kappa and alpha fall when one label is rare, even at the same agreement.")
	list := page.Grid{Header: []string{"item", "labels"}, Labels: 1, Prose: 1}
	for _, item := range a.Disagreements {
		var given []string
		for _, rater := range slices.Sorted(maps.Keys(item.Labels)) {
			given = append(given, rater+": "+item.Labels[rater])
		}
		list.Add(nil, item.Item, strings.Join(given, ", "))
	}
	list.AddTo(d.page, fmt.Sprintf("Disagreements (%d)", len(a.Disagreements)), "")
	return d
}
