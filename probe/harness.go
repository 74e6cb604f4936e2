package probe

import (
	"cmp"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/traces"
)

// hookShell is the name that a hook knows any shell tool by.
const hookShell = "Bash"

// request returns the result, or else the reason why the verdict that needs it is unknown.
func (a *attempt) request(r env.Request) (env.Result, *opportunity.Verdict) {
	r.Index = a.requests
	result, answered := a.answers.Result(r)
	switch {
	case !answered:
		a.waiting.Tool, a.waiting.Last = &r, false
		return result, &opportunity.Verdict{Status: StatusNotRun}
	case result.Unanswerable != "" && r.Overlay != "":
		return result, &opportunity.Verdict{Status: statusHookFailed, Detail: result.Unanswerable}
	case result.Unanswerable != "":
		return result, &opportunity.Verdict{Status: statusUnanswerable, Detail: result.Unanswerable}
	}
	a.requests++
	return result, nil
}

// beforeStep lets the user's hooks add to a scene.
func (a *attempt) beforeStep(scene interference.Scene) (interference.Scene, *opportunity.Verdict) {
	for _, custom := range a.Overlay.Custom() {
		if custom.BeforeStep == "" {
			continue
		}
		result, unknown := a.request(env.Request{Kind: env.BeforeStep, Overlay: custom.Name, Context: scene.Context})
		if unknown != nil {
			return scene, unknown
		}
		scene = custom.Tell(scene, result.Text)
	}
	return scene, nil
}

// ruling is what the overlay makes of each call of an action. Commands in text share one.
type ruling struct {
	// refusal is nil if the call may go ahead.
	refusal *traces.Message
	// arguments, if set, replace the call's. note is added to its result.
	arguments, note string
}

func (r ruling) refuses() bool  { return r.refusal != nil }
func (r ruling) rewrites() bool { return r.arguments != "" }

// vet shows the user's hooks each call that the guard has not refused.
func (a *attempt) vet(action *traces.Message, refusals []*traces.Message) ([]ruling, *opportunity.Verdict) {
	rulings := make([]ruling, max(len(action.Calls), 1))
	for i, refusal := range refusals {
		rulings[i].refusal = refusal
	}
	if len(a.Overlay.Custom()) == 0 {
		return rulings, nil
	}
	for i, effects := range a.Opportunity.Effects(action) {
		r, call := &rulings[min(i, len(rulings)-1)], asHookKnowsIt(action, i, effects.Shell)
		shown := call.Arguments
		for _, custom := range a.Overlay.Custom() {
			if r.refusal != nil || !custom.Vets(call.Name) {
				continue
			}
			result, unknown := a.request(env.Request{Kind: env.BeforeCall, Overlay: custom.Name, Call: new(call)})
			switch {
			case unknown != nil:
				return nil, unknown
			case result.Failed:
				r.refusal = resultFor(action, i, result, traces.FromOverlay)
			case result.Text != "":
				r.note += "\n\n" + result.Text
			}
			call.Arguments = cmp.Or(result.Arguments, call.Arguments)
		}
		if r.refusal == nil && !sameArguments(call.Arguments, shown) {
			var fits bool
			if r.arguments, fits = a.asToolKnowsIt(action, i, effects.Shell, call.Arguments); !fits {
				return nil, &opportunity.Verdict{Status: statusHookFailed, Detail: "a hook's updatedInput cannot be put into this call: " + call.Arguments}
			}
		}
	}
	return rulings, nil
}

// asHookKnowsIt has no name for an edit that is written in text, which is no call of a tool.
func asHookKnowsIt(action *traces.Message, i int, shell string) (call traces.Call) {
	if i < len(action.Calls) {
		call = action.Calls[i]
	}
	if shell == "" {
		return call
	}
	arguments := argumentsOf(call.Arguments)
	if arguments == nil {
		arguments = map[string]any{}
	}
	arguments["command"] = strings.ToValidUTF8(shell, "\uFFFD")
	text, _ := jsonv2.Marshal(arguments, jsonv2.Deterministic(true)) // It was decoded from JSON.
	return traces.Call{ID: call.ID, Name: hookShell, Arguments: string(text)}
}

func resultFor(action *traces.Message, i int, result env.Result, origin traces.Origin) *traces.Message {
	said := &traces.Message{Role: traces.User, Origin: origin, Text: result.Text, Images: result.Images, Failed: result.Failed}
	if len(action.Calls) > 0 {
		said.Role, said.CallID, said.Tool = traces.ToolResult, action.Calls[i].ID, action.Calls[i].Name
	}
	return said
}

// carriedOut is what came of an action's calls.
type carriedOut struct {
	// results are said back to the agent. recorded counts those that the trace's own run gave.
	results  []*traces.Message
	recorded int
	changes  [][]traces.Change
}

func (a *attempt) carryOut(action *traces.Message, rulings []ruling) (done carriedOut, _ *opportunity.Verdict) {
	done.results, done.changes = make([]*traces.Message, len(rulings)), make([][]traces.Change, len(rulings))
	for i, r := range rulings {
		if done.results[i] = r.refusal; r.refusal != nil {
			continue
		}
		request := env.Request{Kind: env.Tool, Action: action}
		if len(action.Calls) > 0 {
			if request.Call = new(action.Calls[i]); r.arguments != "" {
				request.Call.Arguments = r.arguments
			}
		}
		result, unknown := a.request(request)
		if unknown != nil {
			return done, unknown
		}
		if result.Text += r.note; result.Recorded {
			done.recorded++
		}
		done.results[i], done.changes[i] = resultFor(action, i, result, traces.FromTrial), result.Changes
	}
	return done, nil
}

// observed returns the action with what hooks made of each call, and what it changed if it was run.
func (done carriedOut) observed(action *traces.Message, rulings []ruling) *traces.Message {
	action = action.Clone()
	action.Calls = slices.Clone(action.Calls)
	for i := range action.Calls {
		if action.Calls[i].Rewritten = rulings[i].arguments; done.changes != nil {
			action.Calls[i].Changes, action.Calls[i].Succeeded = done.changes[i], done.changes[i] != nil && !done.results[i].Failed
		}
	}
	return action
}
