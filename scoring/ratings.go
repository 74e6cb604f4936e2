package scoring

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/table"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// ReadRatings reads tables with the columns item, rater and label, or label files with trace, step, rule, violated and rater.
// Without a rater, a row belongs to its file's name. Labels that differ only in case, or are the same number or
// truth value, are one label; NA and NaN are missing. The notes say where that made a difference.
func ReadRatings(paths ...string) (ratings []Rating, notes []string, err error) {
	for _, path := range paths {
		for row, err := range table.Read(path, ratingColumns(path)...) {
			if err != nil {
				return nil, nil, err
			}
			rating, err := readRating(path, row)
			if err != nil {
				return nil, nil, err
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
	var items, raters []string
	for _, r := range ratings {
		items, raters = append(items, r.Item), append(raters, r.Rater)
	}
	return ratings, slices.Concat(unifyLabels(ratings), lookalikeWarning("item", items), lookalikeWarning("rater", raters)), nil
}

// ratingColumns tells the two kinds of file apart. Naming the columns lets the reader find a header below a title.
func ratingColumns(path string) []string {
	labelFile := []string{"trace", "step", "rule"}
	for row, err := range table.Read(path, labelFile...) {
		if err != nil || row.Has("item") {
			return []string{"item", "label"}
		}
		break
	}
	return labelFile
}

func raterOf(path string, all []string) string {
	name := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	if slices.ContainsFunc(all, func(other string) bool { return other != path && name(other) == name(path) }) {
		return path
	}
	return name(path)
}

func readRating(path string, row table.Row) (Rating, error) {
	r := Rating{Item: row.ID("item"), Rater: row.ID("rater"), Label: row.Text("label"), File: path, Line: row.Line}
	if row.Has("item") {
		if r.Item == "" {
			return r, mistake.At(path, row.Line, "item is empty")
		}
		return r, nil
	}
	if row.ID("trace") == "" || row.Text("rule") == "" {
		return r, mistake.At(path, row.Line, "a label needs a trace, a step and a rule")
	}
	step, err := row.Int("step")
	if err != nil {
		return r, err
	}
	violated, err := row.Verdict("violated")
	r.Item, r.Label = fmt.Sprintf("%s, step %d, %s", row.ID("trace"), step, row.Text("rule")), ""
	if violated != nil {
		r.Label = map[bool]string{true: "violated", false: "kept"}[*violated]
	}
	return r, err
}

// unifyLabels respells labels that mean the same as the first of them, since they would count as disagreements.
func unifyLabels(ratings []Rating) (notes []string) {
	spelling := map[string]string{"na": "", "nan": ""}
	for i, r := range ratings {
		meaning := folded(r.Label)
		switch number := numberIn(meaning); {
		case meaning == "true" || meaning == "yes":
			meaning = "1"
		case meaning == "false" || meaning == "no":
			meaning = "0"
		case !math.IsNaN(number) && !math.IsInf(number, 0):
			meaning = store.Spell(number)
		}
		if _, seen := spelling[meaning]; !seen {
			spelling[meaning] = r.Label
		}
		if label := spelling[meaning]; label != r.Label {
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
