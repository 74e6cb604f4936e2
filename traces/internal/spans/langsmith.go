package spans

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// LangSmith reads runs, in a list or in a tree. Each run of the type llm is a step.
var LangSmith = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return isRun(record) || slices.ContainsFunc(runContainers, func(key string) bool { return isRun(loose.Members(record[key])) })
	},
	Read: func(f *logfile.File) logfile.Traces {
		e := &langSmithExport{runs: map[string]loose.Object{}}
		return service("langsmith", f, func(record loose.Raw) error { return e.take(record, nil, 0) }, e.observations)
	},
}

// runContainers end with the two halves in which the SDK sends a run.
var runContainers = []string{"runs", "child_runs", "post", "patch"}

// runID also finds the id at the end of dotted_order, after the time.
func runID(o loose.Object) string {
	order := o.Text("dotted_order")
	return cmp.Or(o.FirstText("id", "run_id"), order[strings.LastIndex(order, "Z")+1:])
}

func isRun(o loose.Object) bool {
	return o.Has("run_type") && runID(o) != "" && o.First("inputs", "trace_id", "dotted_order", "child_runs") != nil && !o.Has("messages")
}

type langSmithExport struct {
	runs  map[string]loose.Object
	order []string
}

func (e *langSmithExport) take(value, parent loose.Raw, depth int) (err error) {
	if depth > 2*maxNesting {
		return fmt.Errorf("runs are nested deeper than the limit of %d", maxNesting)
	}
	if value.Kind() == '[' {
		for _, item := range loose.Maybe[[]loose.Raw](value) {
			err = cmp.Or(err, e.take(item, parent, depth+1))
		}
		return err
	}
	o := loose.Members(value)
	if id := runID(o); id != "" {
		if e.runs[id] == nil {
			e.runs[id], e.order = loose.Object{"parent_run_id": parent}, append(e.order, id)
		}
		for key, member := range o {
			if !loose.IsNull(member) {
				e.runs[id][key] = member
			}
		}
		parent = loose.Raw(loose.Encode(id))
	}
	for _, key := range runContainers {
		if o.Has(key) {
			err = cmp.Or(err, e.take(o[key], parent, depth+1))
		}
	}
	return err
}

// traceOf names a run's trace, which is the id of its root.
func (e *langSmithExport) traceOf(id string) string {
	for range maxNesting { // Parents may form a circle.
		run := e.runs[id]
		if run.Text("trace_id") != "" || run.Text("parent_run_id") == "" {
			return cmp.Or(run.Text("trace_id"), id)
		}
		id = run.Text("parent_run_id")
	}
	return id
}

var langSmithKinds = map[string]observationKind{"llm": modelKind, "chat_model": modelKind, "tool": toolKind}

func (e *langSmithExport) observations() (all []*observation) {
	for _, id := range e.order {
		run := e.runs[id]
		extra := loose.Members(unwrapped(run["extra"]))
		metadata, parameters := loose.Members(extra["metadata"]), loose.Members(extra["invocation_params"])
		if metadata == nil {
			metadata = loose.Members(run.First("metadata", "custom_metadata"))
		}
		all = append(all, &observation{
			span: span{
				trace: e.traceOf(id), id: id, parent: run.Text("parent_run_id"), name: run.Text("name"),
				start: loose.ParseTime(run.Text("start_time")), end: loose.ParseTime(run.Text("end_time")),
				failed: run.FirstText("error") != "" || run.Text("status") == "pending",
			},
			// A run's own session_id is its project.
			kind: langSmithKinds[run.Text("run_type")], session: metadata.FirstText("thread_id", "session_id", "conversation_id"),
			model: cmp.Or(metadata.Text("ls_model_name"), parameters.FirstText("model", "model_name")),
			input: run["inputs"], output: run["outputs"], tools: parameters.First("tools", "functions"),
		})
	}
	return all
}
