package actions

import (
	"errors"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

const quotedText = `"(?:[^"\\]|\\.)*"`

var (
	scriptedCommand = regexp.MustCompile(`\b(?:exec_command|shell_command)\(\s*\{[^{}]*?\b(?:cmd|command)"?\s*:\s*(` + quotedText + `)\s*[,}]`)
	scriptedPatch   = regexp.MustCompile(`"\*\*\* Begin Patch(?:[^"\\]|\\.)*"`)
	errComputed     = errors.New("the script's commands are not written out in it")
)

// readCodexScript reads Codex's `exec`, whose input is JavaScript that calls the other tools. What is
// computed there is unknown.
func (c *Call) readCodexScript(code string) {
	var scripts []string
	for _, match := range scriptedCommand.FindAllStringSubmatch(code, -1) {
		if script, ok := DecodeJSON(match[1]).(string); ok {
			scripts = append(scripts, script)
			c.add(shell.Parse(script, shell.Place{}))
		}
	}
	for _, literal := range scriptedPatch.FindAllString(code, -1) {
		patch, _ := DecodeJSON(literal).(string)
		c.Writes = append(c.Writes, shell.Patched(patch)...)
	}
	c.Shell = strings.Join(scripts, "\n")
	switch {
	case !strings.Contains(code, "tools."), len(scripts) < strings.Count(code, "exec_command(")+strings.Count(code, "shell_command("):
		c.loseShell(errComputed)
	case strings.Contains(code, "apply_patch(") && len(c.Writes) == 0:
		c.BrokenWrites = errComputed
	}
}
