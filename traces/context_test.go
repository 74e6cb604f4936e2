package traces_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

func TestAnyHistoryGivesValidContextsThatIgnoreTheFuture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	id := func() string { return []string{"", "a", "b", "a_2", "call_1"}[random.IntN(5)] }
	roles := []traces.Role{traces.System, traces.User, traces.Assistant, traces.Assistant, traces.ToolResult, traces.ToolResult}
	for range 1000 {
		whole := &traces.Trace{}
		for n := range random.IntN(14) {
			m := &traces.Message{Role: roles[random.IntN(len(roles))], Text: fmt.Sprintf("<%d>", n)}
			if m.Role == traces.ToolResult {
				m.CallID = id()
			}
			for m.Role == traces.Assistant && random.IntN(2) == 0 {
				m.Calls, m.Scripted = append(m.Calls, traces.Call{ID: id(), Name: "f"}), random.IntN(5) == 0
			}
			whole.Messages = append(whole.Messages, m)
		}
		for step := 1; step <= whole.Steps()+1; step++ {
			context, past := contextAt(t, whole, step), whole.History(step)
			require.NoError(t, context.Validate(), sketch(past...))
			require.Equal(t, sketch(contextAt(t, &traces.Trace{Messages: past}, step).Messages...), sketch(context.Messages...))
			for _, m := range past {
				require.Equal(t, m.Text, context.Messages[context.Index(m)].Text)
			}
			if len(context.Messages) > len(past) {
				require.Equal(t, traces.Partial, context.Fidelity, "something was made up")
			}
		}
	}
}

func TestValidate(t *testing.T) {
	user := &traces.Message{Role: traces.User}
	call := &traces.Message{Role: traces.Assistant, Calls: []traces.Call{{ID: "a"}}}
	result := &traces.Message{Role: traces.ToolResult, CallID: "a"}
	for want, messages := range map[string][]*traces.Message{
		"no user message":          {{Role: traces.System}},
		"ends on an assistant":     {user, {Role: traces.Assistant}},
		"has no result":            {user, call},
		"comes before the result":  {user, call, user, result},
		"not waiting":              {user, call, result, result},
		"empty or already used":    {user, call, result, call, result},
		`the unknown role "robot"`: {{Role: "robot"}},
	} {
		assert.ErrorContains(t, traces.Context{Messages: messages}.Validate(), want)
	}
	assert.NoError(t, traces.Context{Messages: []*traces.Message{user, call, result}}.Validate())
}
