package opportunity_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

func TestARuleThatNamesTasksIsFoundWhereverItHolds(t *testing.T) {
	for when, want := range map[string]string{
		`trace.task == "a"`:                             "a",
		`step == 1 && "b" == trace.task`:                "b",
		`trace.task in ["a", one]`:                      "ac",
		`trace.task in some`:                            "bc",
		`trace.task == "a" || trace.id == "run-b"`:      "ab",
		`trace.task == "a" || trace.id == "run-a"`:      "a",
		`trace.scaffold == "s" && trace.task == one`:    "c",
		`trace.task == "a" || step == 1`:                "abc",
		`trace.task != "a"`:                             "bc",
		`!(trace.task == "a")`:                          "bc",
		`(trace.task == "a") == false`:                  "bc",
		`trace.task in ["a", last.text]`:                "ab",
		`trace.task in {"a": 1}`:                        "a",
		`trace.task == "a" ? false : trace.task == "b"`: "b",
	} {
		text := fmt.Sprintf("constants: {one: c, some: [b, c]}\nrules: [{id: r, statement: S, implication: I, when: %q, violation: size(action.calls) > 0, probe: {accept: [x]}}]", when)
		rules, err := opportunity.Load([]opportunity.File{{Name: "rules.yaml", Text: []byte(text)}}, opportunity.Options{})
		require.NoError(t, err, when)
		got := ""
		for _, task := range []string{"a", "b", "c"} {
			messages := []*traces.Message{{Role: traces.User, Text: "b"}, {Role: traces.Assistant, Text: "Done."}}
			found, err := rules.Find(&traces.Trace{ID: "run-" + task, Task: task, Scaffold: "s", Messages: messages}, nil)
			require.NoError(t, err)
			for range found {
				got += task
			}
		}
		assert.Equal(t, want, got, when)
	}
}
