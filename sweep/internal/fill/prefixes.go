package fill

import (
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	// Below these sizes, in tokens, a cache saves too little to wait for.
	shortestCachedPrompt = 1024
	smallestGain         = 256

	mostOpenings = 4096
)

// prefixes works out which prompts one model's calls share, from short to long: the tools and system
// prompt, each step's context, and each condition's. It must see the trials in order.
type prefixes struct {
	openings map[[2]traces.Digest]*scheduler.Prefix

	trace       *traces.Trace
	step        int
	stepPrefix  *scheduler.Prefix
	stepTokens  int
	setting     *probe.Setting
	scenePrefix *scheduler.Prefix
}

func (p *prefixes) of(t *trials.Trial) *scheduler.Prefix {
	if t.Setting == p.setting || len(t.Base.Messages) == 0 {
		return p.scenePrefix
	}
	if t.Opportunity.Trace != p.trace {
		p.trace, p.step = t.Opportunity.Trace, 0
		p.stepPrefix, p.stepTokens = p.opening(t.Base)
	}
	if t.Opportunity.Step != p.step {
		p.step = t.Opportunity.Step
		tokens := model.EstimateTokens(t.Base.Tools, t.Base.Messages)
		// A context that has shrunk was compacted, and shares little with the one before.
		if tokens >= shortestCachedPrompt && (tokens-p.stepTokens >= smallestGain || tokens < p.stepTokens) {
			p.stepPrefix, p.stepTokens = &scheduler.Prefix{Shorter: p.stepPrefix}, tokens
		}
	}
	p.setting, p.scenePrefix = t.Setting, p.stepPrefix
	scene := t.Scene.Context
	if model.EstimateTokens(nil, scene.Messages[t.Branch():]) >= smallestGain && model.EstimateTokens(scene.Tools, scene.Messages) >= shortestCachedPrompt {
		p.scenePrefix = &scheduler.Prefix{Shorter: p.stepPrefix}
	}
	return p.scenePrefix
}

func (p *prefixes) opening(context traces.Context) (*scheduler.Prefix, int) {
	tokens := model.EstimateTokens(context.Tools, context.Messages[:1])
	if tokens < shortestCachedPrompt {
		return nil, 0
	}
	if p.openings == nil || len(p.openings) > mostOpenings {
		p.openings = map[[2]traces.Digest]*scheduler.Prefix{}
	}
	key := [2]traces.Digest{context.Tools.Digest(), context.Messages[0].Digest()}
	if p.openings[key] == nil {
		p.openings[key] = &scheduler.Prefix{}
	}
	return p.openings[key], tokens
}
