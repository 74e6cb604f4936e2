package provider

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// A call with a recorded request is sent as the agent sent it. Of the entry, only the address, the key and a lower output limit count.

// UnsentParams names the entry's settings that a recorded request leaves out.
func (c Config) UnsentParams() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Params)), func(name string) bool {
		return slices.Contains(outputLimitNames, name) || c.profile().params[name] != nil || name == "store" || name == "include"
	})
}

// RecordedLimit returns the cap on output tokens that a recorded request is sent with, or 0 if there is none.
func (c Config) RecordedLimit(r *traces.Request) int {
	own, entry := wire.OutputLimit(r), c.OutputLimit()
	if own > 0 && (c.DefaultLimit || entry == 0 || entry > own) {
		return own
	}
	return entry
}

func (c Config) checkRecorded(r *traces.Request) error {
	if c.Provider == "bedrock" || c.Provider == "vertex" && (c.API != string(wire.Gemini) || r.API != c.API) {
		return mistake.New("a probe of a recorded step is the agent's own request, which %s does not take: use the provider at which it was recorded", c.Provider)
	}
	return nil
}

func (c Config) appendRecorded(dst []byte, call *model.Call, batched bool) ([]byte, error) {
	again := wire.Again{
		Model: c.Model, Question: call.Messages[len(call.Messages)-1].Text, Batched: batched,
		Limit: c.RecordedLimit(call.Recorded), LimitField: "max_tokens",
	}
	if c.isOpenAI() {
		again.LimitField = "max_completion_tokens"
	}
	return again.Append(dst, call.Recorded)
}

// speaking returns the client for another wire format of the same server, which may have another path and key header.
func (c *Client) speaking(api wire.API) (*Client, error) {
	if api == c.api {
		return c, nil
	}
	if other, ok := c.others.Load(api); ok {
		return other.(*Client), nil
	}
	config := c.config
	if slices.Contains(profiles[config.Provider].apis, api) {
		config.API, config.Params = string(api), nil
	}
	other, err := Open(config, Options{Concurrency: c.endpoint.transport.MaxIdleConnsPerHost})
	if err != nil {
		return nil, &model.Fault{Kind: model.Misconfigured, Message: err.Error()}
	}
	other.api, other.config.API, other.config.Params = api, string(api), c.config.Params
	first, _ := c.others.LoadOrStore(api, other)
	return first.(*Client), nil
}

// postRecorded passes go-openai by, since its structs would drop what they do not know of the agent's request.
func (c *Client) postRecorded(ctx context.Context, x *exchange, r *traces.Request) error {
	path := cmp.Or(map[wire.API]string{wire.Chat: "/chat/completions", wire.Responses: "/responses"}[c.api], c.config.route())
	request, err := c.endpoint.request(ctx, http.MethodPost, path, http.NoBody)
	if err == nil {
		x.features = wire.FeatureHeaders(func(name string) string { return r.Headers[name] })
		_, err = exchanger{c.endpoint}.Do(request) //nolint:bodyclose // Do has closed it.
	}
	return err
}

// fitsBatch reports whether a line of a job can hold the whole of a recorded request.
func (c *Client) fitsBatch(r *traces.Request) bool {
	features := maps.Clone(r.Headers)
	delete(features, "anthropic-version")
	return r.API == string(c.api) && len(features) == 0
}
