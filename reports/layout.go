package reports

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
)

// auditTolerance is the audit command's default.
const auditTolerance = 0.05

// A layout turns a report's results into the page's words and figures.
type layout struct {
	*scoring.Summary
	// report is nil where only the headlines are wanted.
	report *Report
	// varies has the columns that never pool, or that name an intervention, and have several values.
	varies map[string]bool
}

func layoutOf(s *scoring.Summary) *layout {
	l := &layout{Summary: s, varies: map[string]bool{}}
	var groups []estimate.Group
	for _, rate := range s.ByCondition.Strata {
		groups = append(groups, rate.Group)
	}
	varying, _ := page.SplitColumns(s.ByCondition.By, groups)
	for _, name := range varying {
		l.varies[name] = true
	}
	return l
}

func (l *layout) table() *scoring.Table { return l.report.last().Outcomes }

// figures leaves out each figure that has no estimate to show.
func (l *layout) figures() (split *site.Figure, figures []*site.Figure, err error) {
	t := l.table()
	trends, audited := &trend.Result{}, &audit.Result{}
	if t.Has("position") {
		trends, err = trend.OverPosition(t, scoring.Query{By: interventions(t)})
	}
	if err == nil && t.Has("rule") {
		audited, err = audit.Rules(t, scoring.Query{}, auditTolerance)
	}
	typeByPosition, mapErr := l.ruleTypeByPosition()
	if err = errors.Join(err, mapErr); err != nil {
		return nil, nil, err
	}
	figures = []*site.Figure{
		l.searchRounds(), l.comparison(), l.moved(), l.history(),
		l.loads(), l.byCondition(), l.conditionEffects(), l.overlayEffects(), l.guards(), l.byModel(), l.byRuleType(), l.ruleTypeMap(),
		l.byPosition(trends), typeByPosition, l.doses(), l.byScaffold(), l.protocols(), l.protocolEffects(), l.consistency(), l.twins(),
		l.calibration(), l.confidenceGap(), l.generalisation(), l.audit(audited), l.missing(),
	}
	return l.split(), slices.DeleteFunc(figures, func(f *site.Figure) bool {
		isVerdict := f != nil && (f.ID == "comparison" || f.ID == "generalisation")
		return f == nil || !isVerdict && !slices.ContainsFunc(f.Marks, func(m site.Mark) bool { return m.Value != nil })
	}), nil
}

// qualifiers tell a stratum from the others of its model.
func (l *layout) qualifiers(g estimate.Group) (words []string) {
	for _, column := range [][2]string{{"protocol", ""}, {"action_source", " actions"}, {"probe_style", " probes"}, {"instruction_file", " instructions"}} {
		if value, split := g[column[0]]; split && l.varies[column[0]] {
			words = append(words, cmp.Or(value, "other")+column[1])
		}
	}
	if load := g["load"]; load != "" && l.varies["load"] {
		words = append(words, "load "+load)
	}
	if share, split := g["probe_share"]; split && l.varies["probe_share"] {
		words = append(words, "probe share "+cmp.Or(share, "1"))
	}
	return words
}

// panel names a stratum's model, and whatever else is never pooled.
func (l *layout) panel(g estimate.Group) string {
	return joined(append([]string{g["model"]}, l.qualifiers(g)...)...)
}

// view names a stratum's condition and overlay, as far as it has them and they vary.
func (l *layout) view(g estimate.Group) string {
	condition, overlay := "", ""
	if l.varies["condition"] || g["condition"] != "none" {
		condition = g["condition"]
	}
	if g["overlay"] != "none" && g["overlay"] != "" {
		overlay = "with " + g["overlay"]
	} else if condition == "" && l.varies["overlay"] && g["overlay"] != "" {
		overlay = "no overlay"
	}
	return strings.TrimSpace(condition + " " + overlay)
}

func (l *layout) picker() string {
	if l.varies["condition"] || !l.varies["overlay"] {
		return "Condition"
	}
	return "Overlay"
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func except(g estimate.Group, names ...string) estimate.Group {
	rest := maps.Clone(g)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// link opens a stratum's trials. Each further column and value replaces the group's, or adds to an earlier pair's.
func (l *layout) link(g estimate.Group, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		query.Add(pair[0], pair[1])
	}
	several := l.report != nil && len(l.report.runs) > 1
	if several && !query.Has("run") {
		query.Set("run", l.report.last().Name)
	}
	for name, value := range g {
		// A column with one value need not clutter the link, unless another run may have more.
		isConstant := !several && name != "model" && !l.varies[name] && slices.Contains(l.ByCondition.By, name)
		if !query.Has(name) && !isConstant {
			query.Set(name, value)
		}
	}
	return "#trials?" + query.Encode()
}

// stratum gives the cells that name a row: every column in the CSV, and those that vary in the table.
func (l *layout) stratum(by []string, g estimate.Group) (cells []site.Cell) {
	for _, name := range by {
		cell := words(name, g[name])
		if name != "model" && !l.varies[name] && slices.Contains(l.ByCondition.By, name) {
			cell.Text = ""
		}
		cells = append(cells, cell)
	}
	return cells
}

func markOf(s style, value *float64, ci *estimate.Interval, status estimate.Support) site.Mark {
	m := site.Mark{Value: value, CI: (*[2]float64)(ci), Text: "no data", Range: between(s, ci), Weak: weak(status)}
	if value != nil {
		m.Text = s(*value)
	}
	return m
}

// shareMark places a share in its stratum's panel and view.
func (l *layout) shareMark(g estimate.Group, label string, s estimate.Share) site.Mark {
	m := markOf(percent, s.Rate, s.CI, s.Status)
	m.Panel, m.View, m.Label, m.Link = l.panel(g), l.view(g), cmp.Or(label, "(not set)"), l.link(g)
	if s.N > 0 {
		m.Remark = "n=" + site.Grouped(s.N)
	}
	return m
}

var tones = map[string]string{
	"harms": "bad", "helps": "good", "fail": "bad", "pass": "good", "fails": "bad", "holds": "good",
	"over-confident": "bad", "under-confident": "bad", "known but not enacted": "bad", "not known": "bad",
}

// changeMark places a difference, and names its reading if that is a finding.
func (l *layout) changeMark(g estimate.Group, label string, d estimate.Difference, reading string) site.Mark {
	m := markOf(points, d.Diff, d.CI, d.Status)
	m.Panel, m.View, m.Label, m.Tone = l.panel(g), l.view(g), label, tones[reading]
	if m.Tone != "" {
		m.Remark = reading
	}
	return m
}
