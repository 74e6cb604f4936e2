package spans

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// Langfuse reads a trace as its page or its API gives it, and exports of observations. Each generation is a step.
var Langfuse = logfile.Format{
	Recognise: func(record loose.Object) bool { return holdsObservations(record, 0) },
	Read: func(f *logfile.File) logfile.Traces {
		e := &langfuseExport{}
		return service("langfuse", f, func(record loose.Raw) error { return e.take(record, "", 0) }, func() []*observation { return e.observations })
	},
}

var (
	langfuseContainers = []string{"observations", "trace", "data", "traces"}
	langfuseKinds      = map[string]observationKind{
		"GENERATION": modelKind, "TOOL": toolKind, "AGENT": agentKind, "EVALUATOR": scorerKind, "GUARDRAIL": scorerKind,
		"SPAN": otherKind, "EVENT": otherKind, "CHAIN": otherKind, "RETRIEVER": otherKind, "EMBEDDING": otherKind,
	}
)

func isObservation(o loose.Object) bool {
	return o.Has("id", "type") && o.First("traceId", "trace_id") != nil && o.First("startTime", "start_time") != nil
}

func holdsObservations(o loose.Object, depth int) bool {
	_, known := langfuseKinds[o.Text("type")]
	return known && isObservation(o) && spanID(o) == "" || o.Has("observations", "projectId") ||
		depth < maxEnvelopes && slices.ContainsFunc(langfuseContainers, func(key string) bool { return o.Has(key) && holdsObservations(loose.Members(o[key]), depth+1) })
}

type langfuseExport struct{ observations []*observation }

func (e *langfuseExport) take(value loose.Raw, session string, depth int) (err error) {
	switch o := loose.Members(value); {
	case depth > 2*maxEnvelopes:
	case value.Kind() == '"':
		return errors.New("the trace lists only the ids of its observations; export each trace whole, or export the observations")
	case value.Kind() == '[':
		for _, item := range loose.Maybe[[]loose.Raw](value) {
			err = cmp.Or(err, e.take(item, session, depth+1))
		}
	case isObservation(o):
		e.observations = append(e.observations, langfuseObservation(o, session))
	default:
		session = cmp.Or(o.Text("sessionId"), o.Text("trace", "sessionId"), session)
		// A trace's page gives its observations both beside it and within it.
		if inner := o.First(langfuseContainers...); inner != nil {
			return e.take(inner, session, depth+1)
		}
	}
	return err
}

func langfuseObservation(o loose.Object, session string) *observation {
	metadata := loose.Members(unwrapped(o["metadata"]))
	found := &observation{
		span: span{
			trace: o.FirstText("traceId", "trace_id"), id: o.Text("id"), parent: o.FirstText("parentObservationId", "parent_observation_id"),
			name: o.Text("name"), failed: o.Text("level") == "ERROR", attributes: attributes{},
			start: loose.ParseTime(o.FirstText("startTime", "start_time")), end: loose.ParseTime(o.FirstText("endTime", "end_time")),
		},
		kind: langfuseKinds[o.Text("type")], session: cmp.Or(o.FirstText("sessionId", "session_id"), session),
		model: o.FirstText("model", "providedModelName", "provided_model_name"),
	}
	if o.Text("environment") == "langfuse-llm-as-a-judge" {
		found.kind = scorerKind
	}
	if found.kind == modelKind || found.kind == toolKind {
		found.input, found.output, found.tools = o["input"], o["output"], metadata.First("tools")
		found.attributes.read(unwrapped(metadata["attributes"]))
	}
	return found
}
