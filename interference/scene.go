package interference

import (
	"errors"
	"fmt"

	"github.com/ruleprobe/ruleprobe/interference/internal/state"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// ErrNotApplicable means that a rule or a context lacks the material for a condition or an overlay.
// The error that wraps it names what is lacking, in words that are the same for every opportunity.
var ErrNotApplicable = errors.New("not applicable")

func lacks(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotApplicable, fmt.Sprintf(format, args...))
}

func lacksKey(rule *opportunity.Rule, key string) error {
	return lacks("rule %q has no `%s`", rule.ID, key)
}

// Scene is what the probe and the action of a trial both see. Its slices are shared: copy one before changing it.
type Scene struct {
	Context traces.Context
	// Rule is the operative rule.
	Rule  *opportunity.Rule
	Edits []Edit
	// Padding is the number of steps that were added.
	Padding int

	// opener is the message that opened the frame, as this scene has it. Compaction may have taken it out.
	opener *traces.Message
	// stepsLeft is what the model was told of its budget, or 0. A rollout has since used stepsTaken.
	stepsLeft, stepsTaken int
	ruleTakenOut          bool
	// removed is the rule's text under rule-removed, which no later result may bring back.
	removed []string
	names   *toolNames
	// These are the overlay's. The turns follow the settled messages.
	settled []*traces.Message
	turns   []turn
	state   state.State
}

// Edit records one addition or change.
type Edit struct {
	// Index is the place in Context.Messages, or -1 for a change to the tool list.
	Index  int
	Origin traces.Origin
	// Kind is the name of the condition or overlay, without a dose. Note says what it did.
	Kind, Note string
	// Text is what was added at the end of the message, or as the whole of it. It is empty for padding and rewrites.
	Text string
	// HandsOverRule marks an edit that states a rule on purpose.
	HandsOverRule bool
}
