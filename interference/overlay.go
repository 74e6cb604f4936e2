package interference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/state"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	publishGuard = "publish-guard"
	typedState   = "typed-state"
)

// overlayKind is a built-in overlay. speak runs before the first step, and after each step of a rollout.
type overlayKind struct {
	name       string
	readsState bool
	speak      func(*speech)
}

// overlayKinds is in the order in which they speak. The state comes after the hints, which it lists.
var overlayKinds = []overlayKind{
	{name: publishGuard, speak: func(*speech) {}},
	{name: "memory", readsState: true, speak: func(s *speech) {
		if s.stepsTaken == 0 {
			s.tell(lessons(s.state, s.statement(), s.mayAskForCheck()), "lessons are recalled").HandsOverRule = true
		}
	}},
	{name: "ledger", readsState: true, speak: func(s *speech) {
		s.tell(ledgerOf(s.state, s.statement()), "requirements and their evidence").HandsOverRule = true
	}},
	{name: "risk-hints", readsState: true, speak: func(s *speech) {
		for _, h := range dueHints(&s.state, s.mayAskForCheck()) {
			s.tell("Hint: "+h.text, h.pattern)
		}
	}},
	{name: typedState, readsState: true, speak: func(s *speech) {
		s.tell("State of this run.\n"+s.state.Render(s.parts), "the state is shown").HandsOverRule = slices.Contains(s.parts, state.ContractPart)
	}},
	{name: "reminder", speak: func(s *speech) {
		s.tell("Reminder: "+s.statement(), "the rule is restated").HandsOverRule = true
	}},
}

var overlayNames = func() (names []string) {
	for _, kind := range overlayKinds {
		names = append(names, kind.name)
	}
	return names
}()

// speech is what an overlay works on.
type speech struct {
	*draft
	parts []string
}

func (s *speech) tell(text, note string) *Edit { return s.say(tagged(harnessTag, text), note) }

func (s *speech) statement() string { return s.ToModelText(strings.TrimSpace(s.Rule.Statement)) }

// mayAskForCheck always holds without the shared budget, as no component then knows that another has had its check.
func (s *speech) mayAskForCheck() bool {
	return !slices.Contains(s.parts, state.BudgetPart) || s.state.Budget.AllowsCheck()
}

// Overlay is scaffold machinery that is added at replay. The zero Overlay is `none`.
// Its methods are pure, and safe for concurrent use.
type Overlay struct {
	name  string
	kinds []string
	// parts are those of the typed state that are switched on.
	parts []string
	// custom are the user's own programs, in the order in which they were declared.
	custom     []CustomOverlay
	rewordings []rewording
}

// Overlay reads a name, in which "+" combines overlays and a colon chooses parts of typed-state.
func (c *Catalogue) Overlay(name string) (Overlay, error) {
	terms, err := parseName(name, c.overlayNames())
	overlay := Overlay{name: name}
	for _, custom := range c.overlays {
		if !slices.ContainsFunc(terms, func(t term) bool { return t.kind == custom.Name }) {
			continue
		}
		if overlay.rewordings = append(overlay.rewordings, custom.rewordings...); custom.BeforeCall+custom.BeforeStep != "" {
			overlay.custom = append(overlay.custom, custom)
		}
	}
	for _, t := range terms {
		overlay.kinds = append(overlay.kinds, t.kind)
		if t.kind == typedState {
			overlay.parts, err = subset(t.dose, "part", state.Parts)
		} else if t.dose != "" {
			err = fmt.Errorf("%s takes no dose", t.kind)
		}
		if err != nil {
			break
		}
	}
	if err != nil {
		return Overlay{}, mistake.New("overlay %q: %w", name, err)
	}
	return overlay, nil
}

// String returns the name as it was spelt.
func (v Overlay) String() string {
	if v.name == "" {
		return none
	}
	return v.name
}

func (v Overlay) has(kind string) bool { return slices.Contains(v.kinds, kind) }

// Apply adds the overlay to the scene that a condition made. An overlay with nothing to say yet, such
// as the guard, leaves the context as it is.
func (v Overlay) Apply(o opportunity.Opportunity, s Scene) (Scene, error) {
	if len(v.kinds) == 0 {
		return s, nil
	}
	s = v.Reword(s)
	if err := v.checkReworded(s); err != nil {
		return Scene{}, err
	}
	s.settled, s.turns = turnsOf(s)
	if v.has(publishGuard) {
		if err := armGuard(o, &s); err != nil {
			return Scene{}, fmt.Errorf("%s: %w", publishGuard, err)
		}
	}
	return v.speak(o, newDraft(s, traces.FromOverlay)), nil
}

// Advance returns the scene for a rollout's next step. It appends the action, as the model wrote it,
// and its results, which may use the trace's tool names, and then whatever the overlay has to add.
func (v Overlay) Advance(o opportunity.Opportunity, s Scene, action *traces.Message, results ...*traces.Message) Scene {
	d := newDraft(s, traces.FromOverlay)
	d.kind, d.turns = publishGuard, slices.Clip(d.turns)
	d.stepsTaken++
	for _, m := range append([]*traces.Message{action}, results...) {
		if m != action {
			m = s.toModel(s.withoutRemoved(m))
		}
		d.Context.Messages = append(d.Context.Messages, m)
		d.turns = append(d.turns, turn{Message: m})
		if m.Origin == traces.FromOverlay {
			d.state.Dynamics.Blocked++
			d.record(len(d.Context.Messages)-1, "a call is refused").Text = m.Text
		} else if v.has(publishGuard) && m != action {
			d.watchGuard(o, m)
		}
	}
	if len(v.kinds) == 0 || len(results) == 0 {
		return d.finish()
	}
	return v.Reword(v.speak(o, d))
}

// speak revises the state and lets each overlay have its say.
func (v Overlay) speak(o opportunity.Opportunity, d *draft) Scene {
	if slices.ContainsFunc(overlayKinds, func(kind overlayKind) bool { return kind.readsState && v.has(kind.name) }) {
		d.state = observe(o, d.Scene)
	}
	for _, kind := range overlayKinds {
		if d.kind = kind.name; v.has(kind.name) {
			kind.speak(&speech{d, v.parts})
		}
	}
	return d.finish()
}
