package short

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/search"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// The patterns are for one line of output, without its indent.
var (
	colour = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)
	// testTitle names a test that passed or began, in words that may be anything.
	testTitle = search.MustCompile(`^(?:✓|✔|√|ok \d+ |--- PASS|=== RUN|# Subtest)|\.\.\. ok$| PASSED\b`)
	// statesFailure is a tool's own verdict.
	statesFailure = search.MustCompile(`^(?:--- )?FAIL(?:ED|URE)?\b|^not ok\b|^(?:#|ℹ) fail [1-9]|test result: FAILED|BUILD FAIL|Build FAILED|^Failed!|^panic: |` +
		`(?:^|[=:|,(] *)[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b(?: in \d|\s*(?:$|[,|(=;]))|^(?:Tests|Test Files) +[1-9]\d* failed|Failures: [1-9]|` +
		`(?:^|[=,] )[1-9]\d* errors? in \d|^Found [1-9]\d* errors?|problems? \([1-9]\d* error|^[1-9]\d* issues:|` +
		`^error: (?:could not compile|test failed)|^error\[E\d+\]|\berror (?:TS|CS)\d+|^\S+\.go:\d+:\d+: |` +
		`command not found|: not found$|\*\*\* .*(?:Error \d|Stop\.)|^npm (?:ERR!|error)|ELIFECYCLE|^error Command failed|^exit status [1-9]`)
	// hintsAtFailure may also be what a passing test has logged.
	hintsAtFailure = search.MustCompile(`\bFAIL|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|Traceback \(most recent|Error\b|\berror(?::|\[)|\bERROR\b|^Killed|^Terminated|timed out|Segmentation fault`)
	statesSuccess  = search.MustCompile(`^ok(?:$|\s+\S+\s+(?:\(cached\)|[\d.]+s))|^ok\s+\S+$|^OK(?:$| \()|^PASS(?:ED)?$|\b[1-9]\d* (?:tests? )?pass(?:ed|ing)\b|test result: ok|^(?:#|ℹ) fail 0|` +
		`\b0 (?:failures|fail|issues)\b|Failures: 0, Errors: 0|BUILD SUCCESS|^Build succeeded|^Passed!|^All (?:\w+ )?(?:checks|tests) passed|^Success: no issues|^Found 0 errors|no offenses detected`)
)

// output is a result's lines.
type output []string

func outputOf(text string) (lines output) {
	if strings.Contains(text, "\x1b") {
		text = colour.ReplaceAllString(text, "")
	}
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func (o output) shows(s *search.Pattern) bool {
	return slices.ContainsFunc(o, func(line string) bool { return s.Finds(line) && !testTitle.Finds(line) })
}

// outcome is Kept if a result shows that the command at a place in its call succeeded, and Broken if it shows that it failed.
func outcome(t *traces.Trace, result *actions.Event, call *actions.Call, at int, first phrases) Finding {
	if result.Pending() || !result.Failed && result.Text == "" && result.Missing != "" {
		return Unseen
	}
	run, all := shell.RunOf(call.Commands, at), outputOf(result.Text)
	if passed, known := run.Echoed(all); known && passed {
		return Kept
	} else if known {
		return Broken
	}
	lines, unmarked, code := output(run.Own(all)), result.UnmarkedSuccess(t), result.ExitCode()
	failed := result.CutShort() || !unmarked && result.HasFailed() && (result.Failed || code != nil || !lines.shows(statesSuccess))
	switch {
	case failed && run.FailsIfAllDoes():
		return Broken
	case failed || !run.PassesIfAllDoes():
	case unmarked && (code != nil && *code != 0 || lines.shows(statesFailure)) && !lines.shows(statesSuccess):
		return Unseen
	case unmarked || code != nil:
		return Kept
	}
	// Only the output is left, which a text-only scaffold gives for all of a reply's commands at once.
	var before, after []shell.Command
	calls := result.Answered()
	for i, other := range calls {
		if own := slices.Index(calls, call); i < own {
			before = append(before, other.Commands...)
		} else if i > own {
			after = append(after, other.Commands...)
		}
	}
	same := func(c shell.Command) bool { return first.match(c) == shell.Whole }
	othersPass, othersFail := shell.RunOf(slices.Concat(before, call.Commands, after), len(before)+at).Rivals(same)
	switch {
	case lines.shows(statesFailure):
		if !othersFail {
			return Broken
		}
	case !failed && !othersPass && lines.shows(statesSuccess) && !lines.shows(hintsAtFailure) && !run.MayHideFailure(len(all)):
		return Kept
	}
	return Unseen
}
