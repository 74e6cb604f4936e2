package sweep

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/grades"
)

func TestAGradeOverrulesOnlyTheReplyThatWasGraded(t *testing.T) {
	agent := &spy{}
	s, out := fixture(t, 2, agent.as("m")), outFolder(t)
	rows := rowsOf(t, mustRun(t, s, out))
	gradables, err := Gradables(out, []*scoring.Outcome{&rows[0], &rows[1]})
	require.NoError(t, err)
	assert.Equal(t, []string{asking, rightAnswer, "Finished."}, []string{gradables[0].Question, gradables[0].Answer, gradables[0].Action})
	agent.taken()

	given := fmt.Sprintf("reply,rule,correct,violated,rater\n%s,keep,0,,ana\n%s,keep,,1,ben\n", gradables[0].AnswerKey, gradables[1].ActionKey)
	s.Labels = []string{writeFile(t, filepath.Join(t.TempDir(), "grades.csv"), given)}
	rows = rowsOf(t, mustRun(t, s, out))
	assert.Empty(t, agent.taken())
	assert.Equal(t, []string{"wrong/kept", "label:ana", "check", "patterns:1"}, []string{brief(rows[0]), rows[0].ProbeGrader, rows[0].ActionGrader, rows[0].Tags[grades.MachineProbeTag]})
	assert.Equal(t, []string{"right/broke", "patterns", "label:ben", "check:0"}, []string{brief(rows[1]), rows[1].ProbeGrader, rows[1].ActionGrader, rows[1].Tags[grades.MachineActionTag]})

	untouched := func(result *Result) {
		for _, row := range rowsOf(t, result) {
			assert.Equal(t, "right/kept", brief(row))
		}
		assert.Contains(t, strings.Join(result.Summary.Warnings, "\n"), "2 grades not used")
	}
	untouched(mustRun(t, s, outFolder(t)))
	editRules(t, s, "Leave out/ alone.", "Leave it.")
	untouched(mustRun(t, s, out))

	writeFile(t, s.Labels[0], given+gradables[0].AnswerKey+",keep,1,,ben\n")
	_, err = Run(t.Context(), s, Options{Out: out})
	require.ErrorIs(t, err, ErrBadInput)
	assert.ErrorContains(t, err, "is tied (ana says incorrect, ben says correct)")
}
