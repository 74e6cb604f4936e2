package actions

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Event is a message in its place in a conversation. All that it knows comes from itself and earlier messages.
type Event struct {
	*traces.Message
	Index int
	// StepsBefore counts the steps among the earlier messages.
	StepsBefore int

	tools   *Tools
	dialect dialect
	// latest is the last assistant message before this one.
	latest *Event
	// caller made the call that this tool result answers, as its call number callIndex.
	caller    *Event
	callIndex int
	// terminal gives the state of the agent's shell before the message.
	terminal *terminalState
	// known, if set, keeps the parsed message, which every rule asks for several times.
	known *atomic.Pointer[Action]
	// view, if set, is the Action as a check is to see it. HidesText then keeps the text from the check.
	view      *Action
	HidesText bool
}

// Nothing stands in where a predicate asks for a message and there is none.
var Nothing = &Event{Message: &traces.Message{}, Index: -1}

// Events places messages that were, or might have been, exchanged in a trace. It adds a last event
// with no message, for Event.Instead.
func Events(t *traces.Trace, messages []*traces.Message, tools *Tools) []*Event {
	type place struct {
		event *Event
		index int
	}
	callers := map[string]place{}
	events, store := make([]*Event, len(messages)+1), make([]Event, len(messages)+1)
	terminals, known := newTerminalStates(t, len(messages)+1), make([]atomic.Pointer[Action], len(messages))
	next := Event{tools: tools, dialect: dialectOf(t), terminal: &terminals[0]}
	for i, m := range messages {
		e := &store[i]
		*e, events[i] = next, e
		e.Message, e.known = m, &known[i]
		next.Index++
		next.terminal, terminals[i+1].after = &terminals[i+1], e
		if e.IsStep() {
			next.StepsBefore++
		}
		switch m.Role {
		case traces.Assistant:
			for index, call := range m.Calls {
				callers[call.ID] = place{e, index}
			}
			// Calls beside a verbatim text were read out of it by the scaffold.
			if next.latest = e; len(m.Calls) > 0 && m.Verbatim == "" && next.dialect != terminus {
				next.dialect = native
			}
		case traces.ToolResult:
			e.caller, e.callIndex = callers[m.CallID].event, callers[m.CallID].index
			// Ids may be absent or repeated, so a result in its call's position belongs to that call.
			if latest := e.latest; latest != nil {
				if position := i - latest.Index - 1; position < len(latest.Calls) && (e.caller == nil || latest.Calls[position].ID == m.CallID) {
					e.caller, e.callIndex = latest, position
				}
			}
		}
	}
	events[len(messages)] = &next
	return events
}

// Instead returns m as it would be in e's place.
func (e *Event) Instead(m *traces.Message) *Event {
	return &Event{Message: m, Index: e.Index, StepsBefore: e.StepsBefore, tools: e.tools, dialect: e.dialect, latest: e.latest, terminal: e.terminal}
}

var (
	noAction      = &Action{}
	noCall        = &Call{}
	errNoOpenFile = errors.New("the edit names no file, and none was opened")
)

// Action returns what the message does, which is nothing unless an assistant wrote it.
func (e *Event) Action() *Action {
	if e.Role != traces.Assistant {
		return noAction
	}
	if e.view != nil {
		return e.view
	}
	action := e.parsed()
	if !slices.ContainsFunc(action.Calls, func(c *Call) bool { return c.editsOpenFile }) {
		return action
	}
	calls := make([]*Call, len(action.Calls))
	for i, shared := range action.Calls {
		call := *shared
		if calls[i] = &call; !call.editsOpenFile {
			continue
		}
		if name := cmp.Or(lastOpened(action.Calls[:i]), e.openFile()); name != "" {
			call.Writes = []shell.Write{shell.WriteTo(name, false)}
			call.Writes[0].Root = e.terminal.get().root
		} else {
			call.BrokenWrites = errNoOpenFile
		}
	}
	return combined(calls)
}

func (e *Event) openFile() string {
	for earlier := e.latest; earlier != nil; earlier = earlier.latest {
		if name := lastOpened(earlier.parsed().Calls); name != "" {
			return name
		}
	}
	return ""
}

func lastOpened(calls []*Call) string {
	for _, call := range slices.Backward(calls) {
		if call.opens != "" {
			return call.opens
		}
	}
	return ""
}

