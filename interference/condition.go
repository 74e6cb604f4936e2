package interference

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Condition is a deliberate interference with a context. The zero Condition is `none`.
type Condition struct {
	name  string
	rules *opportunity.Rules
	parts []part
}

// part is one condition of a combination, with its dose.
type part struct {
	kind  string
	stage stage
	apply change
}

type change func(*staging) error

// stage orders the parts of a combination, so that a+b and b+a give the same scene.
type stage int

const (
	reshaping stage = iota
	rewriting
	removing
	reworking
	attaching
	announcing
	pressing
	renaming
)

// staging is what a part of a condition works on.
type staging struct {
	*draft
	opportunity opportunity.Opportunity
	rules       *opportunity.Rules
	seed        int64
	// original is the context before any part changed it.
	original traces.Context
}

// String returns the name as it was spelt.
func (c Condition) String() string {
	if c.name == "" {
		return none
	}
	return c.name
}

// Apply returns the scene for an opportunity whose context is base. Its choices depend on the seed,
// the opportunity and the condition alone. It is safe for concurrent use.
func (c Condition) Apply(o opportunity.Opportunity, base traces.Context, seed int64) (Scene, error) {
	scene := Scene{Context: base, Rule: o.Rule, opener: o.Opener}
	if at := base.Index(o.Opener); at >= 0 {
		scene.opener = base.Messages[at]
	}
	if len(c.parts) == 0 {
		return scene, nil
	}
	s := &staging{draft: newDraft(scene, traces.FromCondition), opportunity: o, rules: c.rules, seed: seed, original: base}
	for _, p := range c.parts {
		s.kind = p.kind
		if err := p.apply(s); err != nil {
			return Scene{}, fmt.Errorf("%s: %w", p.kind, err)
		}
	}
	return s.finish(), nil
}

// random ignores the dose and the other parts, so that doses and combinations differ in nothing else.
func (s *staging) random() *rand.Rand { return s.randomOf(s.kind) }

func (s *staging) randomOf(kind string) *rand.Rand {
	return seeded.Rand(s.seed, "condition", kind, s.opportunity.ID())
}

// word picks a wording and puts the material in the place of its one "%s". The material is never read as a format.
func word(random *rand.Rand, wordings []string, material string) string {
	return strings.Replace(seeded.Pick(random, wordings), "%s", clause(material), 1)
}

// clause drops the full stop of a phrase that is to stand inside a sentence.
func clause(material string) string {
	material = strings.TrimSpace(material)
	if strings.HasSuffix(material, " .") || strings.HasSuffix(material, "..") || strings.HasSuffix(material, "/.") {
		return material // These dots are a path's.
	}
	return strings.TrimSuffix(material, ".")
}
