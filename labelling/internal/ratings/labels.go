package ratings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/agreement"
)

// readAnswers takes one question at a time, since pooling questions would inflate kappa. It leaves out
// adjudicators, who have seen the others' answers.
func readAnswers(q labelfile.Question, paths []string) (ratings []agreement.Rating, notes []string, err error) {
	labels, grades, notes, err := labelfile.ReadAll(paths...)
	if err != nil {
		return nil, nil, err
	}
	labelfile.UnifyIDs(labels)
	rows := slices.DeleteFunc(slices.Concat(labels, grades), func(row labelfile.Row) bool { return row.Origin == labelfile.Adjudicator })
	questions := []labelfile.Question{labelfile.Violated, labelfile.Applies, labelfile.Correct}
	if q != "" && !slices.Contains(questions, q) {
		return nil, nil, mistake.New("raters answer violated, applies and correct, but not %q", q)
	}
	// Any label says that its rule applies, so that is a real question only where some say otherwise.
	answered := slices.DeleteFunc(questions, func(q labelfile.Question) bool {
		return !slices.ContainsFunc(rows, func(row labelfile.Row) bool {
			return row.Answer(q).IsVote() && (q != labelfile.Applies || row.Applies == labelfile.No)
		})
	})
	if q == "" && len(answered) > 1 {
		notes = append(notes, fmt.Sprintf("this is agreement on %s; the files also answer %s, which --on chooses", answered[0], strings.Trim(fmt.Sprint(answered[1:]), "[]")))
	}
	q = cmp.Or(q, append(answered, labelfile.Violated)[0])

	sawFirst := map[labelfile.Item]string{}
	for _, row := range rows {
		if !row.Answer(q).IsVote() {
			continue
		}
		if sawFirst[row.Item] = cmp.Or(sawFirst[row.Item], row.Context); row.Context != "" && row.Context != sawFirst[row.Item] {
			return nil, nil, mistake.At(row.File, row.Line, "%s: the raters saw different versions of this trace; label it again, or delete the older row", row.Item)
		}
		r := agreement.Rating{Item: row.String(), Rater: cmp.Or(row.Rater, raterOf(row.File, paths)), Label: q.InWords(row.Answer(q)), File: row.File, Line: row.Line}
		if row.Origin == labelfile.Model {
			r.Rater += " (" + string(labelfile.Model) + ")"
		}
		ratings = append(ratings, r)
	}
	return ratings, notes, nil
}
