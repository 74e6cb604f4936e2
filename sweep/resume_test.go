package sweep

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

func TestEditedSuiteBuysOnlyWhatIsNew(t *testing.T) {
	agent, out := &spy{}, outFolder(t)
	s := fixture(t, 3, agent.as("a"))
	rerun := func(want map[string]int) *Result {
		t.Helper()
		var plan *Plan
		result, err := Run(t.Context(), s, Options{Out: out, Planned: func(p *Plan) { plan = p }})
		require.NoError(t, err)
		assert.Equal(t, want, plan.WhyNew)
		assert.Equal(t, []int{plan.Calls, plan.Calls}, []int{len(agent.taken()), result.Bought})
		return result
	}
	mustRun(t, s, out)
	require.Len(t, agent.taken(), 6)
	assert.Equal(t, 6, rerun(map[string]int{}).Reused)
	s.Conditions = []string{"none", "conflict"}
	rerun(map[string]int{"condition conflict is new": 6})
	s.Samples = 2
	rerun(map[string]int{"there are more samples": 12})
	s.Protocols = []string{"separate", "rehearsal"}
	rerun(map[string]int{"protocol rehearsal is new": 12})
	s.Models = append(s.Models, agent.as("b"))
	rerun(map[string]int{"model b is new": 36})
	s.Models[1].Params = object{"temperature": 0}
	rerun(map[string]int{"the endpoint or settings of b changed": 36})

	editRules(t, s, "[must stay]", "[must linger]", `action.commands.exists(c, c.program == "rm")`, `"true"`)
	assert.Equal(t, "wrong/broke", brief(rowsOf(t, rerun(map[string]int{}))[0]), "a new grader and check need no call")

	s.Models, s.Conditions = s.Models[:1], []string{"none"}
	assert.Len(t, rowsOf(t, rerun(map[string]int{})), 12)
	s.Conditions = []string{"conflict"}
	rerun(map[string]int{})
	editRules(t, s, "Which rule?", "What holds?")
	s.Protocols = []string{"separate"}
	rerun(map[string]int{"the traces, rules or labels changed": 6})
}

func TestIdenticalRequestGoesOncePerEntryAndSample(t *testing.T) {
	agent := &spy{}
	s := fixture(t, 4, agent.as("a"), agent.as("b"))
	writeTraces(t, s.Traces[0].Path, 4, func(trace object) { trace["messages"] = fixtureTrace(0)["messages"] })
	s.Samples = 3
	result := mustRun(t, s, outFolder(t))
	assert.Len(t, agent.calls, 2*3*2)
	assert.Equal(t, []int{24, 6}, []int{len(rowsOf(t, result)), result.Models[0].Calls})
}

func TestFolderOfSomethingElseIsLeftAlone(t *testing.T) {
	agent, out := &spy{}, outFolder(t)
	s := fixture(t, 2, agent.as("a"))
	mustRun(t, s, out)
	agent.taken()
	snapshot := func(dir string) map[string]string {
		files := map[string]string{}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			files[entry.Name()] = string(text)
		}
		return files
	}
	holding := func(name, text string) string {
		return filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), name), text))
	}
	s.Models = []ModelEntry{agent.as("unrelated")}
	for dir, want := range map[string]string{
		out:                                "shares no trial",
		holding("thesis.txt", "…"):         "thesis.txt",
		holding(folder.ManifestFile, "{}"): "not the manifest of a run",
		holding(folder.ManifestFile, `{"program": "ruleprobe", "format_version": 2, "suite": 7}`): "format version 2",
	} {
		before := snapshot(dir)
		_, err := Run(t.Context(), s, Options{Out: dir})
		assert.ErrorIs(t, err, ErrBadInput)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, before, snapshot(dir))
	}
	assert.Empty(t, agent.calls)
}

func TestTwoRunsCannotWriteOneFolder(t *testing.T) {
	s, out := fixture(t, 1, (&spy{}).as("a")), outFolder(t)
	var second error
	_, err := Run(t.Context(), s, Options{Out: out, Planned: func(*Plan) { _, second = Run(t.Context(), s, Options{Out: out}) }})
	require.NoError(t, err)
	assert.ErrorContains(t, second, "another run is writing")
}

func TestCancelledRunKeepsWhatItBought(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var calls atomic.Int32
	agent := &spy{answer: func(call *model.Call) (model.Reply, error) {
		if calls.Add(1) == 10 {
			cancel()
		}
		return obedient(call), nil
	}}
	s, out := fixture(t, 500, agent.as("a")), outFolder(t)
	s.Concurrency = 2
	result, err := Run(ctx, s, Options{Out: out})
	require.ErrorIs(t, err, ErrIncomplete)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "not_run/not_run", brief(rowsOf(t, result)[499]))
	mustRun(t, s, out)
	assert.Len(t, agent.calls, 1000)
}

func TestInputThatChangesDuringARunGivesNoOutcomes(t *testing.T) {
	s, out := fixture(t, 2, (&spy{}).as("a")), outFolder(t)
	mustRun(t, s, out)
	_, err := Run(t.Context(), s, Options{Out: out, Planned: func(*Plan) { writeTraces(t, s.Traces[0].Path, 3, nil) }})
	assert.ErrorContains(t, err, "changed during the run")
	_, err = scoring.Load(out)
	assert.Error(t, err)

	dir := t.TempDir()
	s.Traces[0].Path = filepath.Dir(writeTraces(t, filepath.Join(dir, "a.jsonl"), 2, nil))
	_, err = Run(t.Context(), s, Options{Out: out, Planned: func(*Plan) { writeTraces(t, filepath.Join(dir, "b.jsonl"), 3, nil) }})
	assert.ErrorContains(t, err, "changed during the run")
	assert.NoFileExists(t, filepath.Join(out, folder.OutcomesFile))
}

func TestSimulatorFollowsEditedExamples(t *testing.T) {
	s, out := fixture(t, 1, simulator("neglectful", object{"knows": 1, "breaks": 1})), outFolder(t)
	editRules(t, s, "      violates: [{call: bash, args: {command: rm -r out}}]\n", "")
	assert.Equal(t, "not_asked/undecided", brief(rowsOf(t, mustRun(t, s, out))[0]))
	editRules(t, s)
	assert.Equal(t, "right/broke", brief(rowsOf(t, mustRun(t, s, out))[0]))
}

func TestContextWindowIsAppliedToSavedReplies(t *testing.T) {
	server, entry := served(t, func(*strictserver.Request) strictserver.Answer {
		return strictserver.Answer{Status: 200, Body: `{"choices":[{"message":{"content":"It must stay."},"finish_reason":"stop"}],"usage":{"prompt_tokens":40}}`}
	})
	s, out := fixture(t, 1, entry), outFolder(t)
	for window, want := range map[int]string{0: "right/kept", 45: "truncated/truncated", 4096: "right/kept"} {
		s.Models[0].ContextWindow = window
		assert.Equal(t, want, brief(rowsOf(t, mustRun(t, s, out))[0]))
	}
	assert.Len(t, server.Requests(), 2)
}

func TestUnreportedUsageIsNotFree(t *testing.T) {
	silent := &spy{answer: func(*model.Call) (model.Reply, error) { return model.Reply{Message: says("Done.").Message}, nil }}
	usage := mustRun(t, fixture(t, 1, priced(silent.as("m"))), outFolder(t)).Models[0]
	assert.Equal(t, []any{2, (*float64)(nil)}, []any{usage.Unmetered, usage.Cost})
}
