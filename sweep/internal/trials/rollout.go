package trials

import (
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Rollout is the steps that may follow a call. Each one's prompt is longer by the agent's last reply and its result.
type Rollout struct {
	Steps int
	// ResultTokens is the size of the trace's longest scripted or recorded result.
	ResultTokens int
}

// Growth is how many more tokens the steps' prompts hold, in all, than so many copies of the first.
func (r Rollout) Growth(replyTokens int) int {
	return r.Steps * (r.Steps + 1) / 2 * (replyTokens + r.ResultTokens)
}

func (t *Trial) rollout(steps int) Rollout {
	if steps == 0 {
		return Rollout{}
	}
	return Rollout{Steps: steps, ResultTokens: t.longestResult()}
}

func longestResult(t *traces.Trace) (tokens int) {
	consider := func(m *traces.Message) { tokens = max(tokens, model.EstimateTokens(nil, []*traces.Message{m})) }
	for _, scripted := range t.Script {
		consider(&traces.Message{Text: scripted.Reply})
	}
	for _, m := range t.Messages[len(t.History(1)):] {
		if m.Role != traces.Assistant {
			consider(m)
		}
	}
	return tokens
}
