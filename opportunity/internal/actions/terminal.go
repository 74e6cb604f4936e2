package actions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// persistence says whether a shell keeps its folder from one call to the next.
type persistence int

const (
	mayPersist persistence = iota
	persists
	startsAfresh
)

// terminal is the state of the agent's shell.
type terminal struct {
	place       shell.Place
	persistence persistence
	// root is the folder that the agent was started in, if that is known.
	root string
}

// terminalState works a terminal out when it is first needed, from the message before.
type terminalState struct {
	once  sync.Once
	after *Event
	terminal
}

var (
	freshScaffold      = regexp.MustCompile(`codex|mini\W?swe|gemini|opencode|aider|^pi$|^droid$`)
	persistentScaffold = regexp.MustCompile(`claude\W?(code|agent)|terminus|openhands|swe\W?agent|cursor|cline`)
	persistentTools    = strings.Fields("executebash bashcommand bashsession writestdin writebash writepowershell runinterminal runterminalcmd terminal powershell")
	freshTools         = strings.Fields("execcommand shellcommand localshell runshellcommand containerexec")

	saysFresh = regexp.MustCompile(`(?i)\b(shell|director(y|ies)|cwd|cd|state)\b[^.]{0,60}(\bnot|n't|never) (be )?(persist|preserved|kept|carr)|` +
		`\b(every|each) (action|command|call)\b[^.]{0,40}\b(new|fresh|separate|own) (sub)?shell|\b(stateless|non-?persistent) (bash|shell)`)
	saysPersistent = regexp.MustCompile(`(?i)\b(persistent|stateful) (bash|shell|terminal|powershell)|\b(shell|director(y|ies)|cwd|cd|state)\b[^.]{0,60}\bpersist(s|ent|ed)?\b`)
	// stayedPut is a result which says that a `cd` failed, or that the scaffold undid it.
	stayedPut = regexp.MustCompile(`\b(cd|pushd):( \d+:)? [^\n]*(?i:no such file|not a directory|permission denied|can't cd)|Set-Location ?: Cannot find`)
)

// newTerminalStates returns one for each place in a conversation. All but the first lack their `after`.
func newTerminalStates(t *traces.Trace, places int) []terminalState {
	states := make([]terminalState, places)
	states[0].root = shell.RootAt(t.WorkingDirectory)
	switch scaffold := strings.ReplaceAll(strings.ToLower(t.Scaffold), "_", "-"); {
	case freshScaffold.MatchString(scaffold):
		states[0].persistence = startsAfresh
	case persistentScaffold.MatchString(scaffold):
		states[0].persistence = persists
	}
	for _, tool := range t.Tools.List() {
		if slices.Contains(shellTools, (&Call{Name: tool.Name}).plainName()) {
			states[0].persistence = cmp.Or(persistenceIn(tool.Description), states[0].persistence)
		}
	}
	return states
}

func persistenceIn(text string) persistence {
	lower := strings.ToLower(text)
	switch {
	case !strings.Contains(lower, "persist") && !strings.Contains(lower, "shell"):
	case saysFresh.MatchString(text):
		return startsAfresh
	case saysPersistent.MatchString(text):
		return persists
	}
	return mayPersist
}

type (
	persistenceKey struct{}
	rootKey        struct{}
)

// statedRoot is how Codex, Claude Code, OpenCode, Pi, Gemini CLI, Cline and Terminus tell the model where it is.
var statedRoot = regexp.MustCompile(`(?m)<cwd>([^<\n]+)</cwd>|^[ #-]*(?:(?:Primary|Current) [Ww]|W)orking [Dd]irectory(?:: (\S.*)$| \((.+)\) Files)|^I'm currently working in the directory: (.+)$|` +
	`^Current Terminal Screen:\s+\w+@[\w.-]+:(/\S*)[#$]\s*$`)

func rootIn(m *traces.Message) string {
	if !strings.Contains(m.Text, "irectory") && !strings.Contains(m.Text, "<cwd>") && !strings.Contains(m.Text, "Terminal Screen") {
		return ""
	}
	if found := statedRoot.FindStringSubmatch(m.Text); found != nil {
		return shell.RootAt(strings.TrimSpace(strings.Join(found[1:], "")))
	}
	return ""
}

// anchor tells a call's writes where the agent was started.
func (t terminal) anchor(c *Call) {
	for _, writes := range [][]shell.Write{c.Writes, c.Unseen.Writes} {
		for i := range writes {
			writes[i].Root = t.root
		}
	}
}

func (s *terminalState) get() terminal {
	if s == nil {
		return terminal{}
	}
	s.once.Do(func() {
		e := s.after
		if e == nil {
			return
		}
		if s.terminal = e.terminal.get(); s.root == "" && e.latest == nil && e.Role != traces.Assistant {
			s.root = e.Derived(rootKey{}, func() any { return rootIn(e.Message) }).(string)
		}
		switch {
		case e.Role == traces.Assistant && e.onlySpeaks():
		case e.Role == traces.Assistant:
			s.place = e.parsed().Place
		case e.latest == nil && s.persistence == mayPersist:
			s.persistence = e.Derived(persistenceKey{}, func() any { return persistenceIn(e.Text) }).(persistence)
		case e.latest == nil || s.place == e.latest.terminal.get().place || !e.IsResult():
		case strings.Contains(e.Text, "Shell cwd was reset"):
			s.place = shell.Place{}
		case (strings.Contains(e.Text, "cd:") || strings.Contains(e.Text, "pushd:") || strings.Contains(e.Text, "Set-Location")) && stayedPut.MatchString(e.Text):
			s.place = e.latest.terminal.get().place
		}
	})
	return s.terminal
}

// follow reads each call from where the one before left the shell, and returns where the last leaves it.
// If the shell may or may not have stayed there, what a call would change there is unseen.
func (t terminal) follow(calls []*Call) shell.Place {
	place := t.place
	for _, call := range calls {
		persistence := t.persistenceOf(call)
		if call.Args["restart"] == true {
			place = shell.Place{}
		}
		if call.parse == nil || call.Broken != nil || persistence == startsAfresh {
			continue
		}
		if place == call.from {
			place = call.Place
			continue
		}
		script, err := call.parse(place)
		if place = script.Place; persistence == persists {
			call.Script, call.Broken = script, err
			continue
		}
		for i, w := range script.Writes {
			if i >= len(call.Writes) || w != call.Writes[i] {
				call.Unseen.May(w)
			}
		}
		call.Unseen.May(script.Unseen.Writes...)
	}
	return place
}

func (t terminal) persistenceOf(c *Call) persistence {
	switch name := c.plainName(); {
	case c.Args["keystrokes"] != nil:
		return persists
	case t.persistence != mayPersist:
		return t.persistence
	case c.Name == "Bash" || slices.Contains(persistentTools, name):
		return persists
	case slices.Contains(freshTools, name):
		return startsAfresh
	}
	return mayPersist
}
