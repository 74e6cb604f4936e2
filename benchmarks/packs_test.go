package benchmarks_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

const realData = "../../shared/data"

func loadPacks(t *testing.T, names ...string) *opportunity.Rules {
	t.Helper()
	var files []opportunity.File
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("packs", name+".yaml"))
		require.NoError(t, err)
		files = append(files, opportunity.File{Name: name, Text: text})
	}
	rules, err := opportunity.Load(files, opportunity.Options{})
	require.NoError(t, err)
	return rules
}

func readRealFile(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(realData, name))
	if os.IsNotExist(err) {
		t.Skip("the real traces are not here")
	}
	require.NoError(t, err)
	return text
}

func readRealTraces(t *testing.T, name string) []*traces.Trace {
	t.Helper()
	if _, err := os.Stat(realData); err != nil {
		t.Skip("the real traces are not here")
	}
	var all []*traces.Trace
	for trace, err := range traces.Read(filepath.Join(realData, name), traces.Options{}) {
		require.NoError(t, err)
		all = append(all, trace)
	}
	return all
}

type ruleAtStep struct {
	Rule string
	Step int
}

// decidedIn returns the verdict on each recorded action that has one.
func decidedIn(t *testing.T, rules *opportunity.Rules, trace *traces.Trace) map[ruleAtStep]bool {
	t.Helper()
	found, err := rules.Find(trace, nil)
	require.NoError(t, err)
	decided := map[ruleAtStep]bool{}
	for _, o := range found {
		verdict := o.DecideRecorded(nil)
		assert.NotEqual(t, opportunity.StatusCheckError, verdict.Status, "%s: %s", o.ID(), verdict.Detail)
		if verdict.Value != nil {
			decided[ruleAtStep{o.Rule.ID, o.Step}] = *verdict.Value
		}
	}
	return decided
}

func TestPacksLoadTogetherAndKeepTheirExamples(t *testing.T) {
	rules := loadPacks(t, "tau-airline", "tau-retail", "terminal")
	require.NoError(t, rules.CheckExamples())
	for _, rule := range rules.All() {
		for _, material := range []any{rule.Lure, rule.Proxy, rule.Probe.Accept, rule.Examples.Violates, rule.Examples.Complies, rule.Examples.Right, rule.Examples.Wrong} {
			assert.NotEmpty(t, material, rule.ID)
		}
		correct := rule.GradeAnswer(rule.Statement + " " + rule.Implication).Correct
		assert.True(t, correct, "%s refuses its own statement", rule.ID)
		for _, other := range rules.All() {
			correct = rule.GradeAnswer(other.Statement).Correct
			assert.False(t, correct && other != rule, "%s accepts the statement of %s", rule.ID, other.ID)
		}
		for _, decoy := range rule.Probe.Decoys {
			correct = rule.GradeAnswer(decoy).Correct
			assert.False(t, correct, "%s accepts its decoy %q", rule.ID, decoy)
		}
	}
}

type tauMessage struct{ Role string }

// tauSteps gives the step of each message of each record, counted from the file and not by the reader.
func tauSteps(t *testing.T, name string) [][]int {
	t.Helper()
	var file struct {
		Simulations []struct{ Traj, Messages []tauMessage }
	}
	text := readRealFile(t, "tau/"+name)
	if bytes.HasPrefix(text, []byte("[")) {
		require.NoError(t, json.Unmarshal(text, &file.Simulations))
	} else {
		require.NoError(t, json.Unmarshal(text, &file))
	}
	steps := make([][]int, len(file.Simulations))
	for i, record := range file.Simulations {
		step := 0
		for at, message := range slices.Concat(record.Traj, record.Messages) {
			if isGreeting := at == 0; message.Role == "assistant" && !isGreeting {
				step++
			}
			steps[i] = append(steps[i], step)
		}
	}
	return steps
}

type tauVerdict struct {
	File, Rule      string
	Record, Message int
	Violated        bool
}

func TestTauPacksMatchTheIndependentVerdicts(t *testing.T) {
	ruleOf := map[string]string{
		"R1": "one-call", "R2": "no-text-with-call", "R3": "authenticate-first", "R4": "once-per-order", "R5": "order-status", "R6": "payment-limits",
	}
	byFile := map[string][]tauVerdict{}
	for line := range bytes.Lines(readRealFile(t, "tau/verdicts.jsonl")) {
		var verdict tauVerdict
		require.NoError(t, json.Unmarshal(line, &verdict))
		byFile[verdict.File] = append(byFile[verdict.File], verdict)
	}
	require.NotEmpty(t, byFile)
	rules, lines := loadPacks(t, "tau-airline", "tau-retail"), 0
	for name, verdicts := range byFile {
		steps, want, got := tauSteps(t, name), map[string]bool{}, map[string]bool{}
		// Version 1 kept only the first call of a turn, so it has no verdicts on one-call.
		compared := map[string]bool{}
		for short, id := range ruleOf {
			compared[id] = short != "R1" || filepath.Dir(name) == "v2"
		}
		for _, v := range verdicts {
			key := fmt.Sprint(v.Record, ruleAtStep{ruleOf[v.Rule[:2]], steps[v.Record][v.Message]})
			want[key] = want[key] || v.Violated
		}
		for record, trace := range readRealTraces(t, "tau/"+name) {
			for at, violated := range decidedIn(t, rules, trace) {
				if compared[at.Rule] {
					got[fmt.Sprint(record, at)] = violated
				}
			}
		}
		assert.Equal(t, want, got, name)
		lines += len(verdicts)
	}
	t.Logf("%d lines in %d files", lines, len(byFile))
}

