package provider

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/sashabaranov/go-openai"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider/internal/answer"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Client calls one model. It is safe for concurrent use.
type Client struct {
	config  Config
	api     wire.API
	encoder *wire.Encoder
	// unstreamed encodes the lines of batch jobs.
	unstreamed *wire.Encoder
	endpoint   *endpoint
	openAI     *openai.Client
	// buffers holds request bodies for reuse.
	buffers sync.Pool
}

var _ model.Model = (*Client)(nil)

// Options holds what a client needs besides its Config. None of it changes a request.
type Options struct {
	// Concurrency is the number of calls in flight for which connections are kept. It limits nothing.
	Concurrency int
}

// Open resolves the config, reads the key from the environment and returns a client. It contacts nothing.
func Open(c Config, o Options) (*Client, error) {
	c, err := c.Resolve()
	if err != nil {
		return nil, err
	}
	client := &Client{config: c, api: wire.API(c.API), buffers: sync.Pool{New: func() any { return new([]byte) }}}
	if client.encoder, err = c.encoder(isSet(c.Stream)); err != nil {
		return nil, err
	}
	if client.unstreamed, err = c.encoder(false); err != nil {
		return nil, err
	}
	if client.endpoint, err = openEndpoint(c, o.Concurrency); err != nil {
		return nil, err
	}
	client.openAI = client.endpoint.openAI(exchanger{client.endpoint})
	return client, nil
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.endpoint.transport.CloseIdleConnections() }

// Complete makes one try at a call. Its error is a *model.Fault, or the context's own.
func (c *Client) Complete(ctx context.Context, call *model.Call) (model.Reply, error) {
	buffer := c.buffers.Get().(*[]byte)
	var err error
	if *buffer, err = encode(c.encoder, (*buffer)[:0], call); err != nil {
		return model.Reply{}, err
	}
	x := &exchange{request: *buffer}
	if err := c.post(x.context(ctx), x); err != nil {
		if fault, dropped := errors.AsType[*model.Fault](err); dropped {
			fault.MayBeBilled = x.sent.Load() || x.status != 0
		}
		return model.Reply{}, err
	}
	if x.readers.Load() == 0 {
		c.buffers.Put(buffer)
	}
	if x.status == http.StatusOK && x.streamed() {
		if x.reply, err = answer.Assemble(c.api, x.reply); err != nil {
			return model.Reply{}, err
		}
		x.reply = c.endpoint.secrets.scrub(x.reply) // A key may have come in pieces.
	}
	return c.decode(call, x.status, x.header, x.reply)
}

func encode(e *wire.Encoder, dst []byte, call *model.Call) ([]byte, error) {
	dst, err := e.Append(dst, request(call))
	if err != nil {
		return dst, &model.Fault{Kind: model.Rejected, Message: err.Error()}
	}
	return dst, nil
}

func (c *Client) post(ctx context.Context, x *exchange) (err error) {
	switch c.api {
	case wire.Chat:
		_, err = c.openAI.CreateChatCompletion(ctx, openai.ChatCompletionRequest{Model: standIn})
	case wire.Responses:
		_, err = c.openAI.CreateResponse(ctx, openai.CreateResponseRequest{Model: standIn})
	case wire.Messages:
		var request *http.Request
		if request, err = c.endpoint.request(ctx, http.MethodPost, "/messages", http.NoBody); err == nil {
			err = x.run(c.endpoint, request)
		}
	}
	return err
}

func (c *Client) decode(call *model.Call, status int, header http.Header, body []byte) (model.Reply, error) {
	reply, err := answer.Decode(c.api, status, header, body)
	if fault, failed := errors.AsType[*model.Fault](err); failed {
		return reply, c.explain(fault)
	}
	if reply.Message != nil {
		wire.RestoreToolNames(reply.Message, call.Tools)
	}
	if evidence := c.config.truncation(call, reply); evidence != "" {
		reply.Stop, reply.Detail = model.Truncated, evidence
	}
	return reply, err
}

// Reread brings a saved reply up to date: it reads a raw reply of several choices again, and applies CheckWindow.
func (c Config) Reread(call *model.Call, reply model.Reply) model.Reply {
	if bytes.Count(reply.Raw, []byte(`"message":`)) > 1 && c.API == string(wire.Chat) && reply.Stop != model.Truncated {
		if again, err := answer.Decode(wire.Chat, http.StatusOK, nil, reply.Raw); err == nil && again.Message != nil {
			wire.RestoreToolNames(again.Message, call.Tools)
			reply.Message, reply.Stop, reply.Detail = again.Message, again.Stop, again.Detail
		}
	}
	return c.CheckWindow(call, reply)
}

// explain makes a fault safe to save, and adds what the user should check.
func (c *Client) explain(fault *model.Fault) *model.Fault {
	fault.Message = c.endpoint.secrets.scrubMessage(fault.Message)
	switch {
	case fault.Kind == model.UnknownModel:
		fault.Message += "; check the model's name and base_url " + c.config.BaseURL
	case fault.Kind == model.KeyRefused && c.config.APIKeyEnv != "":
		fault.Message += "; check the key in " + c.config.APIKeyEnv
	case fault.Kind == model.KeyRefused:
		fault.Message += "; name the key's variable in api_key_env"
	}
	return fault
}

func request(call *model.Call) wire.Request {
	return wire.Request{Tools: call.Tools, Messages: call.Messages, SharedPrefixes: call.SharedPrefixes}
}
