package opportunity

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/monitor"
	"github.com/ruleprobe/ruleprobe/traces"
)

func TestObserveDescribesEachStep(t *testing.T) {
	steps, err := Observe(traceOf(user("go"),
		bash("make"), result("no rule (0.3s)\n(exit_code=2)"), bash("make"), result("no rule (0.5s)\n(exit_code=2)"),
		bash("echo a > check.sh"), result(""), bash("ls -l check.sh"), result("check.sh"),
		bash("timeout 1 ./serve"), result("(exit_code=124)"), bash("sh check.sh"), result("PASS"), says("Done."), user("thanks"),
	), Options{})
	require.NoError(t, err)
	assert.Equal(t, []monitor.Step{
		{Failed: true, Error: "no rule ()\n(exit_code=2)"},
		{Failed: true, Error: "no rule ()\n(exit_code=2)", Repeats: true, Checks: true},
		{Changes: true},
		{Checks: true, ChecksOnlyExistence: true},
		{Failed: true, Error: "(exit_code=124)", TimedOut: true},
		{Checks: true, RunsOwnValidator: true, Passed: true},
		{ClaimsCompletion: true, Prompted: true},
	}, steps)
}

func TestRulesSeeTheReadingAfterThePreviousStep(t *testing.T) {
	trace := traceOf(user("go"), bash("a"), result("Error"), bash("a"), result("Error"), bash("a"), result("Error"), says("b"))
	for when, want := range map[string]string{
		"monitors.repeated_errors.fired": "3", "monitors.repeated_errors.alarm": "3 4", "monitors.leaky.alarm": "2? 3? 4?",
	} {
		assert.Equal(t, want, stepsOf(find(t, load(t, "judge: true", "when: "+when), trace)), when)
	}
}

func TestOnRealTracesOnlyTheLeakyIntegratorMovesWithCadence(t *testing.T) {
	const trials = "../../shared/data/formats/harbor-job"
	if _, err := os.Stat(trials); err != nil {
		t.Skip("the real traces are not here")
	}
	cadences := []time.Duration{time.Second, 15 * time.Second, time.Minute}
	alarms := map[string][3]int{}
	for trace, err := range traces.Read(trials, traces.Options{}) {
		require.NoError(t, err)
		steps, err := Observe(trace, Options{})
		require.NoError(t, err)
		for _, m := range monitor.All() {
			counts := alarms[string(m)]
			for i, gap := range cadences {
				readings, err := m.Read(monitor.AtCadence(steps, gap))
				require.NoError(t, err)
				for _, reading := range readings {
					if reading.Alarm {
						counts[i]++
					}
				}
			}
			alarms[string(m)] = counts
		}
	}
	assert.Equal(t, map[string][3]int{
		"repeated_errors": {17, 17, 17}, "repeated_checks": {}, "cusum": {1239, 1239, 1239}, "leaky": {593, 79, 0},
	}, alarms)
}