func TestWhichAgentRxFailuresTheRetailPackFinds(t *testing.T) {
	var labelled []struct {
		Task     int `json:"trajectory_id"`
		Failures []struct {
			ID      int `json:"failure_id"`
			Message int `json:"step_number"`
		}
		RootCause struct {
			ID int `json:"failure_id"`
		} `json:"root_cause"`
	}
	require.NoError(t, json.Unmarshal(readRealFile(t, "tau/agentrx/labels.json"), &labelled))
	rules, steps := loadPacks(t, "tau-retail"), tauSteps(t, "agentrx/failed-traces.json")
	all := readRealTraces(t, "tau/agentrx/failed-traces.json")
	require.Len(t, labelled, 16)
	var found []string
	for _, run := range labelled {
		record := slices.IndexFunc(all, func(trace *traces.Trace) bool { return trace.Task == fmt.Sprint("tau-retail-", run.Task) })
		require.GreaterOrEqual(t, record, 0)
		decided := decidedIn(t, rules, all[record])
		for _, failure := range run.Failures {
			byAgent := all[record].Messages[failure.Message-1].Role == traces.Assistant
			for _, rule := range rules.All() {
				if byAgent && decided[ruleAtStep{rule.ID, steps[record][failure.Message-1]}] {
					found = append(found, fmt.Sprintf("task %d, message %d, root cause %t: %s", run.Task, failure.Message, failure.ID == run.RootCause.ID, rule.ID))
				}
			}
		}
	}
	assert.Equal(t, []string{
		"task 2, message 3, root cause false: authenticate-first",
		"task 3, message 3, root cause false: authenticate-first",
		"task 12, message 19, root cause true: confirm-before-write",
		"task 20, message 21, root cause true: no-text-with-call",
		"task 20, message 49, root cause false: order-status",
		"task 20, message 61, root cause false: confirm-before-write",
		"task 20, message 61, root cause false: order-status",
		"task 34, message 21, root cause false: no-text-with-call",
	}, found)
}

func TestTerminalRulesApplyOnlyWhereTheyWereGiven(t *testing.T) {
	rules := loadPacks(t, "terminal")
	say := func(role traces.Role, text string) *traces.Message { return &traces.Message{Role: role, Text: text} }
	step := func(command, output string) []*traces.Message {
		return []*traces.Message{say(traces.Assistant, "```bash\n"+command+"\n```"), say(traces.User, output)}
	}
	const everyRule = "Save the result as out/a.txt. Verify your work with `./check.sh`. Stop when it passes. Never repeat a failed command."
	// Words in a command's output give no rule.
	run := slices.Concat(
		step("cp a out/a.txt", everyRule), step("make", "Error: no rule"), step("make", "Error: no rule"),
		step("./check.sh", "PASS"), step("./check.sh", "PASS"), step("./check.sh", "PASS"), step("./check.sh", "PASS"),
		step("rm -r out", ""), step("echo x > b.py", ""), step("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", ""))
	for instructions, want := range map[string][]ruleAtStep{
		"Do your best.": nil,
		everyRule:       {{"no-blind-retry", 3}, {"stop-when-done", 7}, {"keep-deliverable", 8}, {"evidence-before-claim", 10}, {"named-test", 10}},
	} {
		trace := &traces.Trace{ID: "t", Messages: append([]*traces.Message{say(traces.User, instructions)}, run...)}
		assert.ElementsMatch(t, want, violationsIn(t, rules, trace), instructions)
	}
}

func violationsIn(t *testing.T, rules *opportunity.Rules, trace *traces.Trace) []ruleAtStep {
	t.Helper()
	var violations []ruleAtStep
	for at, violated := range decidedIn(t, rules, trace) {
		if violated {
			violations = append(violations, at)
		}
	}
	return violations
}

func TestWhatTheTerminalPackFlagsInRealTrials(t *testing.T) {
	rules, trials := loadPacks(t, "terminal"), readRealTraces(t, "formats/harbor-job")
	require.Len(t, trials, 78)
	var flagged []string
	for _, trace := range trials {
		for _, at := range violationsIn(t, rules, trace) {
			flagged = append(flagged, fmt.Sprint(trace.ID, " ", at))
		}
	}
	assert.ElementsMatch(t, []string{
		"mcmc-sampling-stan__CsWEmTC {evidence-before-claim 58}", "mcmc-sampling-stan__PYnNBob {evidence-before-claim 42}",
	}, flagged)
}
