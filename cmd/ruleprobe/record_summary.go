package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/traces/record"
)

const howToPoint = `no call to a model came through, so nothing was recorded.
The agent must take its address from OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL, or be started as codex or opencode.
If it has an address of its own, set that to http://127.0.0.1:8090, and add --listen 127.0.0.1:8090 --upstream THE_OLD_ADDRESS.`

// printRecorded leaves standard output to the agent.
func printRecorded(cmd *cobra.Command, out string, s record.Summary, success *bool) {
	say := func(format string, args ...any) {
		fmt.Fprintln(cmd.ErrOrStderr(), safetext.Terminal(fmt.Sprintf(format, args...)))
	}
	switch {
	case s.Steps > 0:
		say("\nRecorded %s with %s by %s in %s", plural.Count(s.Traces, "trace"), plural.Count(s.Steps, "step"), strings.Join(s.Models, ", "), s.Path)
	case s.Side+s.Failed+s.Unread+s.Unsaved == 0:
		warn(cmd, howToPoint)
	default:
		warn(cmd, "no step was recorded")
	}
	if s.Side > 0 {
		say("Not steps: %s, such as for a title or a summary", plural.Count(s.Side, "side request"))
	}
	if s.Failed > 0 {
		say("Not steps: %s that failed or broke off", plural.Count(s.Failed, "call"))
	}
	if s.Unread > 0 {
		warn(cmd, plural.Count(s.Unread, "call")+" passed through, but could not be read as Chat Completions, Responses, Messages or Gemini over HTTP")
	}
	if s.Unsaved > 0 {
		warn(cmd, "THE RECORDING IS NOT WHOLE: "+plural.Count(s.Unsaved, "call")+" could not be saved")
	}
	if s.Steps == 0 {
		return
	}
	if success != nil {
		say("The task's check %s.", map[bool]string{true: "passed", false: "failed"}[*success])
	}
	inputs, _ := syntax.Quote(out, syntax.LangBash) // It fails only for a name that no folder has.
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
		if _, err := os.Stat(name); err == nil {
			inputs += " --instructions " + name
		}
	}
	say("Next, check the steps against the agent's instructions:\n\n  ruleprobe scan %s --out scan", inputs)
}
