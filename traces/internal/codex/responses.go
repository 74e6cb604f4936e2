package codex

import (
	"cmp"
	"errors"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Responses reads a request to the Responses API with its output, as request logs and NeMo Gym keep them.
var Responses = logfile.Format{
	Recognise: func(record loose.Object) bool {
		request := requestOf(record)
		return record.Has("responses_create_params") ||
			request.Has("input") && record.At("response", "output").Kind() == '[' ||
			request["input"].Kind() == '[' && wire.IsMessage(loose.Members(request["input"])) && (request.Has("model") || request.Has("output")) ||
			record.Text("object") == "response" && record.Has("output")
	},
	Read: logfile.TracePerRecord(readResponse),
}

func requestOf(record loose.Object) loose.Object {
	for _, key := range []string{"responses_create_params", "request"} {
		if record[key].Kind() == '{' {
			return loose.Members(record[key])
		}
	}
	return record
}

func readResponse(f *logfile.File, text []byte) (*trace.Draft, error) {
	record, err := loose.Decode[loose.Object](text)
	if err != nil {
		return nil, err
	}
	request, response := requestOf(record), record
	if record.Has("response") {
		response = loose.Members(record["response"])
	}
	if !request.Has("input") && !response.Has("output") {
		return nil, errors.New(`the record has neither "input" nor "output"`)
	}
	t := &trace.Draft{Stem: "responses", Format: "responses", Trace: trace.Trace{
		Model: cmp.Or(response.Text("model"), request.Text("model")), Task: cmp.Or(request.Text("metadata", "instance_id"), record.Text("task"), record.Text("instance_id")), Scaffold: record.Text("agent_ref", "name"), Success: loose.Success(record["reward"]),
	}}
	if t.Tools, err = f.Tools(request["tools"]); err != nil {
		return nil, err
	}
	if instructions := cmp.Or(request.Text("instructions"), response.Text("instructions")); instructions != "" {
		t.Add(&trace.Message{Role: trace.System, Text: instructions})
	}
	if request.Text("previous_response_id") != "" {
		t.Lacks(trace.MissingEarlier)
	}
	// A gym's input is the task as it was posed, examples included. A logged request is the run so far.
	items := &wire.Items{Trace: t, Scripted: record.Has("responses_create_params")}
	input := loose.Maybe[[]loose.Raw](request["input"])
	if err := items.AddAll(input); err != nil {
		return nil, loose.Inside("input", err)
	}
	if prompt := request.Text("input"); prompt != "" {
		t.Add(&trace.Message{Role: trace.User, Text: prompt})
	} else if len(input) == 0 {
		t.ExpectSystem()
		if problem := request.Text("metadata", "problem_statement"); problem != "" {
			t.Add(&trace.Message{Role: trace.User, Text: problem, Missing: "wording of the task"})
		}
	}
	if len(t.Messages) > 0 && response.Has("output") {
		t.ShareTaskByOpening()
	}
	asked := len(t.Messages)
	if err := (&wire.Items{Trace: t}).AddOutput(loose.Maybe[[]loose.Raw](response["output"]), response); err != nil {
		return nil, loose.Inside("output", err)
	}
	if !items.Scripted {
		t.Excerpt = &trace.Excerpt{Response: response.Text("id"), Previous: request.Text("previous_response_id")}
		for _, m := range t.Messages[asked:] {
			if m.IsStep() {
				t.Excerpt.Replies++
			}
		}
	}
	return t, nil
}
