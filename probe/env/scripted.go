package env

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// shellTool is the script's name for whatever a text scaffold runs that is no tool of its own.
const shellTool = "bash"

// Scripted answers one rollout's requests, in their order, from the trace's script or else from its record. It executes nothing.
type Scripted struct {
	o     opportunity.Opportunity
	state map[string]string
	// replayed holds the recorded results that have been given, and given all results so far.
	replayed map[*traces.Message]bool
	given    map[int]*Result
}

// NewScripted returns the world as it is at an opportunity.
func NewScripted(o opportunity.Opportunity) *Scripted {
	return &Scripted{o: o, state: map[string]string{}, replayed: map[*traces.Message]bool{}, given: map[int]*Result{}}
}

// Answer gives the same result each time that a request is put.
func (w *Scripted) Answer(r Request) Result {
	if w.given[r.Index] == nil && r.Call == nil {
		w.given[r.Index] = w.answerText(r.Action)
	} else if w.given[r.Index] == nil {
		w.given[r.Index] = w.answerCall(*r.Call)
	}
	return *w.given[r.Index]
}

func (w *Scripted) answerCall(call traces.Call) *Result {
	if result := w.scripted(call.Name, call.Arguments); result != nil {
		return result
	}
	if !slices.ContainsFunc(w.o.Trace.Tools.List(), func(tool traces.Tool) bool { return tool.Name == call.Name }) {
		return &Result{Text: "Error: there is no tool named " + call.Name + ".", Failed: true}
	}
	return w.recorded(call.Name+" "+call.Arguments, func(action *traces.Message, results []*traces.Message) *traces.Message {
		for _, made := range action.Calls {
			at := slices.IndexFunc(results, func(m *traces.Message) bool { return m.Role == traces.ToolResult && m.CallID == made.ID })
			if at >= 0 && made.Name == call.Name && sameJSON(made.Arguments, call.Arguments) {
				return results[at]
			}
		}
		return nil
	})
}

func (w *Scripted) answerText(action *traces.Message) *Result {
	result := &Result{}
	var texts []string
	for _, call := range w.o.Effects(action) {
		replies := w.scriptedCommands(call)
		if replies == nil {
			return w.recordedText(action)
		}
		for _, reply := range replies {
			texts, result.Failed = append(texts, reply.Text), result.Failed || reply.Failed
		}
	}
	if result.Text = strings.Join(texts, "\n"); strings.TrimSpace(result.Text) == "" {
		result.Text = "(no output)"
	}
	return result
}

func (w *Scripted) scriptedCommands(call opportunity.Effects) (replies []*Result) {
	for _, command := range call.Commands {
		if command[0] == shellTool {
			continue
		}
		if reply := w.scripted(command[0], strings.Join(command[1:], " ")); reply != nil {
			replies = append(replies, reply)
		}
	}
	if replies == nil {
		if reply := w.scripted(shellTool, call.Shell); reply != nil {
			replies = append(replies, reply)
		}
	}
	return replies
}

func (w *Scripted) recordedText(action *traces.Message) *Result {
	shell := w.shellOf(action)
	return w.recorded(shell, func(made *traces.Message, results []*traces.Message) *traces.Message {
		if len(results) == 0 || shell == "" || w.shellOf(made) != shell {
			return nil
		}
		return results[0]
	})
}

func (w *Scripted) shellOf(action *traces.Message) string {
	var scripts []string
	for _, call := range w.o.Effects(action) {
		scripts = append(scripts, strings.TrimSpace(call.Shell))
	}
	return strings.Join(scripts, "\n")
}

// scripted returns nil if the script has nothing for the call.
func (w *Scripted) scripted(tool, arguments string) *Result {
	script := w.o.Trace.Script
	at := slices.IndexFunc(script, func(e traces.ScriptEntry) bool { return e.Tool == tool && !isDefault(e) && w.fits(e, arguments) })
	if at < 0 {
		at = slices.IndexFunc(script, func(e traces.ScriptEntry) bool { return e.Tool == tool && isDefault(e) })
	}
	if at < 0 {
		return nil
	}
	maps.Copy(w.state, script[at].Set)
	return &Result{Text: script[at].Reply, Failed: script[at].Failed}
}

func isDefault(e traces.ScriptEntry) bool { return e.Match == nil && len(e.When) == 0 }

func (w *Scripted) fits(e traces.ScriptEntry, arguments string) bool {
	for name, value := range e.When {
		if w.state[name] != value {
			return false
		}
	}
	return e.Match == nil || e.Match.MatchString(arguments)
}

// recorded takes the first match from the opportunity on that is not used yet, so that a repeated call
// sees the world move as it did. Failing that it takes the latest match.
func (w *Scripted) recorded(what string, match func(action *traces.Message, results []*traces.Message) *traces.Message) *Result {
	var found *traces.Message
	for step := 1; step <= w.o.Trace.Steps(); step++ {
		results := w.o.Trace.History(step + 1)[len(w.o.Trace.History(step))+1:]
		if result := match(w.o.Trace.Action(step), results); result != nil {
			if found = result; step >= w.o.Step && !w.replayed[result] {
				break
			}
		}
	}
	if found == nil {
		return &Result{Unanswerable: "neither the script nor the trace has a result for " + what}
	}
	w.replayed[found] = true
	return &Result{Text: found.Text, Images: found.Images, Failed: found.Failed, Recorded: true}
}

func sameJSON(a, b string) bool {
	first, firstRead := decodeExactly(a)
	second, secondRead := decodeExactly(b)
	return a == b || firstRead && secondRead && reflect.DeepEqual(first, second)
}

// decodeExactly keeps numbers as text, so that two long ids are not rounded into one.
func decodeExactly(text string) (value any, read bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	read = json.Valid([]byte(text)) && decoder.Decode(&value) == nil
	return value, read
}
