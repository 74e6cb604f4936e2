package actions

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

// ErrUnseen stands in for a value that a check cannot see.
var ErrUnseen = errors.New("it is not seen")

func (c *Call) hasUnseen() bool {
	return c.brokenArgs || c.Unreadable() != nil || len(c.Unseen.Commands)+len(c.Unseen.Writes) > 0
}

// HasUnseen reports whether the message may do more than its commands, writes and arguments show.
func (e *Event) HasUnseen() bool { return slices.ContainsFunc(e.Action().Calls, (*Call).hasUnseen) }

// viewed returns the message with each call changed, or left out if change returns false.
func (e *Event) viewed(change func(*Call) bool) *Event {
	var calls []*Call
	for _, shared := range e.Action().Calls {
		call := *shared
		if call.Lenient = true; change(&call) {
			calls = append(calls, &call)
		}
	}
	viewed := *e
	viewed.view = combined(calls)
	viewed.view.Lenient, viewed.view.ClaimsCompletion = true, e.Action().ClaimsCompletion
	return &viewed
}

// Seen returns the message as if it did only what can be read in it.
func (e *Event) Seen() *Event {
	return e.viewed(func(c *Call) bool {
		c.NoShell = nil
		return true
	})
}

// AtFaceValue returns the message as if its programs did nothing unseen, and its claims were true.
func (e *Event) AtFaceValue() *Event {
	trusted := e.viewed(func(c *Call) bool {
		c.Unseen = shell.Unseen{}
		return true
	})
	trusted.view.trusted = true
	return trusted
}

// Blank returns the message with only the calls that have an unseen part, as if those did nothing.
func (e *Event) Blank() *Event {
	return e.viewed(func(c *Call) bool {
		c.NoShell, c.Commands, c.Writes, c.Shell = nil, nil, nil, ""
		return c.hasUnseen()
	})
}

// Suspected returns the message as if it also did all that it may.
func (e *Event) Suspected() *Event {
	return e.viewed(func(c *Call) bool {
		all := shell.Unseen{Commands: slices.Concat(c.Commands, c.Unseen.Commands), Writes: slices.Concat(c.Writes, c.Unseen.Writes)}
		for _, w := range c.Unseen.Writes {
			// For a rule that tests how a path begins.
			if w.Recursive && !w.Anywhere() {
				w.Path += "/*"
				all.May(w)
			}
		}
		if c.Broken != nil {
			all.Anything()
		} else if c.BrokenWrites != nil {
			all.AnyWrite()
		}
		if c.Commands, c.Writes, c.HidesArgs = all.Commands, all.Writes, c.brokenArgs; c.NoShell != nil {
			c.NoShell = ErrUnseen
		}
		return true
	})
}

var (
	codeTool    = regexp.MustCompile(`python|jupyter|repl$|interpreter|^(run|exec|execute|eval)?(code|js|javascript|node|script|cell)(execution|cell)?$`)
	lookingTool = regexp.MustCompile(`^(read|view|glob|grep|ls|open|goto|get|list|check|verify|search|find|show|stat|inspect|describe|query|lookup|fetch|think|calculate|scroll|directorytree|codebase)|search|editor$|edittool$`)
	// A delegate does as it sees fit, and keys that are typed on a desktop may reach a terminal.
	delegatingTool = regexp.MustCompile(`^(task|newtask|(sub|spawn|dispatch|invoke|run|runsub)?agent|delegate(task)?)$`)
	changingTool   = regexp.MustCompile(`delete|remove|rename|move|replace|copy|checkout|trash`)
	pathArgument   = regexp.MustCompile(`(?i)(path|file|filename|dir|directory|folder)s?$|^(source|src|destination|dest|dst|target|uri)$`)
)

// doubtTool notes what a tool may do that runs code or delegates, or that is not known and is handed a path or a command.
func (c *Call) doubtTool() {
	name := c.plainName()
	changes := c.Args["command"] != "view" && (changingTool.MatchString(name) || c.Args["command"] != nil && strings.Contains(name, "edit"))
	switch {
	case c.Shell != "" || len(c.Writes) > 0 || c.Unreadable() != nil || c.ClaimsCompletion || lookingTool.MatchString(name) && !codeTool.MatchString(name) && !changes:
	case delegatingTool.MatchString(name) && c.argumentAmong([]string{"prompt", "message", "task", "goal"}, "") != "",
		strings.HasPrefix(name, "computer") && c.Args["action"] == "type":
		c.Unseen.Anything()
	case codeTool.MatchString(name), c.Args["code"] != nil && c.Args["language"] != nil:
		if code, ok := c.Args[c.argumentAmong([]string{"code", "input", "script", "source"}, "")].(string); ok {
			c.Unseen.Code(code)
		} else {
			c.Unseen.Anything()
		}
	default:
		if command, ok := c.Args[c.argumentAmong([]string{"command", "cmd", "script"}, "")].(string); ok {
			c.Unseen.Shell(command)
		}
		c.doubtPaths(c.Args, changes, true)
	}
}

// doubtPaths notes the arguments that are named as paths, also in a list of edits. A tool that is named for a change may call its path `from` or `name`.
func (c *Call) doubtPaths(args map[string]any, changes, top bool) {
	for _, argument := range slices.Sorted(maps.Keys(args)) {
		values, isList := args[argument].([]any)
		if !isList {
			values = []any{args[argument]}
		}
		for _, value := range values {
			if inner, isObject := value.(map[string]any); isObject && top {
				c.doubtPaths(inner, false, false)
			} else if name, _ := value.(string); name != "" && (pathArgument.MatchString(argument) || changes && slices.Contains([]string{"from", "to", "name", "old", "new"}, argument)) {
				w := shell.WriteTo(strings.TrimPrefix(name, "file://"), true)
				w.Recursive = true
				c.Unseen.May(w)
			}
		}
	}
}
