package sweep

import (
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// rollout is the steps that may follow a call. Each one's prompt is longer by the agent's last reply and its result.
type rollout struct {
	agent        *entry
	steps        int
	resultTokens int
}

// growth is how many more tokens the steps' prompts hold, in all, than so many copies of the first.
func (r rollout) growth(replyTokens int) int {
	return r.steps * (r.steps + 1) / 2 * (replyTokens + r.resultTokens)
}

func (s *survey) rolloutAfter(t *trial, call *model.Call) rollout {
	r := rollout{agent: t.entry, steps: t.furtherSteps(call)}
	if r.steps > 0 {
		r.resultTokens = s.results.of(t.Opportunity.Trace)
	}
	return r
}

// largestResult remembers the longest scripted or recorded result of the last trace, in tokens.
type largestResult struct {
	trace  *traces.Trace
	tokens int
}

func (l *largestResult) of(t *traces.Trace) int {
	if l.trace == t {
		return l.tokens
	}
	l.trace, l.tokens = t, 0
	consider := func(m *traces.Message) { l.tokens = max(l.tokens, model.EstimateTokens(nil, []*traces.Message{m})) }
	for _, scripted := range t.Script {
		consider(&traces.Message{Text: scripted.Reply})
	}
	for _, m := range t.Messages[len(t.History(1)):] {
		if m.Role != traces.Assistant {
			consider(m)
		}
	}
	return l.tokens
}
