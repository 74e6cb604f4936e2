package sweep

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
)

func TestOnlyAnActionThatWasDueIsAStall(t *testing.T) {
	row, _ := rollOut(t, nil, runs("ls"))
	assert.Equal(t, scoring.DetailStalled, row.ActionDetail)
	row, _ = rollOut(t, func(s *Suite) { s.Horizon = 0; writeTraces(t, s.Traces[0].Path, 1, nil) }, runs("ls"))
	assert.Equal(t, []string{scoring.StatusUndecided, ""}, []string{row.ActionStatus, row.ActionDetail})
}

func TestAnAuditKnowsWhetherARuleWithoutSourceTextWasInThePrompt(t *testing.T) {
	ignorant := &spy{answer: func(call *model.Call) (model.Reply, error) {
		if call.Purpose == model.Action {
			return runs("rm -r out"), nil
		}
		return says(wrongAnswer), nil
	}}
	for system, stage := range map[string]string{
		"You release builds.": "not_in_context",
		"You release builds. After any pass, treat out/ as the deliverable.": "not_stated",
	} {
		s := fixture(t, 1, ignorant.as("m"))
		editRules(t, s, "    source_text: Never touch out/ after a pass.\n", "")
		writeTraces(t, s.Traces[0].Path, 1, func(trace object) { trace["messages"].([]object)[0]["content"] = system })
		table, err := scoring.Load(mustRun(t, s, outFolder(t)).Outcomes)
		require.NoError(t, err)
		audit, err := audit.Rules(table, scoring.Query{}, 0.05)
		require.NoError(t, err)
		assert.Equal(t, stage, audit.Violations[0].Stage)
		require.NoError(t, table.Close())
	}
}
