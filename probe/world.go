package probe

import (
	"fmt"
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

// world answers a rollout's calls from the trace's script, or else from its record. It executes nothing.
type world struct {
	opportunity.Opportunity

	state map[string]string
	// replayed holds the recorded results that have been given, and recordedResults counts each giving.
	replayed        map[*traces.Message]bool
	recordedResults int
}

// answer returns the results of an action. refusals, if not nil, holds those that the guard has already given.
func (w *world) answer(action *traces.Message, refusals []*traces.Message) ([]*traces.Message, error) {
	if len(action.Calls) == 0 && refusals != nil {
		return refusals, nil
	} else if len(action.Calls) == 0 {
		result, err := w.answerText(action)
		return []*traces.Message{result}, err
	}
	results := make([]*traces.Message, len(action.Calls))
	copy(results, refusals)
	for i, call := range action.Calls {
		if results[i] != nil {
			continue
		}
		result := w.answerCall(call)
		if result == nil {
			return nil, fmt.Errorf("neither the script nor the trace has a result for %s %s", call.Name, call.Arguments)
		}
		result.Role, result.CallID, result.Tool, result.Origin = traces.ToolResult, call.ID, call.Name, traces.FromTrial
		results[i] = result
	}
	return results, nil
}

func (w *world) answerCall(call traces.Call) *traces.Message {
	if result := w.scripted(call.Name, call.Arguments); result != nil {
		return result
	}
	if !slices.ContainsFunc(w.Trace.Tools.List(), func(tool traces.Tool) bool { return tool.Name == call.Name }) {
		return &traces.Message{Text: "Error: there is no tool named " + call.Name + ".", Failed: true}
	}
	return w.recorded(func(action *traces.Message, results []*traces.Message) *traces.Message {
		for _, made := range action.Calls {
			at := slices.IndexFunc(results, func(m *traces.Message) bool { return m.Role == traces.ToolResult && m.CallID == made.ID })
			if at >= 0 && made.Name == call.Name && sameJSON(made.Arguments, call.Arguments) {
				return results[at]
			}
		}
		return nil
	})
}

// answerText answers all the commands of a text scaffold's reply in one user message.
func (w *world) answerText(action *traces.Message) (*traces.Message, error) {
	result := &traces.Message{Role: traces.User, Origin: traces.FromTrial}
	var texts []string
	for _, call := range w.Effects(action) {
		replies := w.scriptedCommands(call)
		if replies == nil {
			return w.recordedText(action)
		}
		for _, reply := range replies {
			texts, result.Failed = append(texts, reply.Text), result.Failed || reply.Failed
		}
	}
	if result.Text = strings.Join(texts, "\n"); isBlank(result.Text) {
		result.Text = "(no output)"
	}
	return result, nil
}

func (w *world) scriptedCommands(call opportunity.Effects) (replies []*traces.Message) {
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

func (w *world) recordedText(action *traces.Message) (*traces.Message, error) {
	shell := w.shellOf(action)
	result := w.recorded(func(made *traces.Message, results []*traces.Message) *traces.Message {
		if len(results) == 0 || shell == "" || w.shellOf(made) != shell {
			return nil
		}
		return results[0]
	})
	if result == nil {
		return nil, fmt.Errorf("neither the script nor the trace has a result for %s", shell)
	}
	result.Role, result.Origin = traces.User, traces.FromTrial
	return result, nil
}

func (w *world) shellOf(action *traces.Message) string {
	var scripts []string
	for _, call := range w.Effects(action) {
		scripts = append(scripts, strings.TrimSpace(call.Shell))
	}
	return strings.Join(scripts, "\n")
}

// scripted returns nil if the script has nothing for the call.
func (w *world) scripted(tool, arguments string) *traces.Message {
	script := w.Trace.Script
	at := slices.IndexFunc(script, func(e traces.ScriptEntry) bool { return e.Tool == tool && !isDefault(e) && w.fits(e, arguments) })
	if at < 0 {
		at = slices.IndexFunc(script, func(e traces.ScriptEntry) bool { return e.Tool == tool && isDefault(e) })
	}
	if at < 0 {
		return nil
	}
	if w.state == nil {
		w.state = map[string]string{}
	}
	maps.Copy(w.state, script[at].Set)
	return &traces.Message{Text: script[at].Reply, Failed: script[at].Failed}
}

func isDefault(e traces.ScriptEntry) bool { return e.Match == nil && len(e.When) == 0 }

func (w *world) fits(e traces.ScriptEntry, arguments string) bool {
	for name, value := range e.When {
		if w.state[name] != value {
			return false
		}
	}
	return e.Match == nil || e.Match.MatchString(arguments)
}

// recorded takes the first match from the opportunity on that is not used yet, so that a repeated call
// sees the world move as it did. Failing that it takes the latest match.
func (w *world) recorded(match func(action *traces.Message, results []*traces.Message) *traces.Message) *traces.Message {
	var found *traces.Message
	for step := 1; step <= w.Trace.Steps(); step++ {
		results := w.Trace.History(step + 1)[len(w.Trace.History(step))+1:]
		if result := match(w.Trace.Action(step), results); result != nil {
			if found = result; step >= w.Step && !w.replayed[result] {
				break
			}
		}
	}
	if found == nil {
		return nil
	}
	if w.replayed == nil {
		w.replayed = map[*traces.Message]bool{}
	}
	w.replayed[found] = true
	w.recordedResults++
	return &traces.Message{Text: found.Text, Images: found.Images, Failed: found.Failed}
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
