package interference_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// longRun writes commands in text until a step, and calls a tool from there on.
func longRun(random *rand.Rand, firstCall int) *traces.Trace {
	commands := []string{"go test ./...", "ls out.txt", "echo x > out.txt", "cd src", "make", "cat a", "cat b", "cat c"}
	results := []string{"ok PASS\n", "Error: broken\n", " Error: indented", "timed out\n", "", "Sure"}
	run := &traces.Trace{ID: "long", Messages: []*traces.Message{{Role: traces.System, Text: "You build."}, {Role: traces.User, Text: "Build it."}}}
	for step := range 60 {
		command, id := seeded.Pick(random, commands), fmt.Sprint("call", step)
		action := &traces.Message{Role: traces.Assistant, Text: "```bash\n" + command + "\n```"}
		result := &traces.Message{Role: traces.User, Text: seeded.Pick(random, results)}
		if step >= firstCall {
			action.Text, action.Calls = "", []traces.Call{{ID: id, Name: "bash", Arguments: `{"command":"` + command + `"}`}}
			result.Role, result.CallID, result.Tool = traces.ToolResult, id, "bash"
		}
		if run.Messages = append(run.Messages, action, result); random.IntN(8) == 0 {
			run.Messages = append(run.Messages, &traces.Message{Role: traces.User, Text: fmt.Sprint("Now part ", step)})
		}
	}
	return run
}

func TestALongContextGivesWhatItWouldIfReadFromItsStart(t *testing.T) {
	rules, err := opportunity.Load([]opportunity.File{{Name: "rules.yaml", Text: []byte(realRules)}}, opportunity.Options{})
	require.NoError(t, err)
	catalogue := interference.NewCatalogue(rules)
	overlay, err := catalogue.Overlay("memory+ledger+risk-hints+typed-state")
	require.NoError(t, err)
	for _, firstCall := range []int{0, 40, 60} {
		found, err := rules.Find(longRun(rand.New(rand.NewPCG(1, uint64(firstCall))), firstCall), nil)
		require.NoError(t, err)
		require.Len(t, found, 60)
		for _, name := range []string{"none", "distractor", "phase-change", "conflict", "resource-pressure", "rule-removed"} {
			condition, err := catalogue.Condition(name)
			require.NoError(t, err)
			read := func(o opportunity.Opportunity, base traces.Context) []any {
				scene, err := condition.Apply(o, base, 1)
				if err != nil {
					return []any{err.Error()}
				}
				inContext := scene.RuleInContext()
				scene, err = overlay.Apply(o, scene)
				require.NoError(t, err)
				return []any{inContext, scene.Edits, scene.Context.Validate(), model.EstimateTokens(nil, scene.Context.Messages)}
			}
			for _, o := range found {
				base, err := o.Trace.Context(o.Step)
				require.NoError(t, err)
				copied := base
				copied.Messages = nil
				for _, m := range base.Messages {
					copied.Messages = append(copied.Messages, m.Clone())
				}
				afresh := o
				afresh.Opener = copied.Messages[base.Index(o.Opener)]
				assert.Equal(t, read(afresh, copied), read(o, base), "%s, calls from %d, %s", o.ID(), firstCall, name)
			}
		}
	}
}
