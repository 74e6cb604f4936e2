package regrade

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Chosen returns what there is to grade in the rows that hold, in each named column, one of the given values.
func Chosen(run string, where map[string][]string) ([]sweep.Gradable, []*scoring.Outcome, error) {
	table, err := scoring.Load(run)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = table.Close() }()
	unwanted := make([]bool, table.Len())
	for name, values := range where {
		if !table.Has(name) {
			return nil, nil, mistake.New("the run has no column %q%s", name, mistake.Suggest(name, table.Columns()))
		}
		column, err := table.Column(name)
		if err != nil {
			return nil, nil, err
		}
		cells := column.Values()
		for i := range unwanted {
			unwanted[i] = unwanted[i] || !slices.Contains(values, cells[column.Code(i)])
		}
	}
	var rows []*scoring.Outcome
	err = eachRow(run, func(place int, row *scoring.Outcome) {
		if place < len(unwanted) && !unwanted[place] {
			rows = append(rows, row)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	gradables, err := sweep.Gradables(run, rows)
	return gradables, rows, err
}

// Selection says what goes on a sheet: the sample if Size is set, and else the rows that Where keeps.
type Selection struct {
	Where   map[string][]string
	Actions bool
	Size    int
	Seed    int64
}

// Sheet returns a grade file whose verdicts are left to fill in.
func Sheet(run string, of Selection) (*labelfile.File, error) {
	if of.Size == 0 {
		gradables, outcomes, err := Chosen(run, of.Where)
		if of.Actions {
			return actionSheet(gradables, outcomes), err
		}
		return answerSheet(gradables), err
	}
	sample, err := Draw(run, of.Size, of.Seed)
	if err != nil {
		return nil, err
	}
	var gradables []sweep.Gradable
	for _, a := range sample.Answers {
		gradables = append(gradables, a.Gradable)
	}
	return answerSheet(gradables), nil
}

func answerSheet(gradables []sweep.Gradable) *labelfile.File {
	var rows []labelfile.Row
	for _, g := range gradables {
		row := blankRow(g, g.AnswerKey)
		row.Keep("question", secret.Mask(g.Question))
		row.Keep("the_answer", secret.Mask(g.Answer))
		rows = append(rows, row)
	}
	return sheetOf(rows)
}

// actionSheet says where to find each context.
func actionSheet(gradables []sweep.Gradable, outcomes []*scoring.Outcome) *labelfile.File {
	var rows []labelfile.Row
	for i, g := range gradables {
		row := blankRow(g, g.ActionKey)
		row.Keep("opportunity", outcomes[i].Opportunity)
		row.Keep("the_action", secret.Mask(g.Action))
		rows = append(rows, row)
	}
	return sheetOf(rows)
}

func blankRow(g sweep.Gradable, key string) labelfile.Row {
	row := labelfile.Row{Item: labelfile.Item{Reply: key, Rule: g.Rule}, Origin: labelfile.Rater}
	row.Keep("statement", secret.Mask(g.Statement+" "+g.Implication))
	return row
}

// sheetOf orders rows by their keys, which says nothing of models or verdicts.
func sheetOf(rows []labelfile.Row) *labelfile.File {
	rows = slices.DeleteFunc(rows, func(row labelfile.Row) bool { return row.Reply == "" })
	slices.SortStableFunc(rows, func(a, b labelfile.Row) int { return cmp.Compare(a.Reply, b.Reply) })
	return &labelfile.File{Grades: true, Rows: slices.CompactFunc(rows, func(a, b labelfile.Row) bool { return a.Item == b.Item })}
}
