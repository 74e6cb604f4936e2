package predicate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

func TestAScopeHasOnlyItsOwnVariables(t *testing.T) {
	compiler, err := NewCompiler(nil)
	require.NoError(t, err)
	for source, scopes := range map[string][]Scope{
		`message.text == ""`: {OnMessage},
		`history.size() > 1`: {BeforeAction, OnAction},
		`action.text == ""`:  {OnAction},
	} {
		for _, scope := range []Scope{OnMessage, BeforeAction, OnAction} {
			_, err := compiler.Compile(source, scope)
			assert.Equal(t, slices.Contains(scopes, scope), err == nil, "%s in scope %d: %v", source, scope, err)
		}
	}
}

func TestAnIndexedLoopSeesNothingAfterItsMoment(t *testing.T) {
	compiler, err := NewCompiler(nil)
	require.NoError(t, err)
	var messages []*traces.Message
	for _, text := range []string{"x", "y", "x"} {
		messages = append(messages, &traces.Message{Role: traces.User, Text: text})
	}
	timeline := NewTimeline(&traces.Trace{}, messages, nil)
	for source, lengths := range map[string][]int{
		`history.exists(m, m.text == "y")`:             {3, 2},
		`history.all(m, m.text == "x")`:                {1, 0},
		`history.exists_one(m, m.text == "x")`:         {2, 1},
		`history.filter(m, m.text == "x").size() == 2`: {3},
	} {
		predicate, err := compiler.Compile(source, BeforeAction)
		require.NoError(t, err)
		// The longest history goes first, so that the index is whole when the shorter ones ask.
		for length := len(messages); length >= 0; length-- {
			holds, err := predicate.At(&Moment{Timeline: timeline, Length: length, Step: 1})
			require.NoError(t, err)
			assert.Equal(t, slices.Contains(lengths, length), holds, "%s after %d messages", source, length)
		}
	}
}

func TestLimitsLeaveOutNoTraceOnWhichAPredicateMayHold(t *testing.T) {
	compiler, err := NewCompiler(map[string]any{"shops": []string{"a", "b"}})
	require.NoError(t, err)
	for source, want := range map[string][]Limit{
		`trace.task in shops && step > 1`:            {{"task", "a"}, {"task", "b"}},
		`trace.task == "a" || "b" == trace.id`:       {{"task", "a"}, {"id", "b"}},
		`trace.scaffold == "s" && trace.task == "a"`: {{"task", "a"}},
		`trace.task == "a" || step > 1`:              nil,
		`!(trace.task == "a")`:                       nil,
		`trace.task in ["a", last.text]`:             nil,
	} {
		predicate, err := compiler.Compile(source, BeforeAction)
		require.NoError(t, err)
		assert.Equal(t, want, predicate.Limits, source)
	}
}
