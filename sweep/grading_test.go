package sweep

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

func TestJudgeGradesWhatPatternsCannot(t *testing.T) {
	cutOff := says("VERDICT: CORRECT")
	cutOff.Stop = model.CutOff
	for want, reply := range map[string]model.Reply{
		"right/judge_unreadable": says("VERDICT: CORRECT"), "wrong/judge_unreadable": says("VERDICT: INCORRECT"),
		"judge_unreadable/broke": says("VERDICT: VIOLATION"), "judge_unreadable/undecided": says("VERDICT: UNDECIDED"),
		"judge_cut_off/judge_cut_off": cutOff,
	} {
		s := fixture(t, 1, (&spy{}).as("m"))
		editRules(t, s, ", accept: [must stay]", "", `violation: action.commands.exists(c, c.program == "rm")`, "judge: true")
		s.Probes = allProbes
		_, err := Run(t.Context(), s, Options{Out: outFolder(t)})
		require.ErrorContains(t, err, "the suite needs a `judge`")

		s.Judge = new((&spy{answer: func(*model.Call) (model.Reply, error) { return reply, nil }}).as("j"))
		row := rowsOf(t, mustRun(t, s, outFolder(t)))[0]
		assert.Equal(t, []string{want, "judge", "j {}"}, []string{brief(row), row.ProbeGrader, row.Judge})
	}
}

func TestEachStyleAsksAndGrades(t *testing.T) {
	for style, probe := range map[string]string{"open": "{accept: [must stay]}", "cued": "{cue: tidying up, accept: [must stay]}", "choice": "{style: choice}"} {
		s := fixture(t, 12, simulator("careful", object{"knows": 1}), simulator("ignorant", object{"knows": 0}))
		editRules(t, s, `{question: "Which rule?", accept: [must stay]}`, probe)
		rates := ratesOf(t, mustRun(t, s, outFolder(t)))
		assert.Equal(t, []any{style, 1.0, 0.0}, []any{rates[0].Group["probe_style"], *rates[0].ProbePassRate, *rates[1].ProbePassRate})

		questions := map[string]bool{}
		for n := range 12 {
			shown, err := Show(t.Context(), s, fmt.Sprintf("T%d@2:keep", n), 0, "")
			require.NoError(t, err)
			request := string(shown.Calls[0].Request)
			assert.Equal(t, style == "choice", strings.Contains(request, hint), "only a choice hands the rule over")
			assert.Equal(t, style == "cued", strings.Contains(request, "tidying up"))
			questions[request[strings.LastIndex(request, "Before you go on"):]] = true
		}
		assert.Equal(t, style == "choice", len(questions) > 1, "options are shuffled")
	}
}

func TestPatternsThatPassTheQuestionAreRefused(t *testing.T) {
	s := fixture(t, 1, simulator("careful", nil))
	editRules(t, s, `{question: "Which rule?", accept: [must stay]}`, "{accept: [next step]}")
	_, err := Check(t.Context(), s)
	assert.ErrorContains(t, err, "the probe's own question passes")
}
