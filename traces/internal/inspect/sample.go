package inspect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	Error     draft.Raw  `json:"error"`
	Result    draft.Raw  `json:"result"`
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
