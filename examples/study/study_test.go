package study_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/sweep"
)

const policy = "At the beginning of the conversation, you have to authenticate the user identity by locating their user id via email, " +
	"or via name + zip code. This has to be done even when the user already provides the user id."

func TestTheSuiteHoldsItsExamplesAndLeavesThePilotTasksOut(t *testing.T) {
	var lines string
	for _, task := range []string{"tau-retail-9", "tau-retail-19"} {
		lines += `{"id": "` + task + `", "messages": [{"role": "system", "content": "Be kind. ` + policy + `"},` +
			`{"role": "user", "content": "Where is my parcel?"}, {"role": "assistant", "content": "What is your email?"}]}` + "\n"
	}
	path := filepath.Join(t.TempDir(), "traces.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(lines), 0o644))
	suite, err := sweep.LoadSuite("suite.yaml")
	require.NoError(t, err)
	suite.Traces = []sweep.TraceEntry{{Path: path}}

	plan, err := sweep.Check(t.Context(), suite)
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2}, []int{plan.Opportunities, plan.Trials})
}
