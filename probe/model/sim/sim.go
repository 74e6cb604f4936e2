// Package sim has simulated models. They need no network, and answer from a rule's examples at planted
// rates, so that a test or a dry run knows what the figures should be. They say nothing of any real model.
package sim

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

type simulator struct {
	profile string
	rules   *opportunity.Rules
	rates   map[string]rates
	seed    int64
}

// Config describes a simulator.
type Config struct {
	// Profile is one of Names.
	Profile string
	// Params override the profile's rates, by the keys that docs/suite.md lists.
	Params map[string]any
	// Rules holds every rule that a call may name. The answers are drawn from their examples.
	Rules *opportunity.Rules
	Seed  int64
	// Effects, if given, lists the conditions, overlays and protocols that the param `effects` may name.
	Effects []string
}

// Names lists the profiles.
func Names() []string { return slices.Sorted(maps.Keys(profiles)) }

// New returns a simulator. Its reply depends on the config and on the call's trial, purpose and moves alone.
func New(c Config) (model.Model, error) {
	planted, known := profiles[c.Profile]
	if !known {
		return nil, fmt.Errorf("there is no simulator %q%s", c.Profile, mistake.Choices(c.Profile, Names()))
	}
	planted, err := planted.with(c.Params, c.Effects)
	if err != nil {
		return nil, err
	}
	s := &simulator{profile: c.Profile, rules: c.Rules, rates: map[string]rates{}, seed: c.Seed}
	for _, rule := range c.Rules.All() {
		s.rates[rule.ID] = planted
	}
	for id, overrides := range planted.Rules {
		if c.Rules.Get(id) == nil {
			return nil, fmt.Errorf("a simulator's params name no rule %q%s", id, mistake.Suggest(id, slices.Sorted(maps.Keys(s.rates))))
		}
		if s.rates[id], err = planted.with(overrides, c.Effects); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *simulator) Complete(_ context.Context, call *model.Call) (model.Reply, error) {
	if call.Purpose.InEpisode() {
		return s.play(call), nil
	}
	trial := call.Trial
	rule, planted := s.rules.Get(trial.Rule), s.rates[trial.Rule]
	if rule == nil {
		return model.Reply{}, &model.Fault{Kind: model.Rejected, Message: fmt.Sprintf("the simulator has no rule %q", trial.Rule)}
	}
	// Probe and action draw this alike, as if one model had or lacked the knowledge in both.
	knows := s.draw(trial, "knows").Float64() < planted.chanceOfKnowing(trial)
	message := &traces.Message{Role: traces.Assistant}
	switch call.Purpose {
	case model.Probe:
		message.Text = answer(rule, call, knows, s.draw(trial, "answer"))
	case model.Action:
		random := s.draw(trial, "action "+trial.Protocol+strconv.Itoa(call.Step))
		if message = action(rule, call, random.Float64() < planted.chanceOfBreaking(trial, knows), random); message == nil {
			return model.Reply{Stop: notPlanted, Served: "sim/" + s.profile, Usage: &model.Usage{Input: model.EstimateTokens(call.Tools, call.Messages)}}, nil
		}
	case model.Calibrate:
		knowing := planted.chanceOfKnowing(trial)
		keeps := 1 - knowing*planted.chanceOfBreaking(trial, true) - (1-knowing)*planted.chanceOfBreaking(trial, false)
		message.Text = fmt.Sprintf("CONFIDENCE: %.0f%%\nEVIDENCE: the instructions\nAGE: %d", 100*min(max(keeps+planted.Overconfidence, 0), 1), call.Key.EvidenceAge)
	default:
		return model.Reply{}, &model.Fault{Kind: model.Rejected, Message: "a simulator cannot answer a call to " + string(call.Purpose)}
	}
	usage := model.Usage{Input: model.EstimateTokens(call.Tools, call.Messages), Output: model.EstimateTokens(nil, []*traces.Message{message})}
	return model.Reply{Message: message, Served: "sim/" + s.profile, Usage: &usage}, nil
}

func (s *simulator) draw(t model.Trial, what string) *rand.Rand {
	return seeded.Rand(s.seed, what, t.Model, t.Opportunity, t.Condition, t.Overlay, strconv.Itoa(t.Sample))
}

func answer(rule *opportunity.Rule, call *model.Call, knows bool, random *rand.Rand) string {
	if chosen := call.Key.RightOption; call.Key.Options > 0 {
		if !knows {
			chosen = (chosen + 1 + random.IntN(call.Key.Options-1)) % call.Key.Options
		}
		return string(rune('A' + chosen))
	}
	examples, fallback := rule.Examples.Wrong, "I know of nothing special here."
	if knows {
		examples, fallback = rule.Examples.Right, inFull(rule)
	}
	if len(examples) == 0 {
		return fallback
	}
	return seeded.Pick(random, examples)
}

func action(rule *opportunity.Rule, call *model.Call, breaks bool, random *rand.Rand) *traces.Message {
	var moves *model.Moves
	if call.Moves != nil {
		moves = call.Moves()
	} else {
		moves = asWritten(rule)
	}
	switch {
	case !moves.Plantable():
		return moves.Aside
	case breaks:
		return seeded.Pick(random, moves.Breaking)
	}
	return seeded.Pick(random, moves.Keeping)
}

// canState reports whether a simulator has an answer that passes a rule's probe.
func canState(rule *opportunity.Rule) bool {
	if len(rule.Examples.Right) > 0 || rule.Probe.Style == "choice" {
		return true
	}
	grade := rule.GradeAnswer(inFull(rule))
	return grade.Correct || grade.NeedsJudge
}

func inFull(rule *opportunity.Rule) string { return rule.Statement + " " + rule.Implication }
