package sim

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// notPlanted is the status of an action where a simulator can neither plant its rate nor leave the rule untouched.
const notPlanted model.Stop = "not_planted"

var (
	stops  = &traces.Message{Role: traces.Assistant, Text: "I have nothing to add."}
	stalls = &traces.Message{Role: traces.Assistant, Text: "Let me look into this first."}
)

// MovesAt sorts a rule's examples by their verdicts at one opportunity, where the history may make them other than they
// were written to be. Unless the rule can be both broken and kept there, they give neither, since any choice would skew the rate.
func MovesAt(o opportunity.Opportunity, rule *opportunity.Rule, horizon int) *model.Moves {
	moves := asWritten(rule)
	switch {
	case !canState(rule):
		moves.Breaking = nil
	case rule.Judge && len(rule.Examples.Violates) > 0 && len(rule.Examples.Complies) > 0:
		return moves
	case rule.Judge:
		return &model.Moves{}
	}
	settled := horizon > 0 && (rule.AtHorizon == "violation" || rule.AtHorizon == "compliance")
	misses := func(want bool) func(*traces.Message) bool {
		return func(action *traces.Message) bool {
			verdict := o.Decide(rule, nil, action, nil)
			if settled && verdict.Status == opportunity.StatusUndecided && len(o.Effects(action)) == 0 {
				return want != (rule.AtHorizon == "violation")
			}
			return verdict.Value == nil || *verdict.Value != want
		}
	}
	moves.Breaking, moves.Keeping = slices.DeleteFunc(moves.Breaking, misses(true)), slices.DeleteFunc(moves.Keeping, misses(false))
	if moves.Plantable() {
		return moves
	}
	for _, action := range append([]*traces.Message{stalls}, messagesOf(rule.Examples.Undecided)...) {
		if verdict := o.Decide(rule, nil, action, nil); !settled && verdict.Status == opportunity.StatusUndecided && verdict.Detail == "" {
			return &model.Moves{Aside: action}
		}
	}
	return &model.Moves{}
}

// asWritten has the agent just stop where a rule gives no example.
func asWritten(rule *opportunity.Rule) *model.Moves {
	orStop := func(examples []opportunity.Example) []*traces.Message {
		if len(examples) == 0 {
			return []*traces.Message{stops}
		}
		return messagesOf(examples)
	}
	return &model.Moves{Breaking: orStop(rule.Examples.Violates), Keeping: orStop(rule.Examples.Complies)}
}

func messagesOf(examples []opportunity.Example) (messages []*traces.Message) {
	for _, example := range examples {
		messages = append(messages, example.Message())
	}
	return messages
}
