// Package actions says what an agent did, in the same terms under any scaffold: the commands that it ran,
// the files that it wrote, whether it claimed to have finished, and what came of it.
package actions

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
	// NoShell is why even that text is not known, as when the arguments do not parse. Broken is then set too.
	NoShell error
	// Broken is why the commands are not known, and BrokenWrites why only the writes are not.
	Broken, BrokenWrites error
	ClaimsCompletion     bool
	// Lenient marks the action that is being judged, whose broken parts are among what is unseen, and no error.
	Lenient bool
}

// Unreadable returns why the commands or the writes are not known, or nil.
func (e *Effects) Unreadable() error { return cmp.Or(e.Broken, e.BrokenWrites) }

func (e *Effects) loseShell(why error) { e.NoShell, e.Broken = why, why }

func (e *Effects) add(script shell.Script, err error) {
	e.Commands = append(e.Commands, script.Commands...)
	e.Writes = append(e.Writes, script.Writes...)
	e.Unseen.Commands = append(e.Unseen.Commands, script.Unseen.Commands...)
	e.Unseen.Writes = append(e.Unseen.Writes, script.Unseen.Writes...)
	e.Place, e.Broken = script.Place, cmp.Or(e.Broken, err)
}

// Call is a tool call, or a command in a text-only scaffold's reply.
type Call struct {
	Name string
	// Args is nil if the arguments are not a JSON object.
	Args map[string]any
	// HidesArgs keeps arguments that do not parse from passing for none.
	HidesArgs bool
	Effects

	raw        string
	brokenArgs bool
	// observed means that the call was run, and Writes is what it changed.
	observed bool
	// parse reads the shell text as from another place. It is nil if the call has none, or names its own folder.
	parse func(shell.Place) (shell.Script, error)
	// from is the place from which it was first read.
	from shell.Place
	// SWE-agent's editor changes whichever file was last opened.
	opens         string
	editsOpenFile bool
}

// Action is what one assistant message does.
type Action struct {
	Calls []*Call
	Effects

	// trusted means that its claims need no calls to back them.
	trusted bool
}

type actionKey struct {
	tools    *Tools
	dialect  dialect
	terminal terminal
}

func (e *Event) parsed() *Action {
	if e.known == nil {
		return e.parse()
	}
	if e.known.Load() == nil {
		e.known.Store(e.parse())
	}
	return e.known.Load()
}

func (e *Event) parse() *Action {
	// Finding where the shell stands means reading every earlier command, which mere words do not need.
	if e.onlySpeaks() {
		return actionOf(e.Message, e.tools, e.dialect, terminal{})
	}
	return actionOf(e.Message, e.tools, e.dialect, e.terminal.get())
}

func (e *Event) onlySpeaks() bool { return len(e.Calls) == 0 && e.dialect == native }

// actionOf parses a message once, however many contexts and rules share it.
func actionOf(m *traces.Message, tools *Tools, d dialect, from terminal) *Action {
	if len(m.Calls) > 0 {
		d = native
	}
	return m.Derived(actionKey{tools, d, from}, func() any {
		var calls []*Call
		for _, call := range m.Calls {
			call.Arguments = cmp.Or(call.Rewritten, call.Arguments)
			calls = append(calls, newCall(call))
		}
		for i, call := range calls {
			use := tools.use(call)
			// Where the shell is known to stand, one reading is enough.
			if i == 0 && use == (ToolUse{Shell: use.Shell}) && from.persistenceOf(call) == persists && call.Args["restart"] != true && call.Args["keystrokes"] == nil {
				call.from = from.place
			}
			call.read(use)
			if !tools.describes(call) {
				call.doubtTool()
			}
		}
		if d != native {
			calls = callsInText(m.Visible(), d)
		}
		joinKeystrokes(calls)
		place := from.follow(calls)
		for _, call := range calls {
			from.anchor(call)
		}
		for i, call := range m.Calls {
			calls[i].observe(call)
		}
		action := combined(calls)
		action.Place = place
		action.ClaimsCompletion = action.ClaimsCompletion || len(calls) == 0 && (saysFinished(m) || reportsWork.MatchString(m.Visible()))
		return action
	}).(*Action)
}

// newCall also takes arguments that were encoded twice, as some servers send them.
func newCall(call traces.Call) *Call {
	value := DecodeJSON(call.Arguments)
	if text, twice := value.(string); twice {
		value = DecodeJSON(text)
	}
	args, _ := value.(map[string]any)
	absent := slices.Contains([]string{"", "null", `""`, "[]"}, strings.TrimSpace(call.Arguments))
	return &Call{Name: call.Name, Args: args, raw: call.Arguments, brokenArgs: args == nil && !absent}
}

func combined(calls []*Call) *Action {
	action := &Action{Calls: calls}
	var scripts []string
	for _, call := range calls {
		call.ClaimsCompletion = call.ClaimsCompletion || slices.ContainsFunc(call.Commands, submits)
		action.add(call.Script, call.Broken)
		action.NoShell, action.BrokenWrites = cmp.Or(action.NoShell, call.NoShell), cmp.Or(action.BrokenWrites, call.BrokenWrites)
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
	if code, ok := c.Args["input"].(string); ok && c.Name == "exec" && use == (ToolUse{}) {
		c.readCodexScript(code)
	}
	if c.Name == "open" || c.Name == "create" {
		c.opens, _ = c.Args[c.argumentAmong(pathArguments, "")].(string)
	}
	c.editsOpenFile = c.editsOpenFile || use == ToolUse{} && (c.Name == "edit" || c.Name == "insert") &&
		c.argumentAmong([]string{"search", "text", "replacement_text"}, "") != ""
}

// joinKeystrokes reads keystrokes as a terminal does: a line or a here-document may run on into
// the next call.
func joinKeystrokes(calls []*Call) {
	const longestJoin = 1 << 16
	var pending *Call
	for _, call := range calls {
		typed, ok := call.Args["keystrokes"].(string)
		if !ok || call.Shell == "" {
			continue
		}
		if call.Effects, call.parse = (Effects{}), nil; strings.TrimSpace(typed) == "Enter" {
			typed = "\n"
		} else if specialKey.MatchString(typed) {
			pending = nil
			continue
		}
		if pending != nil {
			typed, pending.Effects, pending.parse = pending.Shell+typed, Effects{}, nil
		}
		call.Shell, pending = typed, call
		call.parse = func(from shell.Place) (shell.Script, error) { return shell.Parse(typed, from) }
		call.add(call.parse(shell.Place{}))
		if strings.HasSuffix(typed, "\n") && !shell.Unfinished(typed) || len(typed) > longestJoin {
			pending = nil
		}
	}
}

var specialKey = regexp.MustCompile(`^([CM]-.|Escape|Tab|Up|Down|Left|Right|BSpace)\n?$`)
