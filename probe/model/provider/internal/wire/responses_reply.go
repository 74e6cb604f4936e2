package wire

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

type responsesReply struct {
	Model      string `json:"model"`
	Status     string `json:"status"`
	Error      text   `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Output []jsontext.Value `json:"output"`
	Usage  struct {
		Input  count       `json:"input_tokens"`
		Output count       `json:"output_tokens"`
		Cache  cacheCounts `json:"input_tokens_details"`
	} `json:"usage"`
}

type responsesPart struct {
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
}

func (r *responsesReply) failed() bool { return r.Error != "" }

func (r *responsesReply) reply() (model.Reply, error) {
	m := new(traces.Message)
	reply := model.Reply{Message: m, Served: r.Model, Usage: usage(r.Usage.Input, r.Usage.Output, r.Usage.Cache.Read, r.Usage.Cache.Write)}
	switch {
	case r.Status == "incomplete" && r.Incomplete.Reason == "content_filter":
		reply.Stop, reply.Detail = model.Filtered, r.Incomplete.Reason
	case r.Status == "incomplete":
		reply.Stop, reply.Detail = model.CutOff, r.Incomplete.Reason
	case r.Status != "completed" && (r.Status != "" || len(r.Output) == 0):
		return model.Reply{}, passing("the response is not complete: its status is " + cmp.Or(r.Status, "missing"))
	}
	for _, raw := range r.Output {
		var item struct {
			Type             string          `json:"type"`
			Content          []responsesPart `json:"content"`
			Summary          []responsesPart `json:"summary"`
			EncryptedContent string          `json:"encrypted_content"`
			CallID           string          `json:"call_id"`
			Name             string          `json:"name"`
			Arguments        text            `json:"arguments"`
		}
		if err := json.Unmarshal(raw, &item, lenient); err != nil {
			return model.Reply{}, passing("an output item cannot be read: " + excerpt(string(raw)))
		}
		switch item.Type {
		case "message":
			for _, piece := range item.Content {
				addParagraph(&m.Text, piece.Text)
				if piece.Refusal != "" {
					reply.Stop, reply.Detail = model.Refused, excerpt(piece.Refusal)
				}
			}
		case "function_call":
			m.Calls = append(m.Calls, traces.Call{ID: item.CallID, Name: item.Name, Arguments: string(item.Arguments)})
		case "reasoning":
			for _, piece := range append(item.Summary, item.Content...) {
				addParagraph(&m.Reasoning, piece.Text)
			}
			if item.EncryptedContent != "" {
				m.Signed = append(m.Signed, traces.Signed{Wire: signedByResponses, Data: []byte(raw)})
			}
		}
	}
	return reply, nil
}
