package provider_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	strict "github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/traces"
)

// oneOfEachFormat has the strictest provider of each wire format.
var oneOfEachFormat = []provider.Config{
	{Provider: "anthropic", Model: "m"},
	{Provider: "gemini", Model: "m"},
	{Provider: "openai", Model: "m", API: "responses", CacheMarks: new(true)},
}

// randomTurns draws ids from a small, awkward set, and gives each result its call's arguments as text.
func randomTurns(random *rand.Rand) (messages []*traces.Message, ends []int) {
	ids := []string{"a", "b", "", "a.b", "é", "123456789"}
	messages = []*traces.Message{user("Go.")}
	for range 1 + random.IntN(5) {
		turn, following := calling(), []*traces.Message{user("Go on.")}
		for _, i := range random.Perm(len(ids))[:random.IntN(4)] {
			arguments := fmt.Sprintf(`{"n":%d}`, random.Int32())
			turn.Calls = append(turn.Calls, traces.Call{ID: ids[i], Name: "bash", Arguments: arguments})
			following = slices.Insert(following, random.IntN(len(following)+1), result(ids[i], arguments))
		}
		messages = append(append(messages, turn), following...)
		ends = append(ends, len(messages))
	}
	return messages, ends
}

func TestResultsStayWithTheirCallsAndPrefixesStayPrefixes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range append(oneOfEachFormat, provider.Config{Provider: "vllm", Model: "mistral"}) {
		var seen *strict.Request
		client, _ := connect(t, c, strict.Options{Forget: true, Answer: func(r *strict.Request) strict.Answer { seen = r; return strict.Answer{} }})
		for range 50 {
			messages, ends := randomTurns(random)
			before := []strict.Message{}
			for _, end := range ends {
				complete(t, client, &model.Call{Messages: messages[:end]})
				require.Len(t, seen.Messages, end)
				require.Equal(t, before, seen.Messages[:len(before)])
				before = seen.Messages
			}
			arguments := map[string]string{}
			for _, m := range seen.Messages {
				for _, call := range m.Calls {
					arguments[call.ID] = call.Arguments
				}
				if m.Role == "tool" {
					require.Equal(t, arguments[m.CallID], m.Text)
				}
			}
		}
	}
}

func TestRealTracesReplayInEveryFormat(t *testing.T) {
	const data = "../../../../shared/data"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the real traces are not here")
	}
	tools, err := traces.ReadTools(filepath.Join(data, "tau/reference/airline-tools.json"))
	require.NoError(t, err)
	var contexts []traces.Context
	for _, file := range []string{"tau/v1/gpt-4o-airline.json", "tau/v2/claude-sonnet-4-5_airline.json", "tau/v2/grok-3_airline.json"} {
		for trace, err := range traces.Read(filepath.Join(data, file), traces.Options{Tools: tools}) {
			require.NoError(t, err)
			if context, err := trace.Context(trace.Steps()); err == nil && context.Validate() == nil {
				contexts = append(contexts, context)
			}
		}
	}
	require.Greater(t, len(contexts), 200)
	for _, c := range oneOfEachFormat {
		client, _ := connect(t, c, strict.Options{Forget: true})
		for _, context := range contexts {
			call := &model.Call{Tools: context.Tools, Messages: context.Messages, SharedPrefixes: []int{len(context.Messages)}}
			assert.Equal(t, model.Finished, complete(t, client, call).Stop)
		}
	}
}
