package strictserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type geminiContent struct {
	Role  string `json:"role"`
	Parts []struct {
		Text       string `json:"text"`
		InlineData *struct {
			MediaType string `json:"mimeType"`
			Data      string `json:"data"`
		} `json:"inlineData"`
		FileData *struct {
			MediaType string `json:"mimeType"`
			URL       string `json:"fileUri"`
		} `json:"fileData"`
		Call *struct {
			ID   string         `json:"id"`
			Name string         `json:"name"`
			Args jsontext.Value `json:"args"`
		} `json:"functionCall"`
		Result *struct {
			ID       string            `json:"id"`
			Name     string            `json:"name"`
			Response map[string]string `json:"response"`
		} `json:"functionResponse"`
		Signature string `json:"thoughtSignature"`
	} `json:"parts"`
}

type generationConfig struct {
	Temperature      float64  `json:"temperature"`
	TopP             float64  `json:"topP"`
	TopK             int      `json:"topK"`
	Seed             int      `json:"seed"`
	MaxOutputTokens  int      `json:"maxOutputTokens"`
	StopSequences    []string `json:"stopSequences"`
	PresencePenalty  float64  `json:"presencePenalty"`
	FrequencyPenalty float64  `json:"frequencyPenalty"`
	Thinking         struct {
		Include bool   `json:"includeThoughts"`
		Budget  int    `json:"thinkingBudget"`
		Level   string `json:"thinkingLevel"`
	} `json:"thinkingConfig"`
}

func readGemini(r *Request, _ rules) error {
	for name := range r.Fields {
		if !oneOf(name, "contents", "systemInstruction", "tools", "toolConfig", "generationConfig", "safetySettings") {
			return fmt.Errorf("unknown name %q: cannot find field", name)
		}
	}
	var system geminiContent
	var turns []geminiContent
	var tools []struct {
		Declarations []struct {
			Name        string `json:"name"`
			Description string `json:"description"`
			Schema      object `json:"parametersJsonSchema"`
		} `json:"functionDeclarations"`
	}
	if err := errors.Join(r.field("systemInstruction", &system), r.field("contents", &turns), r.field("tools", &tools),
		r.field("generationConfig", new(generationConfig))); err != nil {
		return err
	}
	for _, tool := range tools {
		for _, declared := range tool.Declarations {
			if declared.Schema["type"] != "object" {
				return fmt.Errorf("the schema of %q must describe an object", declared.Name)
			}
			r.Tools = append(r.Tools, declared.Name)
		}
	}
	if system.Role = "system"; system.Parts != nil {
		turns = append([]geminiContent{system}, turns...)
	}
	var calls []Call
	for i, turn := range turns {
		if len(turn.Parts) == 0 || !oneOf(turn.Role, "user", "model") && (i > 0 || system.Parts == nil) {
			return fmt.Errorf("contents[%d] needs parts, and the role user or model", i)
		}
		if calls != nil {
			if err := r.addResults(turn, calls); err != nil {
				return err
			}
			calls = nil
			continue
		}
		m, err := turn.message()
		if err != nil {
			return err
		}
		r.Messages, calls = append(r.Messages, m), m.Calls
	}
	return nil
}

func (r *Request) addResults(turn geminiContent, calls []Call) error {
	for i, p := range turn.Parts {
		if len(turn.Parts) != len(calls) || p.Result == nil || p.Result.Name != calls[i].Name || p.Result.Response == nil {
			return errors.New("the function response parts must match the function call parts of the turn before")
		}
		r.Messages = append(r.Messages, Message{Role: "tool", CallID: p.Result.ID, Text: p.Result.Response["output"] + p.Result.Response["error"]})
	}
	return nil
}

func (turn geminiContent) message() (Message, error) {
	m := Message{Role: strings.Replace(turn.Role, "model", "assistant", 1)}
	for _, p := range turn.Parts {
		if isSignature(p.Signature) {
			m.Reasoning = append(m.Reasoning, p.Signature)
		} else if isFirstCall := p.Call != nil && m.Calls == nil; (isFirstCall || p.Signature != "") && p.Signature != "skip_thought_signature_validator" {
			return m, errors.New("a thought_signature is missing or corrupted")
		}
		switch {
		case p.Text != "":
			m.Text += p.Text
		case p.InlineData != nil:
			m.Images = append(m.Images, "data:"+p.InlineData.MediaType+";base64,"+p.InlineData.Data)
		case p.FileData != nil && p.FileData.MediaType != "":
			m.Images = append(m.Images, p.FileData.URL)
		case p.Call != nil && turn.Role == "model":
			m.Calls = append(m.Calls, Call{p.Call.ID, p.Call.Name, string(p.Call.Args)})
		default:
			return m, fmt.Errorf("a part is empty or out of place in a %s turn", turn.Role)
		}
	}
	return m, nil
}

func geminiReply(_ *Request, a Answer, u usage, _ rules) object {
	var parts []object
	if a.Reasoning != "" {
		parts = append(parts, object{"text": a.Reasoning, "thought": true})
	}
	if a.Text != "" || len(a.Calls) == 0 {
		parts = append(parts, object{"text": a.Text})
	}
	for _, call := range a.Calls {
		parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": jsontext.Value(cmp.Or(call.Arguments, "{}"))}})
	}
	parts[len(parts)-max(len(a.Calls), 1)]["thoughtSignature"] = Signature(a.Reasoning)
	thoughts := len(a.Reasoning) / bytesPerToken
	return object{"responseId": "r", "modelVersion": a.Served,
		"candidates": []object{{"content": object{"role": "model", "parts": parts},
			"finishReason": cmp.Or(map[Finish]string{CutOff: "MAX_TOKENS", Refusal: "SAFETY", Filtered: "SAFETY"}[a.Finish], "STOP")}},
		"usageMetadata": object{"promptTokenCount": u.input, "cachedContentTokenCount": u.read,
			"candidatesTokenCount": u.output - thoughts, "thoughtsTokenCount": thoughts}}
}

func geminiEvents(_ *Request, reply object) (events []object) {
	candidate := reply["candidates"].([]object)[0]
	send := func(part object) {
		events = append(events, object{"modelVersion": reply["modelVersion"], "candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}})
	}
	for _, part := range slices.Clone(candidate["content"].(object)["parts"].([]object)) {
		if part["text"] != nil {
			first, both := maps.Clone(part), halves(part["text"])
			delete(first, "thoughtSignature")
			first["text"], part["text"] = both[0], both[1]
			send(first)
		}
		send(part)
	}
	last := events[len(events)-1]
	last["usageMetadata"], last["candidates"].([]object)[0]["finishReason"] = reply["usageMetadata"], candidate["finishReason"]
	return events
}
