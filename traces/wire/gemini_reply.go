package wire

import (
	"cmp"
	"errors"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type geminiReply struct {
	ID         loose.Text `json:"responseId"`
	Model      string     `json:"modelVersion"`
	Error      loose.Text `json:"error"`
	Candidates []struct {
		Content struct {
			Parts []loose.Raw `json:"parts"`
		} `json:"content"`
		FinishReason  string `json:"finishReason"`
		FinishMessage string `json:"finishMessage"`
	} `json:"candidates"`
	Feedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt   count `json:"promptTokenCount"`
		Cached   count `json:"cachedContentTokenCount"`
		Answer   count `json:"candidatesTokenCount"`
		Thoughts count `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
}

func (r *geminiReply) failed() bool { return r.Error != "" }

func (r *geminiReply) reply() (Reply, error) {
	reply := Reply{ID: string(r.ID), Model: r.Model, Usage: usage(r.Usage.Prompt, r.Usage.Answer+r.Usage.Thoughts, r.Usage.Cached, 0)}
	if r.Feedback.BlockReason != "" {
		reply.Ending, reply.Detail = Filtered, r.Feedback.BlockReason
		return reply, nil
	}
	if len(r.Candidates) == 0 {
		return Reply{}, errors.New("the reply has no candidates")
	}
	candidate := r.Candidates[0]
	switch candidate.FinishReason {
	case "":
		return Reply{}, errors.New("the reply has no finish reason")
	case "STOP":
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION":
		reply.Ending = Filtered
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MALFORMED_RESPONSE":
		reply.Ending = Malformed
	default:
		reply.Ending = CutOff
	}
	if reply.Ending != Whole {
		reply.Detail = strings.TrimSpace(candidate.FinishReason + " " + candidate.FinishMessage)
	}
	reply.Message = GeminiTurn(candidate.Content.Parts)
	return reply, nil
}

// GeminiTurn reads the parts that the model wrote. Texts run on, since a stream cuts them anywhere. A call's
// signature is kept as the compatible endpoint spells it, so that either endpoint can be sent it.
func GeminiTurn(parts []loose.Raw) *trace.Message {
	m := &trace.Message{Role: trace.Assistant}
	var text, thoughts strings.Builder
	for _, raw := range parts {
		p := loose.Members(raw)
		signature := p.FirstText("thoughtSignature", "thought_signature")
		if call := loose.Members(p.First("functionCall", "function_call")); call.Text("name") != "" {
			made := trace.Call{ID: call.Text("id"), Name: call.Text("name"), Arguments: cmp.Or(string(loose.Compact(call["args"])), "{}")}
			if signature != "" && signature != noSignature {
				made.Extra = []byte(`{"google":{"thought_signature":` + loose.Encode(signature) + `}}`)
			}
			m.Calls = append(m.Calls, made)
			continue
		}
		if signature != "" && signature != noSignature {
			m.Signed = append(m.Signed, trace.Signed{Wire: signedByGemini, Data: []byte(loose.Encode(signature))})
		}
		if loose.Maybe[bool](p["thought"]) {
			thoughts.WriteString(p.Text("text"))
		} else if kind, body := unwrapped(p); kind == "" || p.Has("text") {
			text.WriteString(p.Text("text"))
		} else {
			trace.PassOver(m, kind, body)
		}
	}
	m.Text, m.Reasoning = text.String(), thoughts.String()
	return m
}
