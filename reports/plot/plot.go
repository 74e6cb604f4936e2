// Package plot draws rates as an SVG file. It is apart from reports because it brings a JavaScript engine,
// in which it runs the very code that draws the report's pictures.
package plot

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

const (
	mostValues = 60
	mostPoints = 600
)

// Options say what to draw.
type Options struct {
	// X is the column along which the rate is shown, and each of Facets splits the figure into panels.
	X      string
	Facets []string
	Where  map[string][]string
	Title  string
}

// Rates draws the rate and its interval at each value of a column. Like a report, it never pools conditions or overlays.
func Rates(table *scoring.Table, o Options) (svg string, warnings []string, err error) {
	by := slices.DeleteFunc([]string{"condition", "overlay"}, func(name string) bool { return !table.Has(name) })
	scores, err := table.Score(scoring.Query{By: slices.Concat(o.Facets, by, []string{o.X}), Where: o.Where})
	if err != nil {
		return "", nil, err
	}
	// A table also knows a column by another case, and with spaces.
	spelt := func(name string) string {
		return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), " ", "_")
	}
	x := slices.IndexFunc(scores.By, func(name string) bool { return spelt(name) == spelt(o.X) })
	if x < 0 {
		return "", nil, mistake.New("name a column to draw along")
	}
	f, shared := figureOf(scores, scores.By[x])
	labels := map[string]bool{}
	for _, m := range f.Marks {
		labels[m.Label] = true
	}
	if len(labels) > mostValues || len(f.Marks) > mostPoints {
		return "", nil, mistake.New("that is %d values of %s in %d points, and a figure holds %d in %d; narrow it with --where, or use `score --format csv`",
			len(labels), o.X, len(f.Marks), mostValues, mostPoints)
	}
	if !slices.ContainsFunc(f.Marks, func(m site.Mark) bool { return m.Value != nil }) {
		return "", nil, mistake.New("no trial has a right probe and a decided action, so there is no rate to draw")
	}
	f.Title, f.Note, f.Simulated = o.Title, shared, scores.Simulated
	svg, err = draw(f)
	return svg, scores.Warnings, err
}

// ordered is a number, or a band of them.
var ordered = regexp.MustCompile(`^\d+(\.\d+)?k?( to \d+k?| and up)?$`)

// figureOf also words what all its points have in common.
func figureOf(scores *scoring.Scores, x string) (f *site.Figure, shared string) {
	var groups []estimate.Group
	for _, s := range scores.Strata {
		groups = append(groups, s.Group)
	}
	varying, same := page.SplitColumns(slices.DeleteFunc(slices.Clone(scores.By), func(name string) bool { return name == x }), groups)
	f = &site.Figure{Kind: site.Curves, Axis: "Violation rate where the model stated the rule", Across: strings.ReplaceAll(x, "_", " "), Sorted: true, Most: mostValues}
	// A line between categories would suggest values between them.
	if slices.ContainsFunc(groups, func(g estimate.Group) bool { return !ordered.MatchString(g[x]) }) {
		f.Kind, f.Axis = site.Intervals, f.Axis+", by "+f.Across
	}
	for _, s := range scores.Strata {
		m := site.Mark{Label: cmp.Or(s.Group[x], "(not set)"), Value: s.Rate, CI: (*[2]float64)(s.CI), Text: "no data", Weak: s.Status != estimate.Supported}
		if s.Rate != nil {
			m.Text, m.Range, m.Remark = page.Percent(*s.Rate), page.Interval(page.Percent, m.CI), "n="+site.Grouped(s.N)
		}
		var panel []string
		for _, name := range varying {
			switch value := s.Group[name]; {
			case name == "model" && f.Kind == site.Intervals:
				m.Series = value
			case value == "" || value == "none" || ordered.MatchString(value):
				panel = append(panel, name+" "+cmp.Or(value, "not set"))
			default:
				panel = append(panel, value)
			}
		}
		m.Panel = strings.Join(panel, " · ")
		f.Marks = append(f.Marks, m)
	}
	if len(groups) > 0 {
		shared = page.Label(same, groups[0])
	}
	for _, name := range slices.Sorted(maps.Keys(scores.Where)) {
		if !slices.Contains(scores.By, name) {
			shared += ", " + name + "=" + strings.Join(scores.Where[name], " or ")
		}
	}
	return f, strings.TrimPrefix(shared, ", ")
}
