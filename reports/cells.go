package reports

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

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
func (s style) limits(head, of string, ci *estimate.Interval) site.Cell {
	var low, high *float64
	if ci != nil {
		low, high = &ci[0], &ci[1]
	}
	return site.Cell{
		Header: site.Header{Text: head}, Shown: cmp.Or(between(s, ci), undefined),
		Fields: []site.Field{{Name: of + "_low", Value: exact(low)}, {Name: of + "_high", Value: exact(high)}},
	}
}

func taskCell(n int, status estimate.Support) site.Cell {
	c := whole("tasks", n)
	if c.Fields = append(c.Fields, site.Field{Name: "status", Value: string(status)}); n > 0 && weak(status) {
		c.Shown += " (few)"
	}
	return c
}

func shareColumns(head string, s estimate.Share) []site.Cell {
	return []site.Cell{percent.cell(head, s.Rate), percent.limits("95% CI", "ci", s.CI), whole("n", s.N), taskCell(s.Tasks, s.Status)}
}

func rateColumns(r scoring.Score) []site.Cell {
	return append(shareColumns("rate", r.Share), percent.cell("stated", r.ProbePassRate), percent.cell("decided", r.ShareDecided),
		whole("missing", r.Missing), whole("unseen", r.Unseen), percent.limits("bounds", "bounds", r.MissingBounds))
}

func changeColumns(from, to string, d estimate.Difference) []site.Cell {
	return []site.Cell{
		percent.cell(from, d.A), percent.cell(to, d.B), points.cell("change", d.Diff), points.limits("95% CI", "ci", d.CI),
		whole("pairs", d.Pairs), taskCell(d.Tasks, d.Status),
	}
}
