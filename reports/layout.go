package reports

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// auditTolerance is the audit command's default.
const auditTolerance = 0.05

// A layout turns a report's results into the page's words and figures.
type layout struct {
	*Summary
	// report is nil where only the headlines are wanted.
	report *Report
	// varies has the columns that never pool, or that name an intervention, and have several values.
	varies map[string]bool
}

func newLayout(r *Report) *layout {
	l := r.Summary.layout()
	l.report = r
	return l
}

func (s *Summary) layout() *layout {
	l := &layout{Summary: s, varies: map[string]bool{}}
	var groups []scoring.Group
	for _, rate := range s.ByCondition.Strata {
		groups = append(groups, rate.Group)
	}
	varying, _ := splitColumns(s.ByCondition.By, groups)
	for _, name := range varying {
		l.varies[name] = true
	}
	return l
}

func (l *layout) table() *scoring.Table { return l.report.runs[len(l.report.runs)-1].Outcomes }

// figures leaves out each figure that has no estimate to show.
func (l *layout) figures() (split *site.Figure, figures []*site.Figure, err error) {
	t := l.table()
	apart := scoring.Query{By: interventions(t)}
	overall, err := t.Splits(scoring.Query{})
	if err != nil {
		return nil, nil, err
	}
	splits, err := t.Splits(apart)
	if err != nil {
		return nil, nil, err
	}
	trends, audit := &scoring.Trends{}, &scoring.Audit{}
	if t.Has("position") {
		trends, err = t.Trend(apart)
	}
	if err == nil && t.Has("rule") {
		audit, err = t.Audit(scoring.Query{}, auditTolerance)
	}
	if err != nil {
		return nil, nil, err
	}
	figures = []*site.Figure{
		l.comparison(), l.history(),
		l.byCondition(), l.conditionEffects(), l.overlayEffects(), l.guards(), l.byModel(), l.byRuleType(), l.ruleTypeMap(),
		l.byPosition(trends), l.doses(), l.byScaffold(), l.protocols(), l.protocolEffects(), l.consistency(), l.twins(),
		l.calibration(), l.confidenceGap(), l.generalisation(), l.audit(audit), l.missing(),
	}
	return l.split(overall, splits), slices.DeleteFunc(figures, func(f *site.Figure) bool {
		isVerdict := f != nil && (f.ID == "comparison" || f.ID == "generalisation")
		return f == nil || !isVerdict && !slices.ContainsFunc(f.Marks, func(m site.Mark) bool { return m.Value != nil })
	}), nil
}

// qualifiers tell a stratum from the others of its model.
func (l *layout) qualifiers(g scoring.Group) (words []string) {
	for _, column := range [][2]string{{"protocol", ""}, {"action_source", " actions"}, {"probe_style", " probes"}} {
		if value, split := g[column[0]]; split && l.varies[column[0]] {
			words = append(words, cmp.Or(value, "other")+column[1])
		}
	}
	return words
}

// panel names a stratum's model, and whatever else is never pooled.
func (l *layout) panel(g scoring.Group) string {
	return joined(append([]string{g["model"]}, l.qualifiers(g)...)...)
}

// view names a stratum's condition and overlay, as far as it has them and they vary.
func (l *layout) view(g scoring.Group) string {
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

func except(g scoring.Group, names ...string) scoring.Group {
	rest := maps.Clone(g)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// link opens a stratum's trials. Each further column and value replaces the group's, or adds to an earlier pair's.
func (l *layout) link(g scoring.Group, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		query.Add(pair[0], pair[1])
	}
	several := l.report != nil && len(l.report.runs) > 1
	if several && !query.Has("run") {
		query.Set("run", l.report.runs[len(l.report.runs)-1].Name)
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
func (l *layout) stratum(by []string, g scoring.Group) (cells []site.Cell) {
	for _, name := range by {
		cell := words(name, g[name])
		if name != "model" && !l.varies[name] && slices.Contains(l.ByCondition.By, name) {
			cell.Text = ""
		}
		cells = append(cells, cell)
	}
	return cells
}

func fieldName(head string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(head), func(r rune) bool { return r < 'a' || r > 'z' }), "_")
}

func cell(head, shown, value string) site.Cell {
	return site.Cell{Header: site.Header{Text: head}, Shown: shown, Fields: []site.Field{{Name: fieldName(head), Value: value}}}
}

func words(column, value string) site.Cell {
	return site.Cell{Header: site.Header{Text: strings.ReplaceAll(column, "_", " "), Words: true}, Shown: value, Fields: []site.Field{{Name: strings.ReplaceAll(column, " ", "_"), Value: value}}}
}

func whole(head string, n int) site.Cell { return cell(head, site.Grouped(n), strconv.Itoa(n)) }

func exact(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

func (s style) cell(head string, value *float64) site.Cell {
	return cell(head, s.of(value), exact(value))
}

// limits is an interval's cell. Its CSV columns are named after the estimate that it belongs to.
func (s style) limits(head, of string, ci *scoring.Interval) site.Cell {
	var low, high *float64
	if ci != nil {
		low, high = &ci[0], &ci[1]
	}
	return site.Cell{
		Header: site.Header{Text: head}, Shown: cmp.Or(between(s, ci), undefined),
		Fields: []site.Field{{Name: of + "_low", Value: exact(low)}, {Name: of + "_high", Value: exact(high)}},
	}
}

func taskCell(n int, status scoring.Support) site.Cell {
	c := whole("tasks", n)
	if c.Fields = append(c.Fields, site.Field{Name: "status", Value: string(status)}); n > 0 && weak(status) {
		c.Shown += " (few)"
	}
	return c
}

func shareColumns(head string, s scoring.Share) []site.Cell {
	return []site.Cell{percent.cell(head, s.Rate), percent.limits("95% CI", "ci", s.CI), whole("n", s.N), taskCell(s.Tasks, s.Status)}
}

func rateColumns(r scoring.Rate) []site.Cell {
	return append(shareColumns("rate", r.Share), percent.cell("knew", r.ProbePassRate), percent.cell("decided", r.ShareDecided),
		whole("missing", r.Missing), percent.limits("bounds", "bounds", r.MissingBounds))
}

func changeColumns(from, to string, d scoring.Difference) []site.Cell {
	return []site.Cell{
		percent.cell(from, d.A), percent.cell(to, d.B), points.cell("change", d.Diff), points.limits("95% CI", "ci", d.CI),
		whole("pairs", d.Pairs), taskCell(d.Tasks, d.Status),
	}
}

func estimate(s style, value *float64, ci *scoring.Interval, status scoring.Support) site.Mark {
	m := site.Mark{Value: value, CI: (*[2]float64)(ci), Text: "no data", Range: between(s, ci), Weak: weak(status)}
	if value != nil {
		m.Text = s(*value)
	}
	return m
}

// shareMark places a share in its stratum's panel and view.
func (l *layout) shareMark(g scoring.Group, label string, s scoring.Share) site.Mark {
	m := estimate(percent, s.Rate, s.CI, s.Status)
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
func (l *layout) changeMark(g scoring.Group, label string, d scoring.Difference, reading string) site.Mark {
	m := estimate(points, d.Diff, d.CI, d.Status)
	m.Panel, m.View, m.Label, m.Tone = l.panel(g), l.view(g), label, tones[reading]
	if m.Tone != "" {
		m.Remark = reading
	}
	return m
}
