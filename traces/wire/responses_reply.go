package wire

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

type responsesReply struct {
	ID         loose.Text `json:"id"`
	Model      string     `json:"model"`
	Status     string     `json:"status"`
	Error      loose.Text `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Output []jsontext.Value `json:"output"`
	Usage  struct {
		Input  count       `json:"input_tokens"`
		Output count       `json:"output_tokens"`
		Cache  cacheCounts `json:"input_tokens_details"`
		charge
	} `json:"usage"`
}

func (r *responsesReply) failed() bool { return r.Error != "" }

func (r *responsesReply) reply() (Reply, error) {
	reply := Reply{ID: string(r.ID), Model: r.Model, Usage: usage(r.Usage.Input, r.Usage.Output, r.Usage.Cache.Read, r.Usage.Cache.Write)}
	r.Usage.addTo(reply.Usage)
	switch {
	case r.Status == "incomplete" && r.Incomplete.Reason == "content_filter":
		reply.Ending, reply.Detail = Filtered, r.Incomplete.Reason
	case r.Status == "incomplete":
		reply.Ending, reply.Detail = CutOff, r.Incomplete.Reason
	case r.Status != "completed" && (r.Status != "" || len(r.Output) == 0):
		return Reply{}, errors.New("the response is not complete: its status is " + cmp.Or(r.Status, "missing"))
	}
	reply.add(nil)
	for _, text := range r.Output {
		it, err := loose.Decode[item](text)
		var parts []*trace.Message
		if err == nil {
			if it.Type == "message" {
				it.Role = string(trace.Assistant)
			}
			parts, err = it.drafts(text)
		}
		if err != nil {
			return Reply{}, fmt.Errorf("an output item cannot be read: %w", err)
		}
		reply.add(parts)
	}
	return reply, nil
}
