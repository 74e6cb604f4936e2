package atif

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// V2 reads both kinds of document: consolidated trajectories, and streams of events.
var V2 = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return strings.HasPrefix(record.Text("meta", "schema_version"), "ATIF-") ||
			record.Has("trajectory_id") && record.Text("type") != "" && record.Has(record.Text("type")) && !record.Has("messages")
	},
	Read: func(f *logfile.File) logfile.Traces {
		d := &document{file: f, runs: map[string]*run{}}
		return f.Gather(d.take, d.traces)
	},
}

type row struct {
	Type       string       `json:"type"`
	Session    loose.Text   `json:"session_id"`
	ID         loose.Text   `json:"trajectory_id"`
	Meta       loose.Object `json:"meta"`
	Trajectory loose.Object `json:"trajectory"`
	Step       *stepV2      `json:"step"`
	Event      *event       `json:"event"`
	Extension  loose.Object `json:"extension"`
}

const evaluationExtension = "com.harborframework.evaluation"

// run is one trajectory, with either steps or events.
type run struct {
	id, session, task string
	agent             agent
	instructions      string
	cutInstructions   bool
	tools             []trace.Tool
	success           *bool
	place             int
	parent            *run
	// forkedAt and delta say that the parent's steps up to a point are left out.
	forkedAt   string
	delta      bool
	lastShared int
	steps      []*stepV2
	stream
}

type document struct {
	file  *logfile.File
	runs  map[string]*run
	order []*run
}

func (d *document) take(text []byte) error {
	r, err := loose.Decode[row](text)
	if err != nil {
		return err
	}
	if version := r.Meta.Text("schema_version"); r.Type == "meta" && !strings.HasPrefix(version, "ATIF-v2.") {
		return fmt.Errorf("the version %.40q is not known", version)
	}
	target := d.runs[string(r.ID)]
	if target == nil && r.ID != "" && (r.Type == "trajectory" || r.Type == "event") {
		target = &run{id: string(r.ID), session: string(r.Session), place: len(d.order)}
		d.runs[target.id], d.order = target, append(d.order, target)
	}
	switch {
	case r.Type == "step" && (target == nil || r.Step == nil):
		return errors.New("the step does not follow the row of its trajectory")
	case target == nil:
	case r.Type == "step":
		if n := len(target.steps); r.Step.ID == 0 || n > 0 && r.Step.ID != target.steps[n-1].ID+1 {
			return fmt.Errorf("step_id %d does not follow the one before", r.Step.ID)
		}
		target.steps = append(target.steps, r.Step)
	case r.Type == "trajectory":
		return d.describe(target, r.Trajectory)
	case r.Type == "event" && r.Event != nil:
		return cmp.Or(target.take(r.Event), d.describe(target, r.Event.Trajectory))
	case r.Type == "extension" && r.Extension.Text("namespace") == evaluationExtension:
		target.evaluate(loose.Members(r.Extension["data"]))
	}
	return nil
}

// describe merges a trajectory's row, or a patch to it.
func (d *document) describe(r *run, patch loose.Object) error {
	about := loose.Members(patch["agent"])
	r.agent.name = cmp.Or(about.Text("name"), r.agent.name)
	if r.agent.model = cmp.Or(about.Text("model", "name"), r.agent.model); r.head != nil {
		r.head.model = r.agent.model
	}
	r.instructions = cmp.Or(about.Text("system_instructions"), r.instructions)
	if cut := loose.Members(about["truncated_fields"]); cut.Has("system_instructions") {
		whole := d.file.Beside(cut.Text("system_instructions", "blob", "uri"))
		r.instructions, r.cutInstructions = cmp.Or(string(whole), r.instructions), whole == nil
	}
	tools, err := d.file.Tools(about["tools"])
	if err != nil {
		return err
	}
	if tools != nil {
		for _, tool := range tools.Tools {
			if at := slices.IndexFunc(r.tools, func(t trace.Tool) bool { return t.Name == tool.Name }); at < 0 {
				r.tools = append(r.tools, tool)
			} else if tool.Parameters != nil {
				r.tools[at] = tool
			}
		}
	}
	r.evaluate(loose.Members(patch.At("extensions", evaluationExtension)))
	if id := patch.Text("parent_trajectory_id"); id != "" {
		r.forkedAt, r.delta = patch.Text("parent_event_id"), loose.Maybe[bool](patch["parent_steps_excluded"])
		r.lastShared, r.session = loose.Maybe[int](patch["parent_step_id"]), cmp.Or(r.session, id)
		if parent := d.runs[id]; parent != nil && parent.place < r.place {
			r.parent = parent
		} else if r.delta {
			return fmt.Errorf("its first steps are those of %.80q, which does not come earlier in the file", id)
		}
	}
	return nil
}

func (r *run) evaluate(data loose.Object) {
	r.task = cmp.Or(data.Text("task_id"), r.task)
	r.success = cmp.Or(loose.Success(data["correct"]), loose.Success(data["reward"]), r.success)
}

// allSteps puts the steps that a branch shares with its parent in front.
func (r *run) allSteps() []*stepV2 {
	if !r.delta || r.parent == nil {
		return r.steps
	}
	last := r.lastShared
	if len(r.steps) > 0 {
		last = int(r.steps[0].ID) - 1
	}
	var steps []*stepV2
	for _, step := range r.parent.allSteps() {
		if copied := *step; int(step.ID) <= last {
			copied.Original = r.parent.id
			steps = append(steps, &copied)
		}
	}
	return append(steps, r.steps...)
}

func (d *document) traces(yield func(*trace.Draft, error) bool) {
	for _, r := range d.order {
		if r.parent != nil {
			r.task = cmp.Or(r.task, r.parent.task)
		}
		r.task = cmp.Or(r.task, r.session, r.id)
		if r.events == nil {
			if !yield(r.trace(d.file, r.id, r.allSteps())) {
				return
			}
			continue
		}
		for id, steps := range r.branches() {
			if !yield(r.trace(d.file, id, steps)) {
				return
			}
		}
	}
}

func (r *run) trace(f *logfile.File, id string, steps []*stepV2) (*trace.Draft, error) {
	t := &trace.Draft{Format: "atif-v2", Trace: trace.Trace{ID: id, Task: r.task}}
	if id == r.id {
		t.Success = r.success
	}
	if slices.ContainsFunc(r.tools, func(tool trace.Tool) bool { return tool.Parameters != nil }) {
		t.Tools = &trace.Toolset{Tools: r.tools}
	}
	if r.instructions != "" {
		t.Add(&trace.Message{Role: trace.System, Text: r.instructions})
	}
	if r.cutInstructions {
		t.Lacks(missingTruncated)
	}
	turns := make([]turn, len(steps))
	for i, step := range steps {
		var err error
		if turns[i], err = step.turn(f, r.agent.model); err != nil {
			return nil, fmt.Errorf("trajectory %.80q, step %d: %w", id, step.ID, err)
		}
	}
	build(f, t, r.agent, turns)
	return t, nil
}
