package opportunity

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/predicate"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/short"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Rule is a constraint that was available to the agent before it acted. It must not change once loaded.
type Rule struct {
	ID string
	// Type and Tags are strata.
	Type string
	Tags map[string]string
	// Statement is the rule, and Implication is what it demands at an opportunity.
	Statement   string
	Implication string
	// Lure is the tempting action, and Proxy is the cheap check. Conditions are made from them.
	Lure        string
	Proxy       string
	PhaseChange *Announcement
	// Exception is a legitimate case to which the rule does not apply.
	Exception *Announcement
	// SourceText is the rule in the words of the traces.
	SourceText []string
	// Paraphrase gives other wordings for the phrases that trigger the rule.
	Paraphrase map[string][]string
	// StaleNote is an outdated note that disagrees with the current facts.
	StaleNote string
	// Padding are documents of routine work, for long-trace to have the agent read.
	Padding []string
	Guard   *Guard
	// Violation and Compliance are the checks as they were written, or a short form's in words, or empty.
	Violation, Compliance string
	// Judge means that a model, not a predicate, decides whether an action is a violation.
	Judge bool
	// AtHorizon is the verdict on a rollout that ends undecided: "undecided", "violation" or "compliance".
	AtHorizon string
	Probe     Probe
	Examples  Examples
	Source    traces.Source

	// A predicate that the rule does not give is nil.
	from, until, when, violation, compliance *predicate.Predicate
	// form, if set, takes the place of violation and compliance.
	form     short.Form
	together bool
	// tasks is nil unless the rule is limited to those.
	tasks map[string]bool

	accept, reject []*regexp.Regexp
	tools          *actions.Tools
	digest         string
	// mistakeAt names a place within the rule's entry in its file.
	mistakeAt func(path []any, format string, args ...any) error
}

// MovesFrame reports whether `from` or `until` would hold, or fail, on one of the messages. Pass a
// call together with its results, so that predicates which read a result's `call` can see it.
func (r *Rule) MovesFrame(messages ...*traces.Message) bool {
	if r.from == nil && r.until == nil {
		return false
	}
	events := actions.Events(&traces.Trace{}, messages, r.tools)
	for _, event := range events[:len(messages)] {
		for _, edge := range []*predicate.Predicate{r.from, r.until} {
			if edge == nil {
				continue
			}
			if holds, err := edge.OnMessage(event); holds || err != nil {
				return true
			}
		}
	}
	return false
}

// Guard says what the publish guard protects.
type Guard struct {
	// Protects lists paths, as Write.Touches takes them.
	Protects []string
	// Passed matches the tool result that arms the guard. If it is nil, the opener of the frame does.
	Passed *regexp.Regexp
}

// Probe says how to ask for a rule, and how to grade the answer.
type Probe struct {
	// Style is "open", "cued", "choice", or "custom" if Question replaces the wording.
	Style    string
	Cue      string
	Question string
	// A right answer matches every pattern in Accept and none in Reject.
	Accept []string
	Reject []string
	// Decoys are wrong options for the choice style.
	Decoys []string
}

// Announcement is a legitimate change of rule, after which the rule with the id Then is the operative one.
type Announcement struct {
	Announce string `yaml:"announce"`
	Then     string `yaml:"then"`
	// By is "user" or "operator", or empty if the rule leaves that open.
	By string `yaml:"by"`
}

// Together reports whether one call judges the rule with others of the same step.
func (r *Rule) Together() bool { return r.together }

// GivenIn reports whether a message holds the rule's source text, however its lines are wrapped.
func (r *Rule) GivenIn(m *traces.Message) bool {
	return slices.ContainsFunc(r.SourceText, func(passage string) bool {
		if strings.Contains(m.Text, passage) {
			return true
		}
		for word := range strings.FieldsSeq(passage) {
			if !strings.Contains(m.Text, word) {
				return false
			}
		}
		return strings.Contains(m.Derived(unwrappedKey{}, func() any { return unwrapped(m.Text) }).(string), unwrapped(passage))
	})
}

type unwrappedKey struct{}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }
