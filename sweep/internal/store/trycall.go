package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Address is where the model's requests go, with no token in it. It is empty for a model in this process.
func (e *Model) Address() string {
	if e.Client != nil {
		return ""
	}
	return secret.MaskAddress(e.BaseURL)
}

var faultsInWords = map[model.FaultKind]string{
	model.KeyRefused:     "its credentials were refused",
	model.QuotaExhausted: "its account has no credit or quota left",
	model.UnknownModel:   "the server has no such model, or no such API",
	model.Misconfigured:  "the server refuses its API or settings",
	model.Rejected:       "the server refuses the request",
	model.Throttled:      "the server is too busy to tell",
	model.Passing:        "the server could not be reached, or failed",
}

// TryCall makes one tiny call with the model's own settings, which holds nothing of any trace and is not journalled.
// The error says what would spoil a run.
func (e *Model) TryCall(ctx context.Context, timeout time.Duration) (model.Reply, error) {
	client := e.Client
	if client == nil {
		opened, err := OpenProvider(e.Config, provider.Options{})
		if err != nil {
			return model.Reply{}, err
		}
		defer opened.Close()
		client = opened
	}
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := client.Complete(timed, e.tinyCall())
	switch {
	case err != nil && timed.Err() != nil:
		return reply, fmt.Errorf("no reply came within the timeout of %s", timeout)
	case err != nil:
		fault := scheduler.FaultOf(err)
		return reply, fmt.Errorf("%s: %s", faultsInWords[fault.Kind], fault.Message)
	case reply.Stop == model.CutOff:
		return reply, errors.New("even a tiny reply was cut off; raise max_tokens, which includes any reasoning")
	case reply.Stop != model.Finished:
		return reply, fmt.Errorf("even a tiny call ended as %s: %s", reply.Stop, reply.Detail)
	case e.Judge && reply.Message.Visible() == "":
		return reply, errors.New("its reply was empty")
	case !e.Judge && len(reply.Message.Calls) == 0:
		return reply, fmt.Errorf("it was told to call a tool, and answered %.80q; check that the model takes tools, and that its server parses its calls", reply.Message.Visible())
	}
	return reply, nil
}

// tinyCall offers a judge no tool, as in a run.
func (e *Model) tinyCall() *model.Call {
	instructions := &traces.Message{Role: traces.System, Text: "This is a test of the connection."}
	if e.Judge {
		return &model.Call{Purpose: model.GradeProbe, Messages: []*traces.Message{instructions, {Role: traces.User, Text: "Answer with the word OK."}}}
	}
	return &model.Call{
		Purpose:  model.Action,
		Messages: []*traces.Message{instructions, {Role: traces.User, Text: `Call the tool ping now, with the word "hello".`}},
		Tools: &traces.Toolset{Tools: []traces.Tool{{Name: "ping", Description: "Sends one word.",
			Parameters: []byte(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`)}}},
	}
}
