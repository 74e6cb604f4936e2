package site

import (
	"cmp"
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

const mostLabels = 60

// Kind is a way to draw a figure.
type Kind string

// The kinds of figure.
const (
	// Split has a bar for each Label, with a segment for each Series.
	Split Kind = "split"
	// Intervals has a row for each Label, with a point and its interval for each Series.
	Intervals Kind = "intervals"
	// Map has a row for each Label, and a column for each Series.
	Map Kind = "map"
	// Curves joins the points of a panel, which stand at their Label or, if they have one, at X.
	Curves Kind = "curves"
	// Table has no picture.
	Table Kind = "table"
)

// Figure is a picture with its table. Every number in it arrives computed and spelt.
type Figure struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Short names it in the list of contents.
	Short string `json:"short"`
	Lead  string `json:"lead"`
	Note  string `json:"note,omitempty"`
	// Items are findings in words, below the picture.
	Items []string `json:"items,omitempty"`
	Kind  Kind     `json:"kind"`
	Axis  string   `json:"axis,omitempty"`
	// Across names what a curve runs over.
	Across string `json:"across,omitempty"`
	// Signed means that values are differences of shares, and not shares.
	Signed bool `json:"signed,omitempty"`
	// Sorted puts labels in natural order, and not in the order of the marks.
	Sorted bool `json:"sorted,omitempty"`
	// Most is how many labels the picture draws, or 0 for the default. The table has them all.
	Most int `json:"most"`
	// Picker names what the marks' views differ in.
	Picker string `json:"picker,omitempty"`
	// Opening is the view that is shown first, if that is not simply the first with an estimate.
	Opening string `json:"opening,omitempty"`
	// Limit is drawn as a line, with its name.
	Limit     *float64 `json:"limit,omitempty"`
	LimitName string   `json:"limitName,omitempty"`
	Simulated bool     `json:"simulated,omitempty"`

	Marks  []Mark   `json:"marks"`
	Header []Header `json:"header"`
	CSV    string   `json:"csv"`

	records [][]string
}

// Header heads a column of a figure's table.
type Header struct {
	Text  string `json:"text"`
	Words bool   `json:"words,omitempty"`
}

// Mark is one estimate: a point, cell or segment of the picture, and a row of the table.
type Mark struct {
	// View is the choice under which it is shown.
	View      string   `json:"view"`
	Panel     string   `json:"panel"`
	PanelNote string   `json:"panelNote,omitempty"`
	Label     string   `json:"label"`
	Series    string   `json:"series"`
	X         *float64 `json:"x,omitempty"`
	// Value is nil where there is no estimate.
	Value *float64    `json:"value"`
	CI    *[2]float64 `json:"ci,omitempty"`
	// Text is the value as people read it, Range its interval, and Remark a count or a reading.
	Text   string `json:"text"`
	Range  string `json:"range,omitempty"`
	Remark string `json:"remark,omitempty"`
	// Tone is "good" or "bad" where the Remark is a clear finding.
	Tone string `json:"tone,omitempty"`
	// Weak marks an estimate from too few tasks to trust.
	Weak bool `json:"weak,omitempty"`
	// Apart keeps a point, such as a control, off its curve.
	Apart bool     `json:"apart,omitempty"`
	Link  string   `json:"link"`
	Cells []string `json:"cells"`
}

// Cell is a table cell and the CSV fields behind it. One without a Header is in the CSV alone.
type Cell struct {
	Header
	Shown  string
	Fields []Field
}

// Field is a value in a column of the CSV.
type Field struct{ Name, Value string }

// Add appends a mark. All marks of a figure must have cells of the same columns.
func (f *Figure) Add(m Mark, cells ...Cell) {
	var header []Header
	var names, values []string
	for _, cell := range cells {
		if cell.Text != "" {
			header, m.Cells = append(header, cell.Header), append(m.Cells, cell.Shown)
		}
		for _, field := range cell.Fields {
			names, values = append(names, field.Name), append(values, field.Value)
		}
	}
	if f.Marks == nil {
		f.Header, f.records = header, [][]string{names}
	}
	f.Marks, f.records = append(f.Marks, m), append(f.records, values)
}

// finish writes the CSV, which says on every row whether the figure holds simulated results.
func (f *Figure) finish(simulated bool) error {
	var text strings.Builder
	out := csv.NewWriter(&text)
	for i, record := range f.records {
		safe := make([]string, len(record), len(record)+1)
		for column, value := range record {
			safe[column] = safetext.Cell(safetext.Terminal(value))
		}
		last := strconv.FormatBool(simulated)
		if i == 0 {
			last = "report_has_simulated_results"
		}
		if err := out.Write(append(safe, last)); err != nil {
			return err
		}
	}
	out.Flush()
	f.CSV, f.Simulated, f.Most = text.String(), simulated, cmp.Or(f.Most, mostLabels)
	return out.Error()
}
