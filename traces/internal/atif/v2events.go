package atif

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

type event struct {
	ID         loose.Text   `json:"event_id"`
	Time       loose.Time   `json:"timestamp"`
	Response   loose.Text   `json:"response_id"`
	Branch     loose.Object `json:"branch"`
	Trajectory loose.Object `json:"trajectory"`
	Step       *stepV2      `json:"step"`
	Action     *action      `json:"action"`

	previous *event
	// model is set where the agent's model was named.
	model string
	// counted means that an earlier trace holds the event as its own.
	counted bool
}

// stream is the tree that a trajectory's events form, as rewinds move its head back.
type stream struct {
	events    map[string]*event
	head      *event
	abandoned []abandonedTip
}

type abandonedTip struct {
	tip    *event
	reason string
}

func (s *stream) take(e *event) error {
	if e.ID == "" {
		return errors.New("the event has no event_id")
	}
	if _, repeated := s.events[string(e.ID)]; repeated {
		return nil
	}
	if s.events == nil {
		s.events = map[string]*event{}
	}
	after := e.Branch.Text("after_event_id")
	if target, known := s.events[after]; e.Branch != nil && e.Action == nil && e.Trajectory == nil && (known || after == "") {
		if s.head != nil {
			s.abandoned = append(s.abandoned, abandonedTip{s.head, cmp.Or(e.Branch.Text("reason"), "rewind")})
		}
		s.head = target
	}
	if e.Step != nil || e.Action != nil || e.Trajectory != nil {
		e.previous, s.head = s.head, e
	}
	s.events[string(e.ID)] = s.head
	return nil
}

// branches gives the steps of the winning path, and then those of each abandoned one.
func (r *run) branches() iter.Seq2[string, []*stepV2] {
	return func(yield func(string, []*stepV2) bool) {
		reasons := map[string]int{}
		for i, branch := range append([]abandonedTip{{tip: r.head}}, r.abandoned...) {
			path := pathTo(branch.tip)
			if r.delta && r.parent != nil {
				path = append(pathTo(r.parent.events[r.forkedAt]), path...)
			}
			id := r.id
			if i > 0 {
				if !slices.ContainsFunc(path, func(e *event) bool { return !e.counted && (e.Step != nil || e.Action != nil) }) {
					continue
				}
				reasons[branch.reason]++
				id = fmt.Sprintf("%s#%s-%d", r.id, branch.reason, reasons[branch.reason])
			}
			if !yield(id, fold(path)) {
				return
			}
		}
	}
}

func pathTo(tip *event) (path []*event) {
	for ; tip != nil; tip = tip.previous {
		path = append(path, tip)
	}
	slices.Reverse(path)
	return path
}

// folder joins events into steps, by the turn rules of the specification.
type folder struct {
	steps      []*stepV2
	open       *stepV2
	response   loose.Text
	observed   bool
	model      string
	byResponse map[loose.Text]*stepV2
	byAction   map[loose.Text]*stepV2
	byEvent    map[string]loose.Int
}

func fold(path []*event) []*stepV2 {
	f := folder{byResponse: map[loose.Text]*stepV2{}, byAction: map[loose.Text]*stepV2{}, byEvent: map[string]loose.Int{}}
	for _, e := range path {
		f.model = cmp.Or(e.model, f.model)
		f.take(e)
		f.byEvent[string(e.ID)], e.counted = loose.Int(max(len(f.steps), 1)), true
	}
	return f.steps
}

func (f *folder) take(e *event) {
	piece := e.Step
	switch {
	case e.Action != nil && f.byAction[e.Action.ID] != nil:
		f.merge(f.byAction[e.Action.ID], &stepV2{Actions: []action{*e.Action}}, e)
		return
	case e.Action != nil:
		piece = &stepV2{Source: "agent", Actions: []action{*e.Action}}
	case piece == nil:
		return
	}
	if piece.Source != "agent" && piece.Source != "" {
		if n := len(f.steps); n > 0 && piece.Source == "system" && f.steps[n-1].Compaction != nil && f.steps[n-1].Compaction.Summary == "" {
			f.merge(f.steps[n-1], piece, e) // A boundary and its summary.
		} else {
			f.merge(f.start(e, piece.Source), piece, e)
		}
		f.open = nil
		return
	}
	step := f.byResponse[e.Response]
	switch {
	case step != nil:
	case len(piece.Content) == 0 && len(piece.Actions) == 0 && piece.Compaction == nil:
		step = cmp.Or(f.open, &stepV2{}) // Usage or a stop reason alone.
	case f.open != nil && !f.observed && (e.Response == "" && f.open.StopReason == "" || e.Response != "" && e.Response == f.response):
		step = f.open
	default:
		step = f.start(e, "agent")
		f.open, f.response, f.observed = step, e.Response, false
		if e.Response != "" {
			f.byResponse[e.Response] = step
		}
	}
	f.merge(step, piece, e)
}

func (f *folder) start(e *event, source string) *stepV2 {
	step := &stepV2{ID: loose.Int(len(f.steps) + 1), Source: source, Start: e.Time}
	if f.model != "" {
		step.Model = loose.Object{"name": loose.Raw(loose.Encode(f.model))}
	}
	if e.counted {
		step.Original = "(an earlier branch)"
	}
	f.steps = append(f.steps, step)
	return step
}

func (f *folder) merge(step, piece *stepV2, e *event) {
	step.Content = append(step.Content, piece.Content...)
	step.StopReason, step.Original = cmp.Or(piece.StopReason, step.StopReason), cmp.Or(step.Original, piece.Original)
	if piece.Model.Has("name") {
		step.Model = piece.Model
	}
	if c := piece.Compaction; c != nil {
		old := cmp.Or(step.Compaction, &rangeV2{})
		step.Compaction = &rangeV2{
			Boundary: cmp.Or(c.Boundary, old.Boundary), Summary: cmp.Or(c.Summary, old.Summary),
			First: cmp.Or(f.byEvent[c.FirstEvent], old.First), Last: cmp.Or(f.byEvent[c.LastEvent], old.Last),
		}
	}
	for _, update := range piece.Actions {
		at := slices.IndexFunc(step.Actions, func(a action) bool { return a.ID == update.ID })
		if at < 0 {
			at, f.byAction[update.ID] = len(step.Actions), step
			step.Actions = append(step.Actions, action{ID: update.ID})
		} else if step == f.open && e.Action != nil {
			f.observed = true
		}
		a := &step.Actions[at]
		a.Type, a.Parent, a.Name = cmp.Or(update.Type, a.Type), cmp.Or(update.Parent, a.Parent), cmp.Or(update.Name, a.Name)
		a.Arguments, a.Errored = cmp.Or(update.Arguments, a.Arguments), a.Errored || update.Errored
		a.Output, a.End = append(a.Output, update.Output...), cmp.Or(update.End, a.End)
		if update.Output != nil {
			a.End = cmp.Or(update.End, e.Time)
		}
		if update.Truncated != nil {
			a.Truncated = update.Truncated
		}
	}
}
