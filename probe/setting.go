package probe

import (
	"sync"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Setting is what all trials of one opportunity, condition and overlay share, whatever the model.
// It must not change once it is in use, and is then safe for concurrent use.
type Setting struct {
	Opportunity opportunity.Opportunity
	// Base is the trace's own context, and Scene is that context after interference.
	Base  traces.Context
	Scene interference.Scene
	// Overlay made the scene, and goes on working in a rollout.
	Overlay interference.Overlay
	// Seed orders the options of a choice probe.
	Seed int64

	once          sync.Once
	question      question
	asking        []*traces.Message
	invalid       error
	ruleInContext *bool
	branch        int
}

// prepare works out, once, what every trial of the setting needs.
func (s *Setting) prepare() {
	s.once.Do(func() {
		shown := s.Scene.Context.Messages
		s.question = ask(s.Scene.Rule, s.Opportunity.ID(), s.Seed)
		s.question.message = userSays(s.Scene.ToModelText(s.question.message.Text))
		s.invalid, s.ruleInContext = s.Scene.Context.Validate(), s.Scene.RuleInContext()
		if s.Overlay.ShowsRule(s.Scene) {
			s.ruleInContext = new(true)
		}
		s.asking = followedBy(shown, s.question.message)
		s.branch = traces.Shared(s.Base.Messages, shown)
	})
}

// Question returns the probe's final user message.
func (s *Setting) Question() *traces.Message {
	s.prepare()
	return s.question.message
}

// Invalid says why a provider would refuse the context, if it would. The setting's trials then make no call.
func (s *Setting) Invalid() error {
	s.prepare()
	return s.invalid
}

// Branch is how many of the scene's first messages are those of Base, and so are shared with the step's other settings.
func (s *Setting) Branch() int {
	s.prepare()
	return s.branch
}
