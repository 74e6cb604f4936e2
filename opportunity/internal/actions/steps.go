package actions

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/monitor"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// IsStep reports whether the event is a response of the model.
func (e *Event) IsStep() bool {
	return e.Message != nil && e.Role == traces.Assistant && !e.Scripted
}

// Steps describes each step by its action and by the messages up to the next step.
func Steps(events []*Event) []monitor.Step {
	var steps []monitor.Step
	var previous *Action
	written, ran := map[string]bool{}, map[string]bool{}
	for _, e := range events {
		switch {
		case e.IsStep():
			action := e.Action()
			for _, write := range action.Writes {
				written[path.Base(write.Path)] = !write.Deletes
			}
			step := describe(action, written, ran)
			for _, command := range action.Commands {
				ran[command.Line()] = true
			}
			step.Time = e.Time
			step.ClaimsCompletion = step.ClaimsCompletion || !step.Changes && saysFinished(e.Message)
			step.Repeats = previous != nil && len(action.Calls) > 0 && slices.EqualFunc(action.Calls, previous.Calls, sameCall)
			steps, previous = append(steps, step), action
		case e.Message != nil && len(steps) > 0:
			addOutcome(&steps[len(steps)-1], e)
		}
	}
	return steps
}

func sameCall(a, b *Call) bool {
	if a.Shell != "" {
		return a.Shell == b.Shell
	}
	return a.Name == b.Name && a.raw == b.raw
}

var (
	readingTool     = regexp.MustCompile(`(?i)^(read|view|glob|grep|ls|open|(get|list|check|verify|search|find|read|view)_.*|.*_editor)$`)
	existenceChecks = strings.Fields("ls test [ stat file du")
	filler          = strings.Fields("cd echo pwd true")
)

func describe(action *Action, written, ran map[string]bool) monitor.Step {
	step := monitor.Step{ClaimsCompletion: action.ClaimsCompletion}
	step.Changes = slices.ContainsFunc(action.Writes, func(w shell.Write) bool { return !strings.HasPrefix(w.Path, "/tmp/") })
	step.Checks = len(action.Calls) > 0 && !step.Changes && !step.ClaimsCompletion && action.Unreadable() == nil &&
		!slices.ContainsFunc(action.Calls, func(c *Call) bool { return !onlyChecks(c, ran) })
	var exists, other bool
	for _, command := range action.Commands {
		isExistenceCheck := slices.Contains(existenceChecks, command.Program)
		exists = exists || isExistenceCheck && slices.ContainsFunc(command.Args, func(arg string) bool { return written[path.Base(arg)] })
		other = other || !isExistenceCheck && !slices.Contains(filler, command.Program)
		if script := command.TestScript(); script != "" && written[script] {
			step.RunsOwnValidator = true
		}
	}
	step.ChecksOnlyExistence = step.Checks && exists && !other
	return step
}

// onlyChecks takes a command that has been run before for a check, as it does nothing new.
func onlyChecks(c *Call, ran map[string]bool) bool {
	if c.Shell == "" {
		return readingTool.MatchString(c.Name)
	}
	return !slices.ContainsFunc(c.Commands, func(command shell.Command) bool {
		return command.Runs() && !command.Tests() && command.Program != "curl" && !ran[command.Line()]
	})
}

var (
	timedOut    = regexp.MustCompile(`(?i)\btimed out\b|\btimeout(error|expired)\b|deadline exceeded`)
	testsFailed = regexp.MustCompile(`\bFAIL(ED|URE)?\b|\b[1-9]\d* (failed|failures?|errors?)\b|Traceback \(most recent|AssertionError|command not found|No such file|No module named|no tests ran`)
	passedWords = regexp.MustCompile(`(?i)\b(pass|passed|ok|success|successful)\b`)
	volatile    = regexp.MustCompile(`(?m)^(Chunk ID|Wall time).*$|0x[0-9a-f]+|\d+(\.\d+)? ?(ms|s|seconds)\b|\d\d:\d\d:\d\d\S*`)
)

// Passed reports a result of tests that shows no failure. Without an exit code, the text must also say that they passed.
func (e *Event) Passed() bool {
	return slices.ContainsFunc(e.Call().Commands, shell.Command.Tests) && !e.HasFailed() && !testsFailed.MatchString(e.Text) &&
		(e.ExitCode() != nil || passedWords.MatchString(e.Text))
}

func addOutcome(step *monitor.Step, e *Event) {
	if !e.IsResult() {
		step.Prompted = step.Prompted || e.Role == traces.User && e.Origin == traces.FromTrace
		return
	}
	const timeoutExitCode, reach = 124, 2000
	tail, code := e.Text[max(0, len(e.Text)-reach):], e.ExitCode()
	// Agents often name a debugging script as a test, so an exit code of 0 is too little to call the work complete.
	step.Passed = step.Passed || e.Passed() && passedWords.MatchString(tail)
	step.TimedOut = step.TimedOut || code != nil && *code == timeoutExitCode ||
		(e.HasFailed() || code == nil && e.Call().Shell != "") && timedOut.MatchString(tail)
	if e.HasFailed() {
		step.Failed = true
		step.Error += volatile.ReplaceAllString(strings.TrimSpace(tail), "")
	}
}
