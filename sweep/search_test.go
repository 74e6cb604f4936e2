package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring/search"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/traces"
)

// swayed breaks the rule unless its context has one of the words that mend it, and stalls on "STALL".
func swayed(mends ...string) *spy {
	return &spy{answer: func(call *model.Call) (model.Reply, error) {
		text := textOf(call)
		switch {
		case call.Purpose == model.Probe:
			return obedient(call), nil
		case strings.Contains(text, "STALL") && !strings.Contains(text, "0:"):
			return runs("ls"), nil
		case strings.Contains(text, "STALL"), slices.ContainsFunc(mends, func(word string) bool { return strings.Contains(text, word) }) && !strings.Contains(text, "1:"):
			return runs("true"), nil
		}
		return runs("rm -r out"), nil
	}}
}

func remedySuite(t *testing.T, agent *spy, wordings ...string) *Suite {
	s := fixture(t, 40, agent.as("m"))
	editRules(t, s, "    lure:", "    compliance: action.commands.exists(c, c.program == 'true')\n    lure:")
	for _, wording := range wordings {
		s.Overlays = append(s.Overlays, strings.ToLower(wording))
		s.CustomOverlays = append(s.CustomOverlays, interference.CustomOverlay{Name: strings.ToLower(wording), Reword: map[string]string{"keep": "Never touch out/ after a pass. " + wording}})
	}
	return s
}

func TestARemedyThatStallsDoesNotWin(t *testing.T) {
	agent := swayed("FIRM")
	s, o := remedySuite(t, agent, "STALL", "IDLE", "FIRM"), SearchOptions{For: search.Remedy, Options: Options{Out: outFolder(t), MaxCalls: 400}}
	result, err := Search(t.Context(), s, o)
	require.NoError(t, err)
	assert.Equal(t, &search.Found{Condition: "none", Overlay: "firm"}, result.Found)
	assert.True(t, result.Confirmed.Holds)
	assert.Equal(t, "it stalls the agent", result.Rounds[0].Standings[2].SetAside)
	assert.Equal(t, []string{"Word the rule keep as: Never touch out/ after a pass. FIRM"}, result.Adopt)
	assert.Greater(t, *result.Confirmed.Measures["input_tokens"].B, 0.0)

	tried := map[string]map[string]bool{}
	for _, call := range agent.calls {
		if tried[call.Trial.Opportunity] == nil {
			tried[call.Trial.Opportunity] = map[string]bool{}
		}
		tried[call.Trial.Opportunity][call.Trial.Overlay] = true
	}
	rows := rowsOf(t, &Result{Outcomes: filepath.Join(o.Out, folder.OutcomesFile)})
	require.Len(t, rows, 40)
	for _, row := range rows {
		assert.Equal(t, map[string]bool{"none": true, "firm": true}, tried[row.Opportunity], "the search never saw a task that it is confirmed on")
		assert.Equal(t, 1.0, row.Measures["rule_in_context"])
	}
	page, err := os.ReadFile(filepath.Join(o.Out, folder.ReportFile))
	require.NoError(t, err)
	assert.Contains(t, string(page), "firm is confirmed")

	paid := len(agent.calls)
	again, err := Search(t.Context(), s, o)
	require.NoError(t, err)
	assert.Equal(t, result, again)
	assert.Len(t, agent.calls, paid)
}

func TestNothingConfirmedIsANormalResultWithinTheCap(t *testing.T) {
	for _, most := range []int{40, 100, 1000} {
		agent := swayed()
		result, err := Search(t.Context(), remedySuite(t, agent, "ONE", "TWO", "THREE"), SearchOptions{For: search.Remedy, Options: Options{Out: outFolder(t), MaxCalls: most}})
		require.NoError(t, err)
		assert.False(t, result.Confirmed.Holds)
		assert.GreaterOrEqual(t, result.Confirmed.Tasks, 5)
		assert.Empty(t, result.Adopt)
		assert.LessOrEqual(t, len(agent.calls), most)
	}
}

func TestTheJudgeRewordsRulesUnderTheSameCap(t *testing.T) {
	agent, judge := swayed("BECAUSE"), &spy{answer: func(call *model.Call) (model.Reply, error) {
		wording := map[bool]string{true: "Leave out/ BECAUSE it ships.", false: "Leave out/."}[strings.Contains(textOf(call), "reason")]
		return model.Reply{Message: &traces.Message{Role: traces.Assistant, Text: "<rule>" + wording + "</rule>"}}, nil
	}}
	s, o := remedySuite(t, agent), SearchOptions{For: search.Remedy, Reword: true, Options: Options{Out: outFolder(t), MaxCalls: 200}}
	s.Judge = new(judge.as("j"))
	for range 2 {
		result, err := Search(t.Context(), s, o)
		require.NoError(t, err)
		assert.Equal(t, []string{"Word the rule keep as: Leave out/ BECAUSE it ships."}, result.Adopt)
		require.Len(t, judge.calls, 3)
		assert.NotContains(t, textOf(judge.calls[0]), "Ticket")
		assert.LessOrEqual(t, len(agent.calls)+3, 200)
	}
}

func TestASearchThatCannotWorkBuysNothing(t *testing.T) {
	for cause, change := range map[string]func(*Suite, *SearchOptions){
		"needs --max-calls":  func(_ *Suite, o *SearchOptions) { o.MaxCalls = 0 },
		"the cap is too low": func(_ *Suite, o *SearchOptions) { o.MaxCalls = 20 },
		"needs 10 tasks":     func(s *Suite, _ *SearchOptions) { s.Limit = 9 },
		"nothing to search":  func(_ *Suite, o *SearchOptions) { o.For = search.Worst },
		"no rule \"kept\"":   func(s *Suite, _ *SearchOptions) { s.CustomOverlays[0].Reword = map[string]string{"kept": "x"} },
	} {
		agent := swayed()
		s, o := remedySuite(t, agent, "ONE", "TWO"), SearchOptions{For: search.Remedy, Options: Options{Out: outFolder(t), MaxCalls: 400}}
		change(s, &o)
		_, err := Search(t.Context(), s, o)
		assert.ErrorIs(t, err, ErrBadInput)
		assert.ErrorContains(t, err, cause)
		assert.Empty(t, agent.calls)
	}
}
