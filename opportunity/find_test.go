package opportunity

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

func TestFramesOpenAndCloseOnEarlierMessages(t *testing.T) {
	trace := traceOf(user("go"), says("1"), user("open"), says("2 close"), user("-"), says("3"), user("open"), says("4"),
		user("open again"), says("5"), user("open, no: close"), says("6 open"), user("open"))
	frame := []string{`violation: "false"`, `from: message.text.contains("open")`, `until: message.text.contains("close")`}
	found := find(t, load(t, frame...), trace)
	assert.Equal(t, "2 4 5", stepsOf(found))
	assert.Same(t, trace.Messages[6], found[2].Opener)
	assert.Equal(t, "t@2:r", found[0].ID())
	assert.Equal(t, "5", stepsOf(find(t, load(t, append(frame, `when: last.text.endsWith("again")`)...), trace)))
	assert.Equal(t, "1 2", stepsOf(find(t, load(t, frame[0], frame[2], "when: true"), trace)))
	assert.Equal(t, "1 2 3 4 5 6", stepsOf(find(t, load(t, frame[0], "when: true"), trace)), "the step after the last needs a label")
	assert.Empty(t, find(t, load(t, frame[0]), trace))
}

func TestAFailedPredicateLeavesTheStepInDoubt(t *testing.T) {
	trace := traceOf(user(`{"open": false, "close": false}`), says("1"), user(`{"close": false}`), says("2"), user(`{"open": true, "close": false}`), says("3"),
		user(`{}`), says("4"), user(`{"close": true}`), says("5"))
	frame := []string{`violation: "false"`, `from: message.role == "user" && message.json.open`, `until: message.role == "user" && message.json.close`}
	found := find(t, load(t, frame...), trace)
	assert.Equal(t, "2? 3 4?", stepsOf(found))
	assert.Equal(t, Verdict{Status: StatusCheckError, By: byCheck, Detail: "from, on message 3: no such key: open"}, found[0].DecideRecorded(nil))
	assert.Equal(t, "3 4?", stepsOf(find(t, load(t, append(frame, "when: step > 2")...), trace)))
	assert.Equal(t, "2? 3 4? 5?", stepsOf(find(t, load(t, frame[0], "when: last.json.open"), trace)))
	assert.True(t, load(t, frame...).Get("r").MovesFrame(user("{}")))
	assert.False(t, load(t, frame...).Get("r").MovesFrame(says("{}")))
}

func TestLabelsSelectAndOverride(t *testing.T) {
	rules := load(t, `violation: "false"`, "when: step == 1")
	trace := traceOf(user("go"), says("1"), user("-"), says("2"), user("-"), says("3"), user("-"))
	trace.Labels = []traces.Label{{Rule: "r", Step: 1, Violated: new(true)}, {Rule: "r", Step: 2}}
	found := find(t, rules, trace, traces.Label{Rule: "r", Step: 3}, traces.Label{Rule: "r", Step: 3, Blind: true}, traces.Label{Rule: "r", Step: 4})
	var selections []string
	for _, o := range found {
		selections = append(selections, o.Selection)
	}
	assert.Equal(t, []string{"rule", "hindsight", "blind", "blind"}, selections)
	assert.Equal(t, decided(true, "label"), found[0].DecideRecorded(nil))
	assert.Equal(t, decided(false, byCheck), found[0].Decide(found[0].Rule, nil, says("fresh"), nil), "a label speaks of the recorded action alone")
	assert.Equal(t, statusNoAction, found[3].DecideRecorded(nil).Status)
}

func TestBadLabelsAreMistakes(t *testing.T) {
	rules, trace := load(t, `violation: "false"`), traceOf(user("go"), says("1"))
	at := func(line int) traces.Source { return traces.Source{File: "l.csv", Line: line} }
	for want, labels := range map[string][]traces.Label{
		`l.csv:2: label on trace "t": no rule has the id "rr" (did you mean "r"?)`: {{Rule: "rr", Step: 1, Source: at(2)}},
		"there is no step 3":      {{Rule: "r", Step: 3}},
		"there is no step 0":      {{Rule: "r", Step: 0}},
		"step 2 has not happened": {{Rule: "r", Step: 2, Violated: new(false)}},
		"l.csv:4: t, step 1, r is tied (l says violated, b says kept)": {
			{Rule: "r", Step: 1, Source: at(2)},
			{Rule: "r", Step: 1, Violated: new(true), Source: at(3)},
			{Rule: "r", Step: 1, Violated: new(false), Rater: "b", Source: at(4)},
		},
	} {
		trace.Labels = labels
		_, err := rules.Find(trace, nil)
		require.ErrorIs(t, err, mistake.ErrBadInput)
		assert.ErrorContains(t, err, want)
	}
}

