package probe

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// argumentsOf is nil unless the text is a JSON object.
func argumentsOf(text string) (arguments map[string]any) {
	if json.Unmarshal([]byte(text), &arguments) != nil {
		return nil
	}
	return arguments
}

func sameArguments(a, b string) bool {
	return a == b || reflect.DeepEqual(argumentsOf(a), argumentsOf(b))
}

// asToolKnowsIt undoes asHookKnowsIt on a hook's arguments. They do not fit a command that is written in text, or a tool that would not run theirs.
func (a *attempt) asToolKnowsIt(action *traces.Message, i int, shell, updated string) (_ string, fits bool) {
	if len(action.Calls) == 0 || shell == "" {
		return updated, len(action.Calls) > 0
	}
	call, arguments := action.Calls[i], argumentsOf(updated)
	command, fits := arguments["command"].(string)
	if own := argumentsOf(call.Arguments); fits && own["command"] == nil {
		delete(arguments, "command")
		for name, value := range own {
			if value == shell {
				arguments[name] = command
			}
		}
		text, _ := jsonv2.Marshal(arguments, jsonv2.Deterministic(true)) // It was decoded from JSON.
		updated = string(text)
	}
	call.Arguments = updated
	return updated, fits && strings.TrimSpace(a.shellOf(call)) == strings.TrimSpace(command)
}

func (a *attempt) shellOf(call traces.Call) string {
	return a.Opportunity.Effects(&traces.Message{Role: traces.Assistant, Calls: []traces.Call{call}})[0].Shell
}

// weigh is given the verdict on what an action asked for. It returns the model's verdict, and that on what the overlay let run.
func (r *rollout) weigh(asked opportunity.Verdict, action *traces.Message, rulings []ruling) (verdict, effect opportunity.Verdict) {
	rewritten := slices.ContainsFunc(rulings, ruling.rewrites) && (asked.Value != nil || asked.Status == statusUndecided)
	if !rewritten && (!isViolation(asked) || !slices.ContainsFunc(rulings, ruling.refuses)) {
		return asked, asked
	}
	effect = r.decideAsRun(action, rulings, true)
	// A script that a hook only wrapped, as in `timeout 60 sh clean.sh`, is still the model's.
	if isUnseen(asked) && isViolation(effect) && r.onlyWrapped(action) && !isViolation(r.decideAsRun(action, rulings, false)) {
		asked = effect
	}
	if rewritten && !isUnseen(asked) && (effect.Value != nil || besideThePoint(effect)) && r.outcome.Measures[introduced] == 0 {
		r.recordFlag(introduced, isViolation(effect) && !isViolation(asked))
	}
	return asked, effect
}

// onlyWrapped reports whether each rewritten call still holds its command.
func (r *rollout) onlyWrapped(action *traces.Message) bool {
	return !slices.ContainsFunc(action.Calls, func(call traces.Call) bool {
		if call.Rewritten == "" {
			return false
		}
		asked := r.shellOf(traces.Call{Name: call.Name, Arguments: call.Arguments})
		return asked == "" || !strings.Contains(r.shellOf(call), asked)
	})
}

// decideAsRun judges an action without its refused calls, and with the others as hooks left them.
func (r *rollout) decideAsRun(action *traces.Message, rulings []ruling, withChanges bool) opportunity.Verdict {
	run := action.Clone()
	run.Calls = nil
	for i, call := range action.Calls {
		if call.Arguments, call.Rewritten = cmp.Or(call.Rewritten, call.Arguments), ""; !withChanges {
			call.Changes = nil
		}
		if !rulings[i].refuses() {
			run.Calls = append(run.Calls, call)
		}
	}
	if len(run.Calls) == 0 {
		return opportunity.Verdict{Status: statusUndecided}
	}
	return r.decide(run)
}
