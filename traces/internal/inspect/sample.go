package inspect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

type sample struct {
	ID          draft.Text              `json:"id"`
	Epoch       draft.Int               `json:"epoch"`
	Messages    []draft.Raw             `json:"messages"`
	MessageRefs [][2]int                `json:"message_refs"`
	Events      []event                 `json:"events"`
	Attachments map[string]draft.Raw    `json:"attachments"`
	Pool        []draft.Raw             `json:"message_pool"`
	Scores      map[string]draft.Object `json:"scores"`
	Score       draft.Object            `json:"score"`
	EventsData  struct {
		Messages []draft.Raw `json:"messages"`
	} `json:"events_data"`
	// Transcript holds the events and attachments of the oldest logs.
	Transcript struct {
		Events  []event              `json:"events"`
		Content map[string]draft.Raw `json:"content"`
	} `json:"transcript"`
}

// event is loosely typed where kinds of event use one key for different things.
type event struct {
	Kind      string     `json:"event"`
	Type      draft.Text `json:"type"`
	Action    draft.Text `json:"action"`
	ID        draft.Text `json:"id"`
	ParentID  draft.Text `json:"parent_id"`
	SpanID    draft.Text `json:"span_id"`
	Time      draft.Time `json:"timestamp"`
	Completed draft.Time `json:"completed"`
	Model     draft.Text `json:"model"`
	Role      draft.Text `json:"role"`
	Error     draft.Text `json:"error"`
	Pending   bool       `json:"pending"`
	Input     draft.Raw  `json:"input"`
	InputRefs [][2]int   `json:"input_refs"`
	Tools     draft.Raw  `json:"tools"`
	Output    draft.Raw  `json:"output"`
	Events    []event    `json:"events"`
}

// trace passes on the error with which a sample was read, under the sample's name.
func (h *header) trace(f *draft.File, name string, s *sample, err error) (*draft.Trace, error) {
	t := &draft.Trace{Task: h.Eval.Text("task") + "-" + string(s.ID), Format: "inspect", Success: s.success(), Scaffold: h.Eval.Text("solver")}
	run := sha256.Sum256([]byte(h.Eval.Text("run_id") + h.Eval.Text("task_id") + h.Eval.Text("created") + h.Eval.Text("model")))
	t.ID = fmt.Sprintf("%s-%d-%.4x", t.Task, s.Epoch, run)
	if n := len(h.Plan.Steps); n > 0 {
		t.Scaffold = cmp.Or(t.Scaffold, h.Plan.Steps[n-1].Text("solver"))
	}
	if err == nil {
		err = newReplay(f, t, s, h.Eval.Text("model")).run()
	}
	if err != nil {
		return nil, draft.Inside(name, err)
	}
	return t, nil
}

// success is unknown where scorers disagree.
func (s *sample) success() (verdict *bool) {
	scores := append(slices.Collect(maps.Values(s.Scores)), s.Score)
	for _, score := range scores {
		next := draft.Success(score["value"])
		if grade := score.Text("value"); len(grade) == 1 && strings.Contains("CIPN", grade) {
			next = new(grade == "C")
		}
		if verdict != nil && next != nil && *verdict != *next {
			return nil
		}
		verdict = cmp.Or(verdict, next)
	}
	return verdict
}

type replay struct {
	*messageSource
	file   *draft.File
	trace  *draft.Trace
	sample *sample
	// scoring holds the spans of scorers and all within them, and openScorers counts those under way.
	scoring     map[draft.Text]bool
	openScorers int
	// last is the latest response, and toolTimes is when each call ended.
	last      *draft.Message
	toolTimes map[string]time.Time
}

func newReplay(f *draft.File, t *draft.Trace, s *sample, model string) *replay {
	return &replay{
		messageSource: newMessageSource(s, model), file: f, trace: t, sample: s,
		scoring: map[draft.Text]bool{}, toolTimes: map[string]time.Time{},
	}
}

func (r *replay) run() error {
	if err := r.take(append(r.sample.Events, r.sample.Transcript.Events...)); err != nil {
		return err
	}
	final, err := r.messages(r.sample.Messages, r.sample.MessageRefs)
	if err != nil {
		return draft.Inside("messages", err)
	}
	t := r.trace
	switch {
	case r.last == nil:
		t.Model = r.model
		for _, m := range final {
			t.Add(new(*m))
		}
	case t.Extends(final):
		t.Follow(final)
	default:
		// The final state is not the last call's conversation, but it does hold that call's results.
		for _, m := range final {
			if m.Role == draft.ToolResult && slices.ContainsFunc(r.last.Calls, func(c draft.Call) bool { return c.ID == m.CallID }) {
				t.Add(new(*m))
			}
		}
	}
	for _, m := range t.Messages {
		if m.Role == draft.ToolResult {
			m.Time = r.toolTimes[m.CallID]
		}
	}
	return nil
}

func isScoring(kind draft.Text) bool {
	return strings.HasPrefix(string(kind), "scorer") || strings.HasPrefix(string(kind), "scanner")
}

func (r *replay) take(events []event) error {
	for i := range events {
		switch e := &events[i]; {
		case e.Kind == "span_begin" && (isScoring(e.Type) || r.scoring[e.ParentID]):
			r.scoring[e.ID] = true
			r.openScorers++
		case e.Kind == "step" && isScoring(e.Type) && e.Action == "begin":
			r.openScorers++
		case e.Kind == "span_end" && r.scoring[e.ID], e.Kind == "step" && isScoring(e.Type):
			r.openScorers--
		case r.scoring[e.SpanID], e.SpanID == "" && r.openScorers > 0:
		case e.Kind == "model" && e.Role != "grader" && e.Error == "" && !e.Pending:
			if err := r.takeCall(e); err != nil {
				return draft.Inside(fmt.Sprint("event ", i+1), err)
			}
		case e.Kind == "tool", e.Kind == "subtask":
			r.toolTimes[string(e.ID)] = cmp.Or(e.Completed, e.Time).At
			if err := r.take(e.Events); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *replay) takeCall(e *event) error {
	choice := draft.Members(e.Output).At("choices", "message")
	if choice == nil {
		return nil
	}
	var written []draft.Raw
	if len(e.InputRefs) == 0 {
		var err error
		if written, err = draft.Decode[[]draft.Raw](e.Input); err != nil {
			return draft.Inside("input", err)
		}
	}
	input, err := r.messages(written, e.InputRefs)
	if err != nil {
		return draft.Inside("input", err)
	}
	output, err := r.message(choice)
	if err != nil {
		return draft.Inside("output", err)
	}
	definitions, _, err := r.resolve(e.Tools)
	if err != nil {
		return err
	}
	tools, err := r.file.Tools(definitions)
	if err != nil {
		return err
	}
	r.last = new(*output)
	r.last.Scripted, r.last.Model, r.last.Time = false, cmp.Or(string(e.Model), r.model), cmp.Or(e.Completed, e.Time).At
	r.trace.UseTools(tools)
	r.trace.Logged(input)
	r.trace.Add(r.last)
	return nil
}
