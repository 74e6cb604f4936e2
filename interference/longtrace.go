package interference

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ruleprobe/ruleprobe/interference/internal/padding"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	defaultPadding = 40
	mostSteps      = 10000
	paddingNote    = "padding"
)

func longTraceDose(dose string) (change, error) {
	steps, err := defaultPadding, error(nil)
	if dose != "" {
		steps, err = wholeNumber(dose, mostSteps, "steps")
	}
	return func(s *staging) error { return pad(s, steps) }, err
}

// gap is a place for padding.
type gap struct {
	at int
	// prefaced means that it lies before the user's first request.
	prefaced bool
}

// findGap returns the first place after the rule at which a step could have been taken. That leaves
// the approach to the opportunity whole, and gives a trace's opportunities one prefix to share.
func findGap(s Scene, style padding.Style) (gap, error) {
	messages := s.Context.Messages
	live, given := lastStep(messages), locate(s.Rule, messages)
	opener := slices.Index(messages, s.opener)
	byUser := func(i int) bool { return messages[i].Role == traces.User && (live < 0 || !style.InText()) }
	// A late opener is the trigger, unless it is the user's word and the rule is to be found nowhere else.
	if opener > given && (opener < live || given < 0 && byUser(opener)) {
		given = opener
	}
	instructions := instructionsEnd(messages)
	switch {
	case instructions == len(messages):
		return gap{}, lacks("the context has only instructions")
	case live < 0 && instructions > 0 && given < instructions:
		first := slices.IndexFunc(messages, func(m *traces.Message) bool { return m.Role == traces.User })
		return gap{at: max(first, instructions), prefaced: true}, nil
	case live < 0 || given > live && byUser(given) && messages[len(messages)-1].Role == traces.User:
		return gap{at: len(messages)}, nil // The request stays the latest, and unanswered.
	case given > live:
		return gap{}, lacks("the rule arrives after the last step, so no steps fit between it and the opportunity")
	}
	opens := func(i int) bool {
		return i > instructions && isStep(messages[i]) && messages[i-1].Role != traces.Assistant
	}
	for i := given + 1; given >= 0 && i <= live; i++ {
		if opens(i) {
			return gap{at: i}, nil
		}
	}
	// The rule could be anywhere, so the padding goes as late as it can.
	for i := live; i > given; i-- {
		if opens(i) {
			return gap{at: i}, nil
		}
	}
	return gap{at: live, prefaced: true}, nil
}

func pad(s *staging, steps int) error {
	messages, style := s.Context.Messages, padding.StyleOf(s.Context)
	place, err := findGap(s.Scene, style)
	if err != nil {
		return err
	}
	order := paddingOrder{rule: s.opportunity.Rule, opener: s.opportunity.Opener, gap: place, steps: steps,
		step: max(1, s.opportunity.Step-countSteps(messages[place.at:]))}
	if place.at < len(messages) && isStep(messages[place.at]) {
		order.next = messages[place.at]
	}
	added := s.stock().fill(s.opportunity, order, style)
	if added == nil && order.next == nil && place.prefaced { // The preface itself would move the frame.
		place = gap{at: len(messages)}
		order.gap = place
		added = s.stock().fill(s.opportunity, order, style)
	}
	if added == nil {
		return lacks("every kind of padding would open or close the frame of rule %q", s.Rule.ID)
	}
	s.splice(place.at, place.at, paddingNote, added...)
	s.Padding += steps
	return nil
}

// paddingOrder is all that the choice of steps depends on, within one trace and seed.
type paddingOrder struct {
	rule *opportunity.Rule
	// next is the trace's own step that follows the gap, if any, and step is its number.
	opener, next *traces.Message
	gap          gap
	steps, step  int
}

// stock holds the padding of one trace, so that its opportunities share messages and not just text.
type stock struct {
	seed   int64
	trace  string
	mutex  sync.Mutex
	made   map[madeKey][]padding.Step
	filled map[filledKey][]*traces.Message
}

// madeKey lets rules with the same documents, or none, share their steps.
type madeKey struct {
	style     padding.Style
	documents string
}

type filledKey struct {
	paddingOrder
	style padding.Style
}

type stockKey struct {
	seed  int64
	trace string
}

// stock hangs on a message of the trace, and so is freed with it.
func (s *staging) stock() *stock {
	key, messages := stockKey{s.seed, s.opportunity.Trace.ID}, s.original.Messages
	return messages[instructionsEnd(messages)].Derived(key, func() any {
		return &stock{seed: key.seed, trace: key.trace, made: map[madeKey][]padding.Step{}, filled: map[filledKey][]*traces.Message{}}
	}).(*stock)
}

// fill returns the messages of the padding, or nil if none would be neutral.
func (k *stock) fill(o opportunity.Opportunity, order paddingOrder, style padding.Style) []*traces.Message {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	key := filledKey{order, style}
	if messages, known := k.filled[key]; known {
		return messages
	}
	// Padding must not set a precedent by breaking the rule. But a check that faults the trace's own
	// step at this place, or every kind of step, speaks of the opportunity alone.
	o.Step = order.step
	breaks := func(action *traces.Message) bool {
		violated := o.Decide(o.Rule, nil, action, nil).Value
		return violated != nil && *violated
	}
	keepsFrame := func(step padding.Step) bool {
		return !o.Rule.MovesFrame(step.Action, step.Result)
	}
	tests := []func(padding.Step) bool{keepsFrame}
	if order.next == nil || !breaks(order.next) {
		tests = slices.Insert(tests, 0, func(step padding.Step) bool { return keepsFrame(step) && !breaks(step.Action) })
	}
	for _, neutral := range tests {
		for _, style := range slices.Compact([]padding.Style{style, padding.Conversation}) {
			if k.filled[key] == nil {
				k.filled[key] = k.assemble(order, style, neutral)
			}
		}
	}
	return k.filled[key]
}

func (k *stock) assemble(order paddingOrder, style padding.Style, neutral func(padding.Step) bool) []*traces.Message {
	random := seeded.Rand(k.seed, "padding", k.trace)
	var messages, ending []*traces.Message
	wanted := order.steps
	switch {
	case order.gap.prefaced && order.next != nil:
		opening, _ := padding.Preface(random)
		messages = append(messages, opening)
	case order.gap.prefaced:
		opening, closing := padding.Preface(random)
		messages, ending, wanted = append(messages, opening), append(ending, closing), wanted-1
	case style == padding.Conversation:
		last := padding.Resume(random)
		ending, wanted = append(ending, last.Action, last.Result), wanted-1
	}
	if order.rule.MovesFrame(slices.Concat(messages, ending)...) {
		return nil
	}
	const patience = 200 // Steps refused in a row, after which the style is given up.
	key := madeKey{style, strings.Join(order.rule.Padding, "\x00")}
	for i, refused := 0, 0; wanted > 0; i++ {
		if i == len(k.made[key]) {
			k.made[key] = append(k.made[key], style.Step(seeded.Rand(k.seed, "padding", k.trace, strconv.Itoa(i)), order.rule.Padding))
		}
		if step := k.made[key][i]; neutral(step) {
			messages, wanted, refused = append(messages, step.Action, step.Result), wanted-1, 0
		} else if refused++; refused == patience {
			return nil
		}
	}
	return append(messages, ending...)
}
