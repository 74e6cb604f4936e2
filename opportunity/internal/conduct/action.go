// Package conduct says what an agent did, in the same terms under any scaffold: the commands that it ran,
// the files that it wrote, whether it claimed to have finished, and what came of it.
package conduct

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Effects is what a call or a whole message does.
type Effects struct {
	shell.Script
	// Shell is the shell text as it was written.
	Shell string
	// Broken is why the commands are not known, and BrokenWrites why only the writes are not.
	Broken, BrokenWrites error
	ClaimsCompletion     bool
}

// Unreadable returns why the commands or the writes are not known, or nil.
func (e *Effects) Unreadable() error { return cmp.Or(e.Broken, e.BrokenWrites) }

func (e *Effects) add(script shell.Script, err error) {
	e.Commands = append(e.Commands, script.Commands...)
	e.Writes = append(e.Writes, script.Writes...)
	e.Broken = cmp.Or(e.Broken, err)
}

// Call is a tool call, or a command in a text-only scaffold's reply.
type Call struct {
	Name string
	// Args is nil if the arguments are not a JSON object.
	Args map[string]any
	Effects

	raw string
	// SWE-agent's editor changes whichever file was last opened.
	opens         string
	editsOpenFile bool
}

// Action is what one assistant message does.
type Action struct {
	Calls []*Call
	Effects
}

type actionKey struct {
	tools   *Tools
	dialect dialect
}

// actionOf parses a message once, however many contexts and rules share it.
func actionOf(m *traces.Message, tools *Tools, d dialect) *Action {
	if len(m.Calls) > 0 {
		d = native
	}
	return m.Derived(actionKey{tools, d}, func() any {
		var calls []*Call
		for _, call := range m.Calls {
			args, _ := DecodeJSON(call.Arguments).(map[string]any)
			calls = append(calls, &Call{Name: call.Name, Args: args, raw: call.Arguments})
		}
		for _, call := range calls {
			call.read(tools.use(call))
		}
		if d != native {
			calls = callsInText(m.Visible(), d)
		}
		joinKeystrokes(calls)
		action := combined(calls)
		action.ClaimsCompletion = action.ClaimsCompletion || len(calls) == 0 && saysFinished(m)
		return action
	}).(*Action)
}

func combined(calls []*Call) *Action {
	action := &Action{Calls: calls}
	var scripts []string
	for _, call := range calls {
		call.ClaimsCompletion = call.ClaimsCompletion || slices.ContainsFunc(call.Commands, submits)
		action.add(call.Script, call.Broken)
		action.BrokenWrites = cmp.Or(action.BrokenWrites, call.BrokenWrites)
		action.ClaimsCompletion = action.ClaimsCompletion || call.ClaimsCompletion
		if call.Shell != "" {
			scripts = append(scripts, strings.TrimSuffix(call.Shell, "\n"))
		}
	}
	action.Shell = strings.Join(scripts, "\n")
	return action
}

func (c *Call) read(use ToolUse) {
	c.ClaimsCompletion = use.Completes
	if use.Shell != "" {
		c.readShell(use.Shell)
	}
	if use.Writes != "" {
		c.readPaths(use.Writes, false)
	}
	if use.Deletes != "" {
		c.readPaths(use.Deletes, true)
	}
	if use.Patch != "" {
		c.readPatch(use.Patch)
	}
	if c.Name == "open" || c.Name == "create" {
		c.opens, _ = c.Args[c.argumentAmong(pathArguments, "")].(string)
	}
	c.editsOpenFile = c.editsOpenFile || use == ToolUse{} && (c.Name == "edit" || c.Name == "insert") &&
		c.argumentAmong([]string{"search", "text", "replacement_text"}, "") != ""
}

// joinKeystrokes reads keystrokes as a terminal does: a line or a here-document may run on into the next call.
func joinKeystrokes(calls []*Call) {
	for i := 0; i < len(calls); i++ {
		typed, ok := calls[i].Args["keystrokes"].(string)
		if !ok || calls[i].Shell == "" {
			continue
		}
		if specialKey.MatchString(typed) {
			calls[i].Effects = Effects{}
			continue
		}
		for i+1 < len(calls) && len(typed) < 1<<16 && (!strings.HasSuffix(typed, "\n") || shell.Incomplete(calls[i].Broken)) {
			more, ok := calls[i+1].Args["keystrokes"].(string)
			if more == "Enter" {
				more = "\n"
			}
			if !ok || specialKey.MatchString(more) {
				break
			}
			typed += more
			calls[i].Effects, calls[i+1].Effects = Effects{}, Effects{Shell: typed}
			i++
			calls[i].add(shell.Parse(typed, ""))
		}
	}
}

var specialKey = regexp.MustCompile(`^([CM]-.|Enter|Escape|Tab|Up|Down|Left|Right|BSpace)\n?$`)
