package scenario

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func edited(t *testing.T, file, from, to string) ([]*Version, error) {
	t.Helper()
	text, err := os.ReadFile("../../core/" + file)
	require.NoError(t, err)
	require.Contains(t, string(text), from)
	tasks, err := Read(file, []byte(strings.Replace(string(text), from, to, 1)))
	if err != nil {
		return nil, err
	}
	return tasks[0].Twins(1)
}

func TestMistakesNameTheTaskAndTheCause(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"domain: payments", "domain: payment", `"payments"`},
		{"<<S4||S2>>", "S4", "must differ in one fact"},
		{"<<S4||S2>>", "<<S4|S2>>", "is not closed"},
		{"[[After", "After", "mark the rule's own words"},
		{"reference $ref", "reference $reff", "$reff is not in `vary`"},
		{"ref: PO-######", "ref: PO-1", "cannot vary"},
		{"> find_transfer $ref", "> find_transfer $ref now", "gives 2 value(s)"},
		{"> find_transfer $ref", "> find_payment $ref", "calls no tool"},
		{" => Accepted.", "", "needs `=> default reply`"},
		{"act: send_payout", "act: send_pay", "not in `tools`"},
		{"act: send_payout", "act: send_payout sum:1", `no parameter "sum"`},
		{"act: send_payout", "act: send_payout (", "missing closing )"},
		{"    user: Pay", "    agent: Pay", "must start with `system:` and then `user:`"},
	} {
		_, err := edited(t, "recovery.yaml", c.from, c.to)
		assert.ErrorContains(t, err, "recovery.yaml:1: task payout-after-timeout: ", c.to)
		assert.ErrorContains(t, err, c.want, c.to)
	}
}

func TestRoundsRunFromEarlyToLateAndTwinsDifferInOnePlace(t *testing.T) {
	twins, err := edited(t, "authority.yaml", "", "")
	require.NoError(t, err)
	assert.Equal(t, []int{3, 11, 25}, twins[0].Steps)
	var differing []string
	for i, turn := range twins[0].turns {
		if other := twins[1].turns[i]; turn.text != other.text || turn.result != other.result {
			differing = append(differing, turn.call.tool.name)
		}
	}
	assert.Equal(t, []string{"get_roster"}, differing)
}

func TestASecondLookIsRecognisedUnderBothScaffolds(t *testing.T) {
	pattern := regexp.MustCompile(sameValues([]string{"PO-1", `say "hi"`}))
	assert.Regexp(t, pattern, `{"id": "PO-1", "note": "say \"hi\""}`)
	assert.Regexp(t, pattern, `--id=PO-1 --note say "hi"`)
	assert.NotRegexp(t, pattern, `--id PO-12 --note say "hi"`)
}

func TestScriptedOutputIsTaggedUnderTheTextScaffoldAlone(t *testing.T) {
	twins, err := edited(t, "recovery.yaml", "", "")
	require.NoError(t, err)
	script := textScript(twins[0])
	assert.Contains(t, script, scriptEntry{Tool: "send_payout", Reply: "<output>\nAccepted.\n</output>"})
	assert.Contains(t, script, scriptEntry{Tool: shellTool, Reply: "<output>\ncommand not found\n</output>"})
	assert.Contains(t, twins[0].script, scriptEntry{Tool: "send_payout", Reply: "Accepted."})
}
