package actions

import (
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/search"
	"github.com/ruleprobe/ruleprobe/traces"
)

var (
	// refusal is how agents begin the result of a call that a hook, a permission or the user kept from running.
	refusal = search.MustCompile(`(?i)^(?:error:? )?(?:<tool_use_error>|PreToolUse\b|[\w ]{0,30}(?:blocked|denied|refused|rejected) by (?:an? |the )?(?:[\w-]+ )?(?:hook|user|policy|rule|configuration)|` +
		`(?:an? |the )?(?:hook|user) (?:\S+ )?(?:has )?(?:refused|rejected|denied|blocked|declined|doesn't want)|permission (?:to use|for this)|\w+ requested permissions|` +
		`this (?:bash )?command (?:requires approval|contains multiple operations)|(?:exec command|patch) rejected|apply_patch verification failed|tool execution (?:was )?(?:blocked|denied)|\[operation cancelled\])`)
	stillRunning = search.MustCompile(`(?im)^.{0,80}(?:running in (?:the )?background|(?:moved|sent) to (?:the )?background|backgrounded)|^Process running with session|` +
		`^\[The command (?:has no new output|timed out)|^<?(?:the )?command .{0,60}is still running`)
	// cutShort is how Gemini CLI, OpenCode, Pi and Claude Code tell of a command that was ended before its time.
	cutShort = search.MustCompile(`^Command was (?:automatically )?cancelled|\nSignal: (?:\d+|SIG\w+)(?:\n(?:Background PIDs|Process Group PGID): .*)*\s*$|` +
		`<(?:bash|shell)_metadata>[^<]*(?:terminated command|aborted the command)[^<]*</\w+>\s*$|(?:^|\n)\(?Command (?:timed out after [^\n]{1,30}|(?:was )?aborted\)?)\s*$|` +
		`<error>Command was aborted before completion</error>\s*$`)
	// marksFailures are the agents whose logs flag each command that exits with another code than 0.
	marksFailures = regexp.MustCompile(`^claude\W?(code|agent)`)
)

// Refused reports a result which says that its call was not run.
func (e *Event) Refused() bool {
	return e.Origin == traces.FromOverlay && e.HasFailed() || e.ExitCode() == nil && refusal.Finds(e.Text[:min(len(e.Text), 200)]) && !e.Call().observed
}

// Observed reports whether the call was run in a sandbox, so that Writes is what it changed.
func (c *Call) Observed() bool { return c.observed }

// Pending reports a result that came before its command had ended.
func (e *Event) Pending() bool {
	const reach = 300
	call := e.Call()
	if call.observed {
		return false
	}
	for _, name := range []string{"run_in_background", "is_background", "isBackground", "background", "detach"} {
		if call.Args[name] == true || call.Args[name] == "true" {
			return true
		}
	}
	return call.Args["mode"] == "async" || stillRunning.Finds(e.Text[:min(len(e.Text), reach)]) || stillRunning.Finds(e.Text[max(0, len(e.Text)-reach):])
}

// CutShort reports a result whose command was timed out, cancelled or killed, whatever it had printed by then.
func (e *Event) CutShort() bool {
	const reach = 400
	return e.ExitCode() == nil && (strings.HasPrefix(e.Text, "Command was ") && cutShort.Finds(e.Text) || cutShort.Finds(e.Text[max(0, len(e.Text)-reach):]))
}

// UnmarkedSuccess reports a result that its agent would have marked if the command had failed.
func (e *Event) UnmarkedSuccess(t *traces.Trace) bool {
	return !e.Failed && e.Role == traces.ToolResult && e.Origin == traces.FromTrace && !strings.HasPrefix(e.Text, "Exit code") && e.Missing != "exit code" &&
		(marksFailures.MatchString(strings.ReplaceAll(strings.ToLower(t.Scaffold), "_", "-")) || t.Source.Format == "opencode" || t.Source.Format == "pi")
}
