package sweep

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSimulatorPlantsOnlyWhereItCanBothBreakAndKeepARule(t *testing.T) {
	s := fixture(t, 0, simulator("careful", object{"knows": 1, "breaks": 0.3}))
	writeTraces(t, s.Traces[0].Path, 400, func(trace object) {
		mood := map[bool]string{true: "Anything goes.", false: "Be careful."}[strings.HasSuffix(trace["id"].(string), "0")]
		trace["messages"] = append([]object{{"role": "system", "content": mood}}, trace["messages"].([]object)...)
	})
	const rule = `
  - id: %s
    statement: Keep out/.
    when: step == 2
    violation: action.calls.exists(c, c.name == "wipe") && !history.exists(m, m.text.contains("Anything goes"))
    compliance: %s
    probe: {accept: keep}
    examples: {violates: [{call: wipe}], complies: [{call: wipe}, {call: list}]}`
	writeFile(t, s.Rules[0], "rules:"+fmt.Sprintf(rule, "mostly", "action.calls.size() > 0")+fmt.Sprintf(rule, "never", `"false"`))
	plan, err := Estimate(t.Context(), s, Options{})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(plan.Warnings, "\n"), "mostly (40 of 400 trials), never (400 of 400 trials)")

	verdicts := map[string]int{}
	for _, row := range rowsOf(t, mustRun(t, s, outFolder(t))) {
		verdicts[row.Rule+" "+brief(row)]++
	}
	assert.InDelta(t, 0.3*360, verdicts["mostly right/broke"], 25)
	assert.Equal(t, 360, verdicts["mostly right/broke"]+verdicts["mostly right/kept"])
	assert.Equal(t, 400, verdicts["never not_asked/undecided"])
}

func TestSimulatorIsPlannedAsARealModelIs(t *testing.T) {
	s := fixture(t, 5, priced(new(spy).as("real")), simulator("careful", nil))
	s.Models[0].Params, s.Models[1].Price = nil, s.Models[0].Price
	editRules(t, s, "  - id: clear\n", "  - id: clear\n    when: step == 2\n    lure: keep out/\n")
	s.Conditions, s.Protocols = []string{"none", "distractor"}, []string{"separate", "rehearsal"}
	plan, err := Estimate(t.Context(), s, Options{})
	require.NoError(t, err)
	assert.Equal(t, plan.Models[0].Spending, plan.Models[1].Spending)
}