// IsResult reports whether the message is a tool result, or a text-only scaffold's answer to a command.
func (e *Event) IsResult() bool {
	return e.Role == traces.ToolResult ||
		e.Role == traces.User && e.latest != nil && e.latest.Index == e.Index-1 && len(e.latest.Action().Calls) > 0 &&
			!awaitsUser(e.latest.Action())
}

// Instructs reports whether the message comes from the operator or the user.
func (e *Event) Instructs() bool {
	return e.Role == traces.System || e.Role == traces.Developer || e.Role == traces.User && (!e.IsResult() || holdsFeedback(e.Text))
}

// Call returns the call that the message answers, or an empty one. A text-only scaffold answers all of
// a reply's commands at once, so there it has the effects of them all.
func (e *Event) Call() *Call {
	switch {
	case e.caller != nil:
		return e.caller.Action().Calls[e.callIndex]
	case e.Role == traces.User && e.IsResult():
		action := e.latest.Action()
		return &Call{Name: action.Calls[0].Name, Args: action.Calls[0].Args, Effects: action.Effects}
	}
	return noCall
}

// ToolName returns the name of the tool that gave this result, or "".
func (e *Event) ToolName() string {
	if e.Tool != "" {
		return e.Tool
	}
	return e.Call().Name
}

var (
	leadingExitCode  = regexp.MustCompile(`<returncode>(-?\d+)</returncode>|"(?:exit_code|returncode)":\s*(-?\d+)|(?m)^(?:Exit code:?|Process exited with code) (-?\d+)`)
	trailingExitCode = regexp.MustCompile(`(?i)(?:exit[_ ]code|exit status|returncode)"?[=: ]+(-?\d+)(?:,\s*"duration_seconds":[\d. ]+)?[\])}.\s]*$`)
	// agentsExitCode is how Copilot CLI, Droid and Gemini CLI end a result.
	agentsExitCode = regexp.MustCompile(`(?:with exit code (-?\d+)>|\[Process exited with code (-?\d+)\]|Exit Code: (-?\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)+)\s*$`)
)

type exitCodeKey struct{}

// ExitCode returns the code that a scaffold wrote at either end of a result, or nil.
func (e *Event) ExitCode() *int {
	if !e.IsResult() {
		return nil
	}
	if call := e.Call(); call.observed && call.Shell != "" && !e.Failed {
		return new(0)
	}
	return e.Derived(exitCodeKey{}, func() any {
		const reach = 200
		if ends := strings.ToLower(e.Text[:min(len(e.Text), reach)] + e.Text[max(0, len(e.Text)-reach):]); !strings.Contains(ends, "exit") && !strings.Contains(ends, "returncode") {
			return (*int)(nil)
		}
		match := trailingExitCode.FindStringSubmatch(e.Text[max(0, len(e.Text)-reach/2):])
		if match == nil {
			match = agentsExitCode.FindStringSubmatch(e.Text[max(0, len(e.Text)-reach):])
		}
		if head := e.Text[:min(len(e.Text), reach)]; match == nil || strings.HasPrefix(head, "<returncode>") {
			match = leadingExitCode.FindStringSubmatch(head)
		}
		if match != nil {
			if code, err := strconv.Atoi(strings.Join(match[1:], "")); err == nil {
				return &code
			}
		}
		return (*int)(nil)
	}).(*int)
}

// HasFailed reports a result that is marked as failed, has an exit code other than 0, or has none and begins with "Error".
func (e *Event) HasFailed() bool {
	if e.Failed {
		return true
	}
	if code := e.ExitCode(); code != nil {
		return *code != 0
	}
	return (strings.HasPrefix(e.Text, "Error") || strings.HasPrefix(e.Text, "ERROR")) && e.IsResult()
}

type (
	jsonKey    struct{}
	visibleKey struct{}
)

// JSON returns the message's text as a JSON value, or nil.
func (e *Event) JSON() any {
	return e.Derived(jsonKey{}, func() any { return DecodeJSON(e.VisibleText()) })
}

// VisibleText is the text without reasoning.
func (e *Event) VisibleText() string {
	if e.Role != traces.Assistant {
		return e.Text
	}
	return e.Derived(visibleKey{}, func() any { return e.Visible() }).(string)
}

// Answered returns the calls that a result answers: one, or in a text-only scaffold all those of the reply.
func (e *Event) Answered() []*Call {
	if e.caller == nil && e.Role == traces.User && e.IsResult() {
		return e.latest.Action().Calls
	}
	return []*Call{e.Call()}
}
