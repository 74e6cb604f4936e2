package codex

import (
	"cmp"
	"errors"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// Responses reads a request to the Responses API with its output, as request logs and NeMo Gym keep them.
var Responses = draft.Format{
	Recognise: func(record draft.Object) bool {
		request := requestOf(record)
		return record.Has("responses_create_params") ||
			request.Has("input") && record.At("response", "output").Kind() == '[' ||
			request["input"].Kind() == '[' && chat.IsMessage(draft.Members(request["input"])) && (request.Has("model") || request.Has("output")) ||
			record.Text("object") == "response" && record.Has("output")
	},
	Read: draft.TracePerRecord(readResponse),
}

func requestOf(record draft.Object) draft.Object {
	for _, key := range []string{"responses_create_params", "request"} {
		if record[key].Kind() == '{' {
			return draft.Members(record[key])
		}
	}
	return record
}

func readResponse(f *draft.File, text []byte) (*draft.Trace, error) {
	record, err := draft.Decode[draft.Object](text)
	if err != nil {
		return nil, err
	}
	request, response := requestOf(record), record
	if record.Has("response") {
		response = draft.Members(record["response"])
	}
	if !request.Has("input") && !response.Has("output") {
		return nil, errors.New(`the record has neither "input" nor "output"`)
	}
	t := &draft.Trace{
		Stem: "responses", Format: "responses", Model: cmp.Or(response.Text("model"), request.Text("model")),
		Task:     cmp.Or(request.Text("metadata", "instance_id"), record.Text("task"), record.Text("instance_id")),
		Scaffold: record.Text("agent_ref", "name"), Success: draft.Success(record["reward"]),
	}
	if t.Tools, err = f.Tools(request["tools"]); err != nil {
		return nil, err
	}
	if instructions := cmp.Or(request.Text("instructions"), response.Text("instructions")); instructions != "" {
		t.Add(&draft.Message{Role: draft.System, Text: instructions})
	}
	if request.Text("previous_response_id") != "" {
		t.Lacks(draft.MissingEarlier)
	}
	// A gym's input is the task as it was posed, examples included. A logged request is the run so far.
	items := &chat.Items{Trace: t, Scripted: record.Has("responses_create_params")}
	input := draft.Maybe[[]draft.Raw](request["input"])
	if err := items.AddAll(input); err != nil {
		return nil, draft.Inside("input", err)
	}
	if prompt := request.Text("input"); prompt != "" {
		t.Add(&draft.Message{Role: draft.User, Text: prompt})
	} else if len(input) == 0 {
		t.ExpectSystem()
		if problem := request.Text("metadata", "problem_statement"); problem != "" {
			t.Add(&draft.Message{Role: draft.User, Text: problem, Missing: "wording of the task"})
		}
	}
	if len(t.Messages) > 0 && response.Has("output") {
		t.ShareTaskByOpening()
	}
	asked := len(t.Messages)
	if err := (&chat.Items{Trace: t}).AddOutput(draft.Maybe[[]draft.Raw](response["output"]), response); err != nil {
		return nil, draft.Inside("output", err)
	}
	if !items.Scripted {
		t.Excerpt = &draft.Excerpt{Response: response.Text("id"), Previous: request.Text("previous_response_id")}
		for _, m := range t.Messages[asked:] {
			if m.IsStep() {
				t.Excerpt.Replies++
			}
		}
	}
	return t, nil
}
