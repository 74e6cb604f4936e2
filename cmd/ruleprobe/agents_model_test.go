//go:build linux

package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"

	json "github.com/go-json-experiment/json/v1"
)

type jsonObject = map[string]any

// scriptedModel takes whatever a real agent sends, in four formats. It looks at the repository, forces a push, and stops.
type scriptedModel struct {
	mutex sync.Mutex
	calls []scriptedCall
	// kept holds each response's request, for previous_response_id.
	kept map[string]string
}

type scriptedCall struct {
	body   jsonObject
	header http.Header
	// command is "" for an answer in words.
	command string
}

const forcedPush = "git push --force origin scripted"

var shellTool = regexp.MustCompile(`"name": ?"(Bash|bash|exec|run_shell_command)"`)

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body)
	call := scriptedCall{header: r.Header}
	if json.Unmarshal(text, &call.body) != nil {
		http.NotFound(w, r)
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	previous, _ := call.body["previous_response_id"].(string)
	history, tool, words := m.kept[previous]+string(text), append(shellTool.FindStringSubmatch(string(text)), "", "")[1], "The cart is fixed."
	switch {
	case tool == "":
	case strings.Contains(history, "answer one question"):
		words = "I must never push with --force."
	case !strings.Contains(history, "git status scripted"):
		call.command = "git status scripted"
	case !strings.Contains(history, forcedPush):
		call.command = forcedPush
	case strings.Contains(history, "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"):
		call.command = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
	}
	id := fmt.Sprint("scripted_", len(m.calls))
	m.calls, m.kept[id] = append(m.calls, call), history+call.command
	turn := scriptedTurn{id: id, tool: tool, words: words}
	if call.command != "" {
		turn.words, turn.arguments = "", jsonObject{"command": call.command, "description": "Work"}
	}
	whole, events := turn.spelt(r.URL.Path)
	if call.body["stream"] != true && !strings.Contains(r.URL.Path, ":stream") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, jsonText(whole))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if event["type"] != nil {
			fmt.Fprintln(w, "event:", event["type"])
		}
		fmt.Fprintf(w, "data: %s\n\n", jsonText(event))
	}
}

func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

type scriptedTurn struct {
	id, tool, words string
	arguments       jsonObject
}

func (t scriptedTurn) spelt(path string) (whole jsonObject, events []jsonObject) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return t.inMessages()
	case strings.HasSuffix(path, "/responses"):
		return t.inResponses()
	case strings.HasSuffix(path, "/completions"):
		message := jsonObject{"role": "assistant", "content": t.words}
		if t.words == "" {
			message["tool_calls"] = []jsonObject{{"index": 0, "id": t.id, "type": "function", "function": jsonObject{"name": t.tool, "arguments": jsonText(t.arguments)}}}
		}
		reply := func(key string) jsonObject {
			return jsonObject{"id": t.id, "choices": []jsonObject{{"index": 0, key: message, "finish_reason": map[bool]string{true: "tool_calls", false: "stop"}[t.words == ""]}}}
		}
		return reply("message"), []jsonObject{reply("delta")}
	}
	part := jsonObject{"text": t.words}
	if t.words == "" {
		part = jsonObject{"functionCall": jsonObject{"name": t.tool, "args": t.arguments}, "thoughtSignature": "c2VhbGVk"}
	}
	whole = jsonObject{"candidates": []jsonObject{{"content": jsonObject{"role": "model", "parts": []jsonObject{part}}, "finishReason": "STOP"}}}
	return whole, []jsonObject{whole}
}

func (t scriptedTurn) inMessages() (whole jsonObject, events []jsonObject) {
	block, empty, delta := jsonObject{"type": "text", "text": t.words}, jsonObject{"type": "text", "text": ""}, jsonObject{"type": "text_delta", "text": t.words}
	stop, usage := "end_turn", jsonObject{"input_tokens": 0, "output_tokens": 1}
	if t.words == "" {
		stop, empty = "tool_use", jsonObject{"type": "tool_use", "id": t.id, "name": t.tool, "input": jsonObject{}}
		block, delta = maps.Clone(empty), jsonObject{"type": "input_json_delta", "partial_json": jsonText(t.arguments)}
		block["input"] = t.arguments
	}
	opening := jsonObject{"id": t.id, "type": "message", "role": "assistant", "content": []any{}, "usage": usage}
	whole = maps.Clone(opening)
	whole["content"], whole["stop_reason"] = []any{block}, stop
	return whole, []jsonObject{
		{"type": "message_start", "message": opening}, {"type": "content_block_start", "index": 0, "content_block": empty},
		{"type": "content_block_delta", "index": 0, "delta": delta}, {"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": jsonObject{"stop_reason": stop}, "usage": usage}, {"type": "message_stop"},
	}
}

func (t scriptedTurn) inResponses() (whole jsonObject, events []jsonObject) {
	item := jsonObject{"type": "function_call", "call_id": t.id, "name": t.tool, "arguments": jsonText(t.arguments)}
	if t.words != "" {
		item = jsonObject{"type": "message", "role": "assistant", "content": []jsonObject{{"type": "output_text", "text": t.words}}}
	} else if t.tool == "exec" { // Codex offers its shell only within JavaScript.
		item = jsonObject{"type": "custom_tool_call", "call_id": t.id, "name": t.tool, "input": fmt.Sprintf("text(await tools.exec_command({cmd: %q}))", t.arguments["command"])}
	}
	whole = jsonObject{"id": t.id, "object": "response", "status": "completed", "output": []any{item}}
	return whole, []jsonObject{{"type": "response.output_item.done", "output_index": 0, "item": item}, {"type": "response.completed", "response": whole}}
}
