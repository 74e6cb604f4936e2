// Package drafting words the calls that propose rules and mark opportunities, and reads their replies. Like a trial,
// each job is a pure function of the replies so far.
package drafting

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Repairs is how often a model is shown what is wrong with one rule.
const Repairs = 2

const (
	purposeDraft   model.Purpose = "draft"
	purposeRepair  model.Purpose = "repair"
	purposeSuggest model.Purpose = "suggest"
)

// Replies returns the reply to a call, or nil if there is none yet.
type Replies func(*model.Call) *model.Reply

// Brief is what rules are drafted from, and held to.
type Brief struct {
	Policy    string
	MostRules int
	// Tools and Traces may be empty. The model sees the tools, but nothing of the traces.
	Tools   *traces.Toolset
	Traces  []*traces.Trace
	Options opportunity.Options
	// Taken lists the ids of the suite's other rules.
	Taken []string
}

// Proposal is one rule as it stands after its repairs.
type Proposal struct {
	ID      string
	Repairs int
	// Reason says why the rule is left out. It is empty for one that is kept.
	Reason string
	// Opportunities counts those of a kept rule in the brief's traces.
	Opportunities int

	node *yaml.Node
}

// Draft returns the proposals, and whether they are final.
func (b *Brief) Draft(replies Replies) (proposals []Proposal, final bool) {
	asked := b.opening()
	reply := replies(&model.Call{Messages: asked, Purpose: purposeDraft})
	if text := textOf(reply); reply != nil && reply.Stop == model.Finished && len(split(text)) == 0 {
		again := slices.Concat(asked, []*traces.Message{says(traces.Assistant, cmp.Or(text, "(nothing)")), says(traces.User, againWording)})
		reply = replies(&model.Call{Messages: again, Purpose: purposeRepair})
	}
	if reply == nil {
		return nil, false
	}
	texts, final := split(textOf(reply)), true
	if reply.Stop != model.Finished && len(texts) > 0 {
		// What is left of the last rule could pass its checks and yet mean something else.
		texts = texts[:len(texts)-1]
	}
	for i, text := range texts {
		p := Proposal{ID: idIn(text), Reason: fmt.Sprintf("only %d rules were asked for", b.MostRules)}
		if i < b.MostRules {
			var settled bool
			p, settled = b.settle(asked, text, replies)
			final = final && settled
		}
		if p.Reason == "" && slices.ContainsFunc(proposals, func(other Proposal) bool { return other.ID == p.ID && other.Reason == "" }) {
			p.Reason = "an earlier rule has the same id"
		}
		proposals = append(proposals, p)
	}
	if reply.Stop != model.Finished {
		proposals = append(proposals, Proposal{ID: "(the rest of the reply)", Reason: strings.TrimSpace(fmt.Sprintf("it ended as %s. %s", reply.Stop, reply.Detail))})
	} else if len(texts) == 0 {
		proposals = append(proposals, Proposal{ID: "(the reply)", Reason: fmt.Sprintf("it holds no rule: %.200q", textOf(reply))})
	}
	return proposals, final
}

// settle repairs one rule in a conversation of its own, so that a repair cannot disturb a rule that passed.
func (b *Brief) settle(asked []*traces.Message, text string, replies Replies) (p Proposal, final bool) {
	for repairs := 0; ; repairs++ {
		p = b.examine(text)
		if p.Repairs = repairs; p.Reason == "" || repairs == Repairs {
			return p, true
		}
		asked = slices.Concat(asked, []*traces.Message{says(traces.Assistant, text), says(traces.User, fmt.Sprintf(repairWording, p.Reason))})
		reply := replies(&model.Call{Messages: asked, SharedPrefixes: []int{2}, Purpose: purposeRepair})
		if reply == nil {
			return p, false
		}
		if repaired := split(textOf(reply)); reply.Stop == model.Finished && len(repaired) > 0 {
			text = repaired[max(0, slices.IndexFunc(repaired, func(other string) bool { return idIn(other) == p.ID }))]
		}
	}
}

func (b *Brief) opening() []*traces.Message {
	tools := noTools
	if list := b.Tools.List(); len(list) > 0 {
		tools = "The agent's tools:"
		for _, tool := range list {
			tools += fmt.Sprintf("\n- %s: %s %s", tool.Name, tool.Description, tool.Parameters)
		}
	}
	return []*traces.Message{
		says(traces.System, strings.NewReplacer("{policy}", examplePolicy, "{example}", example).Replace(instructions)),
		says(traces.User, fmt.Sprintf(askWording, strings.TrimSpace(b.Policy), tools, b.MostRules)),
	}
}

func says(role traces.Role, text string) *traces.Message {
	return &traces.Message{Role: role, Text: text, Origin: traces.FromTrial}
}

func textOf(reply *model.Reply) string {
	if reply == nil || reply.Message == nil {
		return ""
	}
	return strings.TrimSpace(reply.Message.Visible())
}
