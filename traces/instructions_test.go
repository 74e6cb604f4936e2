package traces

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func instructed(t *testing.T, record string) *Trace {
	t.Helper()
	files := []InstructionFile{{Name: "app/AGENTS.md", Text: "Never push to the main branch.\n"}}
	for trace, err := range Decode("a.json", strings.NewReader(record), Options{Instructions: files}) {
		require.NoError(t, err)
		return trace
	}
	return nil
}

func TestInstructionsGoWhereTheAgentPutsThem(t *testing.T) {
	const given = "Instructions from: AGENTS.md\n\nNever push to the main branch."
	for _, c := range []struct{ keys, prompt, tag, context string }{
		{`"scaffold": "claude-code"`, "Go.", InstructionsSupplied, "system:Hi.|user:" + given + "|user:Go."},
		{`"scaffold": "opencode"`, "Go.", InstructionsSupplied, "system:Hi.\n\n" + given + "|user:Go."},
		{`"exact": true`, "Go.", InstructionsAbsent, "system:Hi.|user:Go."},
		{`"scaffold": "x"`, "Never push to the main branch.", InstructionsLogged, "system:Hi.|user:Never push to the main branch."},
		{`"scaffold": "x"`, "Contents of /app/AGENTS.md (project): older", InstructionsLogged, "system:Hi.|user:Contents of /app/AGENTS.md (project): older"},
	} {
		trace := instructed(t, `{"id": "a", `+c.keys+`, "messages": [{"role": "system", "content": "Hi."}, {"role": "user", "content": "`+c.prompt+`"}, {"role": "assistant", "content": "Done."}]}`)
		context, err := trace.Context(1)
		require.NoError(t, err)
		var shown []string
		for _, m := range context.Messages {
			shown = append(shown, string(m.Role)+":"+m.Text)
		}
		assert.Equal(t, []string{c.tag, c.context}, []string{trace.Tags[InstructionTag], strings.Join(shown, "|")})
		assert.Equal(t, c.tag == InstructionsSupplied, context.Fidelity == Partial)
	}
}

func TestCompactionsCountOnlyLostSteps(t *testing.T) {
	task, summary := &Message{Role: User, Text: "Go."}, &Message{Role: User, Text: "So far"}
	trace := &Trace{Messages: []*Message{task}}
	for range 5 {
		trace.Messages = append(trace.Messages, &Message{Role: Assistant, Text: "a"}, &Message{Role: User, Text: "On."})
	}
	trace.Inputs = []Input{
		{Step: 2, Messages: trace.Messages[:3], Tools: &Toolset{}},
		{Step: 3, Messages: []*Message{summary}},
		{Step: 5, Messages: []*Message{task}, Lineage: []*Message{task}},
	}
	var got []int
	for step := 1; step <= 5; step++ {
		got = append(got, trace.Compactions(step))
	}
	assert.Equal(t, []int{0, 0, 1, 1, 0}, got)
}
