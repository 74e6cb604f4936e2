package traces_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

func callAndResult(id string) []*traces.Message {
	return []*traces.Message{{Role: traces.Assistant, Calls: []traces.Call{{ID: id, Name: "bash"}}}, {Role: traces.ToolResult, CallID: id, Tool: "bash", Text: id}}
}

func contextsOfALongTrace(t *testing.T) (contexts []traces.Context) {
	trace := &traces.Trace{Messages: []*traces.Message{{Role: traces.User, Text: "Go."}}}
	for step := range 200 {
		trace.Messages = append(trace.Messages, callAndResult(fmt.Sprint("c", step))...)
	}
	for step := range trace.Steps() {
		context, err := trace.Context(step + 1)
		require.NoError(t, err)
		contexts = append(contexts, context)
	}
	return contexts
}

func TestFoldTakesUpOnlyWhatIsShared(t *testing.T) {
	type key struct{}
	read := 0
	join := func(text string, more []*traces.Message) string {
		for _, m := range more {
			text, read = text+m.Text, read+1
		}
		return text
	}
	contexts := contextsOfALongTrace(t)
	for _, context := range contexts {
		traces.Fold(key{}, context.Messages, "", join)
	}
	assert.Less(t, read, 25*len(contexts))
	messages := contexts[100].Messages
	for i := range messages {
		edited := slices.Clone(messages)
		edited[i] = &traces.Message{Text: "edited"}
		assert.Equal(t, join("", edited), traces.Fold(key{}, edited, "", join))
	}
}

func TestValidateKnowsTheEarlierCallsOfALongContextAndNoLaterOnes(t *testing.T) {
	messages := contextsOfALongTrace(t)[100].Messages
	for id, valid := range map[string]bool{"c0": false, "c98": false, "c99": false, "c100": true, "c150": true} {
		err := traces.Context{Messages: slices.Concat(messages, callAndResult(id))}.Validate()
		assert.Equal(t, valid, err == nil, id)
	}
}
