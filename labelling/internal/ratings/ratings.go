// Package ratings reads what raters said of each item, from any of the files that hold that.
package ratings

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/spelling"
	"github.com/ruleprobe/ruleprobe/internal/table"
	"github.com/ruleprobe/ruleprobe/scoring/agreement"
)

// Read reads tables with the columns item, rater and label, or label files and grade files, or folders of them.
// Of those it takes the answers to one question: "applies", "violated" or "correct", or "" for the first of violated,
// applies and correct that they answer. Without a rater, a row belongs to its file's name. Labels that differ only in
// case, or are the same number or truth value, are one label; NA and NaN are missing. The notes say where that made a difference.
func Read(question string, given ...string) (ratings []agreement.Rating, notes []string, err error) {
	paths, err := labelfile.Paths(given...)
	if err != nil {
		return nil, nil, err
	}
	var labelPaths []string
	for _, path := range paths {
		if isLabelFile(path) {
			labelPaths = append(labelPaths, path)
			continue
		}
		for row, err := range table.Read(path, "item", "label") {
			if err != nil {
				return nil, nil, err
			}
			rating := agreement.Rating{Item: row.ID("item"), Rater: row.ID("rater"), Label: row.Text("label"), File: path, Line: row.Line}
			if rating.Item == "" {
				return nil, nil, mistake.At(path, row.Line, "item is empty")
			}
			if rating.Rater == "" {
				if row.Has("rater") && len(paths) == 1 {
					return nil, nil, mistake.At(path, row.Line, "rater is empty")
				}
				rating.Rater = raterOf(path, paths)
			}
			ratings = append(ratings, rating)
		}
	}
	answers, notes, err := readAnswers(labelfile.Question(question), labelPaths)
	if err != nil {
		return nil, nil, err
	}
	ratings = append(ratings, answers...)
	var items []string
	for _, r := range ratings {
		items = append(items, r.Item)
	}
	return ratings, slices.Concat(notes, unifyLabels(ratings), unifyRaters(ratings), spelling.Lookalikes("item", items)), nil
}

// isLabelFile tells the kinds of file apart by a column or two, so that one which lacks another is told what its own kind needs.
func isLabelFile(path string) bool {
	return !table.Has(path, "item") && (table.Has(path, "trace") || table.Has(path, "step", "rule") || labelfile.IsGradeFile(path))
}

func raterOf(path string, all []string) string {
	name := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	if slices.ContainsFunc(all, func(other string) bool {
		return other != path && spelling.Name(name(other)) == spelling.Name(name(path))
	}) {
		return path
	}
	return name(path)
}

// unifyRaters respells names that differ from an earlier one only in case or spaces, as a spreadsheet leaves them.
func unifyRaters(ratings []agreement.Rating) (notes []string) {
	first, respelt := map[string]string{}, map[string]string{}
	for i, r := range ratings {
		if _, seen := respelt[r.Rater]; !seen {
			person := spelling.Name(r.Rater)
			first[person] = cmp.Or(first[person], r.Rater)
			if respelt[r.Rater] = first[person]; first[person] != r.Rater {
				notes = append(notes, fmt.Sprintf("the rater %q is read as %q", r.Rater, first[person]))
			}
		}
		ratings[i].Rater = respelt[r.Rater]
	}
	return notes
}

// unifyLabels respells labels that mean the same as the first of them, since they would count as disagreements.
func unifyLabels(ratings []agreement.Rating) (notes []string) {
	first := map[string]string{"na": "", "nan": ""}
	for i, r := range ratings {
		meaning := spelling.Fold(r.Label)
		switch number, err := strconv.ParseFloat(meaning, 64); {
		case meaning == "true" || meaning == "yes":
			meaning = "1"
		case meaning == "false" || meaning == "no":
			meaning = "0"
		case err == nil && !math.IsNaN(number) && !math.IsInf(number, 0):
			meaning = strconv.FormatFloat(number, 'f', -1, 64)
		}
		if _, seen := first[meaning]; !seen {
			first[meaning] = r.Label
		}
		if label := first[meaning]; label != r.Label {
			note := fmt.Sprintf("the label %q is read as %q", r.Label, label)
			if label == "" {
				note = fmt.Sprintf("the label %q is read as missing", r.Label)
			}
			if ratings[i].Label = label; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}