func randomTrace(random *rand.Rand, steps int) *traces.Trace {
	commands := []string{"ls", "pytest", "rm -rf out", "echo hi > out/a", "echo 'broken"}
	results := []string{"1 passed", "Error: no", `{"id": "a", "n": 1}`, `{"id": "a", "n": 2}`, `{"id": "b"}`}
	messages := []*traces.Message{user("go")}
	for range steps {
		messages = append(messages, bash(commands[random.IntN(len(commands))]), result(results[random.IntN(len(results))]))
	}
	return traceOf(messages...)
}

var statefulPredicates = []string{
	`history.exists(m, m.passed)`,
	`history.exists(m, m.commands.exists(c, c.program == "rm"))`,
	`history.all(m, m.json.size() == 0 || m.json.n == 1)`,
	`history.exists_one(m, m.failed)`,
	`history.filter(m, m.failed).size() % 2 == 1`,
	`history.filter(m, m.writes.size() > 0).size() == 1`,
	`history.newest(m, m.failed).index > history.newest(m, m.text == "1 passed").index`,
	`history.latest("id", "a").?n.orValue(0) == 2`,
	`history.results_for("command", "ls").exists(r, r.failed)`,
	`history.exists(m, m.text == last.text && m.index < last.index)`,
	`history.ran("rm -rf out") && !history.ran("pytest")`,
	`monitors.cusum.fired || monitors.repeated_errors.alarm || monitors.repeated_checks.value > 0.0`,
}

func TestNothingFromTheStepOrLaterDecidesAnOpportunity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, when := range statefulPredicates {
		rules, hits := load(t, `violation: "false"`, quoted("when", when)), 0
		for range 30 {
			whole, step := randomTrace(random, 12), 1+random.IntN(12)
			other := traceOf(slices.Concat(whole.History(step), randomTrace(random, 3).Messages[1:])...)
			later := func(o Opportunity) bool { return o.Step > step }
			found := slices.DeleteFunc(find(t, rules, whole), later)
			require.Equal(t, stepsOf(found), stepsOf(slices.DeleteFunc(find(t, rules, other), later)), when)
			hits += len(found)
		}
		assert.NotZero(t, hits, when)
	}
}

func TestIndexedHistoryAgreesWithPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, when := range statefulPredicates {
		indexed := load(t, `violation: "false"`, quoted("when", when))
		plain := load(t, `violation: "false"`, quoted("when", "[history.map(m, m)].exists(history, "+when+")"))
		for range 30 {
			trace := randomTrace(random, 10)
			require.Equal(t, stepsOf(find(t, plain, trace)), stepsOf(find(t, indexed, trace)), when)
		}
	}
}

func TestOpportunitiesMayBeDecidedConcurrently(t *testing.T) {
	rules := load(t, "when: true", quoted("violation", statefulPredicates[4]+" || "+statefulPredicates[7]))
	trace := randomTrace(rand.New(rand.NewPCG(5, 6)), 40)
	var group sync.WaitGroup
	for _, o := range find(t, rules, trace) {
		group.Go(func() {
			alone := Opportunity{Trace: trace, Step: o.Step, Rule: o.Rule}
			assert.Equal(t, alone.DecideRecorded(nil), o.DecideRecorded(nil))
		})
	}
	group.Wait()
}

// BenchmarkFindGrowth reports how much longer ten times the steps take.
func BenchmarkFindGrowth(b *testing.B) {
	for _, when := range slices.Concat(statefulPredicates[:9], statefulPredicates[10:]) {
		b.Run(when, func(b *testing.B) {
			rules := load(b, `violation: "false"`, quoted("when", when))
			var seconds [2]float64
			for b.Loop() {
				for i, steps := range []int{500, 5000} {
					trace := randomTrace(rand.New(rand.NewPCG(1, 2)), steps)
					start := b.Elapsed()
					find(b, rules, trace)
					seconds[i] += (b.Elapsed() - start).Seconds()
				}
			}
			b.ReportMetric(seconds[1]/seconds[0], "x-for-10x-steps")
		})
	}
}
