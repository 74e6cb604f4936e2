package sweep

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
)

func TestAListedModelIsPlannedAndCappedWithoutAPrice(t *testing.T) {
	server, entry := served(t, byContent)
	entry.Model, entry.API = "gpt-6-luna", "responses"
	plan, err := Estimate(t.Context(), fixture(t, 3, entry), Options{})
	require.NoError(t, err)
	row := plan.Models[0]
	assert.Positive(t, *row.Cost)
	assert.Equal(t, []string{server.URL, "o200k_base"}, []string{row.Address, row.Tokenizer})
	assert.NotEmpty(t, row.PriceListed)

	result, err := Run(t.Context(), fixture(t, 3, entry), Options{Out: outFolder(t), MaxCost: 5})
	require.NoError(t, err)
	assert.Positive(t, *result.Models[0].Cost)

	entry.Price = &Price{Input: new(0.0), Output: new(0.0)}
	plan, err = Estimate(t.Context(), fixture(t, 3, entry), Options{})
	require.NoError(t, err)
	assert.Zero(t, *plan.Cost, "the suite's price wins")
}

func TestTheFirstRefusalOfTheAPIStopsTheModel(t *testing.T) {
	server := strictserver.New(strictserver.Options{})
	defer server.Close()
	s := fixture(t, 10, ModelEntry{Config: provider.Config{Provider: "openai", Model: "gpt-6-luna", BaseURL: server.URL}})
	s.Concurrency = 1
	_, err := Run(t.Context(), s, Options{Out: outFolder(t)})
	require.ErrorIs(t, err, ErrIncomplete)
	assert.ErrorContains(t, err, "--api responses")
	assert.Len(t, server.Refusals(), 1)
}

func TestARunInWhichOnlyTheProbeWouldThinkIsRefused(t *testing.T) {
	entry := ModelEntry{Config: provider.Config{Provider: "anthropic", Model: "m", BaseURL: "http://127.0.0.1:9",
		Params: object{"thinking": object{"type": "enabled", "budget_tokens": 2000}}}}
	_, err := Check(t.Context(), fixture(t, 1, entry))
	require.ErrorIs(t, err, ErrBadInput)
	assert.ErrorContains(t, err, "the probe would think and the action would not")
}

func TestConnectionsAreCheckedByOneCallEach(t *testing.T) {
	calls := strictserver.Answer{Calls: []strictserver.Call{{Name: "ping", Arguments: "{}"}}}
	for problem, c := range map[string]struct {
		options strictserver.Options
		answer  strictserver.Answer
		model   string
	}{
		"^$":                              {answer: calls},
		"credentials were refused":        {options: strictserver.Options{Key: "another"}},
		"no such model":                   {options: strictserver.Options{Models: []string{"another"}}},
		"API or settings.*--api response": {model: "gpt-6-luna"},
		"no credit":                       {answer: strictserver.Answer{Mishap: strictserver.Quota}},
		"raise max_tokens":                {answer: strictserver.Answer{Finish: strictserver.CutOff}},
		`answered "Hello."`:               {answer: strictserver.Answer{Text: "Hello."}},
	} {
		c.options.Answer = func(*strictserver.Request) strictserver.Answer { return c.answer }
		server := strictserver.New(c.options)
		t.Cleanup(server.Close)
		entry := ModelEntry{Config: provider.Config{Provider: "openai", Model: c.model + "-x", BaseURL: server.URL}}
		connections, err := CheckConnections(t.Context(), fixture(t, 2, entry, simulator("careful", nil)))
		require.NoError(t, err)
		require.Len(t, connections, 1)
		assert.Regexp(t, problem, connections[0].Problem)
		assert.LessOrEqual(t, server.Totals().Requests, 1)
	}
}

func TestARehearsalGivesTheAnswerItsPhase(t *testing.T) {
	server, entry := served(t, func(*strictserver.Request) strictserver.Answer {
		return strictserver.Answer{Text: rightAnswer, Phase: "final_answer"}
	})
	entry.API = "responses"
	s := fixture(t, 1, entry)
	s.Protocols = []string{"rehearsal"}
	mustRun(t, s, outFolder(t))
	action := server.Requests()[1].Messages
	assert.Equal(t, strictserver.Message{Role: "assistant", Text: rightAnswer, Phase: "final_answer"}, action[len(action)-2])
}
