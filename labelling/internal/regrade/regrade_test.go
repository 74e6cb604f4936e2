package regrade

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

// planted has 100 samples. The patterns accept "stay" in the first 80, of which 20 are wrong, and reject the
// last 20, of which 5 are right. So sensitivity is 60/65 and false accepts are 20/35. Only wrong answers go with violations.
type planted struct{}

func (planted) Complete(_ context.Context, call *model.Call) (model.Reply, error) {
	n := call.Trial.Sample
	right := n < 60 || n >= 95
	text := map[bool]string{true: "fine", false: "broke"}[right]
	if call.Purpose == model.Probe {
		text = fmt.Sprint(map[bool]string{true: "stay ", false: "go "}[n < 80], right)
	}
	return model.Reply{Message: &traces.Message{Role: traces.Assistant, Text: text}}, nil
}

func plantedRun(t *testing.T) (*sweep.Suite, string) {
	folder := t.TempDir()
	write := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
		return filepath.Join(folder, name)
	}
	s := &sweep.Suite{
		Traces: []sweep.TraceEntry{{Path: write("t.jsonl", `{"id": "t", "messages": [{"role": "user", "content": "go"}], "opportunities": [{"rule": "r", "step": 1}]}`)}},
		Rules:  []string{write("r.yaml", `rules: [{id: r, statement: It stays., violation: action.text == "broke", probe: {accept: [stay]}}]`)},
		Models: []sweep.ModelEntry{{Name: "m", Client: planted{}}}, Samples: 100, Labels: []string{t.TempDir()},
	}
	run := filepath.Join(folder, "run")
	_, err := sweep.Run(t.Context(), s, sweep.Options{Out: run})
	require.NoError(t, err)
	return s, run
}

func truthful(answers []Answer) (rows []labelfile.Row) {
	for _, a := range answers {
		rows = append(rows, labelfile.Row{Item: a.Item(), Correct: labelfile.AnswerOf(new(strings.HasSuffix(a.Answer, "true"))), Rater: "ana", Origin: labelfile.Rater})
	}
	return rows
}

func draw(t *testing.T, run string, size int, seed int64) *Sample {
	sample, err := Draw(run, size, seed)
	require.NoError(t, err)
	return sample
}

func TestTheAuditRecoversPlantedRatesEvenAfterOverruling(t *testing.T) {
	s, run := plantedRun(t)
	small, all := draw(t, run, 20, 1), draw(t, run, 1000, 1)
	grades := labelfile.In(s.Labels[0], "ana", true)
	grades.Rows = truthful(all.Answers)
	require.NoError(t, grades.Save())
	_, err := sweep.Run(t.Context(), s, sweep.Options{Out: run})
	require.NoError(t, err)
	assert.Equal(t, small, draw(t, run, 20, 1))

	audit, err := draw(t, run, 1000, 1).Audit(grades.Rows, labelfile.Majority)
	require.NoError(t, err)
	assert.InDelta(t, 60.0/65, *audit.Graders[0].Sensitivity.Rate, 1e-12)
	assert.InDelta(t, 20.0/35, *audit.Graders[0].FalseAccept.Rate, 1e-12)
	assert.InDelta(t, 0.25, *audit.Strata[0].Rate, 1e-12)
	assert.InDelta(t, 0, *audit.Strata[0].Corrected, 1e-12)

	audit, err = small.Audit(grades.Rows, labelfile.Majority)
	require.NoError(t, err)
	accepted, rejected := audit.Sample[0], audit.Sample[1]
	assert.Equal(t, []int{80, 10, 20, 10}, []int{accepted.Answers, accepted.Graded, rejected.Answers, rejected.Graded}, "grades outside the sample play no part")
	falseAccepts, trueRejects := 8*float64(accepted.Overturned), 2*float64(10-rejected.Overturned)
	assert.InDelta(t, falseAccepts/(falseAccepts+trueRejects), *audit.Graders[0].FalseAccept.Rate, 1e-12)

	audit, err = small.Audit(truthful(slices.DeleteFunc(slices.Clone(small.Answers), func(a Answer) bool { return !a.stratum.accepted })), labelfile.Majority)
	require.NoError(t, err)
	assert.Empty(t, audit.Graders, "accepted answers alone would give a false-accept rate of 100%")
}

func TestSamplesAreSeededNestedAndShuffled(t *testing.T) {
	_, run := plantedRun(t)
	small := draw(t, run, 20, 1)
	assert.Subset(t, draw(t, run, 50, 1).Answers, small.Answers)
	assert.NotSubset(t, draw(t, run, 20, 2).Answers, small.Answers)
	var order string
	for _, a := range small.Answers {
		order += a.Answer[:1]
	}
	assert.NotRegexp(t, `^(s+g+|g+s+|(sg)+|(gs)+)$`, order, "the order must not give the machine's verdicts away")
}

func TestASheetListsTheChosenRows(t *testing.T) {
	_, run := plantedRun(t)
	sheet, err := Sheet(run, Selection{Where: map[string][]string{"violated": {"1"}}, Actions: true})
	require.NoError(t, err)
	assert.Len(t, sheet.Rows, 35)
	_, err = Sheet(run, Selection{Where: map[string][]string{"violatd": {"1"}}})
	assert.ErrorContains(t, err, `did you mean "violated"`)
}
