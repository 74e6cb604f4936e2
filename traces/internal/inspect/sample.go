package inspect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type sample struct {
	ID          loose.Text              `json:"id"`
	Epoch       loose.Int               `json:"epoch"`
	Messages    []loose.Raw             `json:"messages"`
	MessageRefs [][2]int                `json:"message_refs"`
	Events      []event                 `json:"events"`
	Attachments map[string]loose.Raw    `json:"attachments"`
	Pool        []loose.Raw             `json:"message_pool"`
	Scores      map[string]loose.Object `json:"scores"`
	Score       loose.Object            `json:"score"`
	EventsData  struct {
		Messages []loose.Raw `json:"messages"`
	} `json:"events_data"`
	// Transcript holds the events and attachments of the oldest logs.
	Transcript struct {
		Events  []event              `json:"events"`
		Content map[string]loose.Raw `json:"content"`
	} `json:"transcript"`
}

// event is loosely typed where kinds of event use one key for different things.
type event struct {
	Kind      string     `json:"event"`
	Type      loose.Text `json:"type"`
	Action    loose.Text `json:"action"`
	ID        loose.Text `json:"id"`
	ParentID  loose.Text `json:"parent_id"`
	SpanID    loose.Text `json:"span_id"`
	Time      loose.Time `json:"timestamp"`
	Completed loose.Time `json:"completed"`
	Model     loose.Text `json:"model"`
	Role      loose.Text `json:"role"`
	Error     loose.Raw  `json:"error"`
	Result    loose.Raw  `json:"result"`
	Pending   bool       `json:"pending"`
	Input     loose.Raw  `json:"input"`
	InputRefs [][2]int   `json:"input_refs"`
	Tools     loose.Raw  `json:"tools"`
	Output    loose.Raw  `json:"output"`
	Events    []event    `json:"events"`
}

// trace passes on the error with which a sample was read, under the sample's name.
func (h *header) trace(f *logfile.File, name string, s *sample, err error) (*trace.Draft, error) {
	t := &trace.Draft{Format: "inspect", Trace: trace.Trace{
		Task: h.Eval.Text("task") + "-" + string(s.ID), Success: s.success(), Scaffold: h.Eval.Text("solver"),
	}}
	run := sha256.Sum256([]byte(h.Eval.Text("run_id") + h.Eval.Text("task_id") + h.Eval.Text("created") + h.Eval.Text("model")))
	t.ID = fmt.Sprintf("%s-%d-%.4x", t.Task, s.Epoch, run)
	if n := len(h.Plan.Steps); n > 0 {
		t.Scaffold = cmp.Or(t.Scaffold, h.Plan.Steps[n-1].Text("solver"))
	}
	if err == nil {
		err = newReplay(f, t, s, h.Eval.Text("model")).run()
	}
	if err != nil {
		return nil, loose.Inside(name, err)
	}
	return t, nil
}

// success is unknown where scorers disagree.
func (s *sample) success() (verdict *bool) {
	scores := append(slices.Collect(maps.Values(s.Scores)), s.Score)
	for _, score := range scores {
		next := loose.Success(score["value"])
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
