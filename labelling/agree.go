package labelling

import (
	"github.com/ruleprobe/ruleprobe/labelling/internal/ratings"
	"github.com/ruleprobe/ruleprobe/scoring/agreement"
)

// Agree measures how far raters agree, from tables of item, rater and label, or from label or grade files, or folders of
// those. The question is "violated", "applies" or "correct", or "" for the first of these that the files answer.
func Agree(question string, paths ...string) (result *agreement.Result, warnings []string, err error) {
	given, warnings, err := ratings.Read(question, paths...)
	if err != nil {
		return nil, nil, err
	}
	if result, err = agreement.Measure(given); err == nil && result.Items == 0 {
		warnings = append(warnings, "no item has labels from two raters, so there is no agreement to measure; check the rater and the label or violated columns")
	}
	return result, warnings, err
}
