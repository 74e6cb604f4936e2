package provider

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/sashabaranov/go-openai"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider/internal/answer"
	"github.com/ruleprobe/ruleprobe/traces"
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
	// others holds, by API, the clients for requests that were recorded in another than the entry's.
	others sync.Map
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
func (c *Client) Close() {
	c.endpoint.transport.CloseIdleConnections()
	for _, other := range c.others.Range {
		other.(*Client).Close()
	}
}

// Complete makes one try at a call. Its error is a *model.Fault, or the context's own.
func (c *Client) Complete(ctx context.Context, call *model.Call) (model.Reply, error) {
	if err := c.config.CheckCall(call); err != nil {
		return model.Reply{}, &model.Fault{Kind: model.Misconfigured, Message: err.Error()}
	}
	var err error
	if call.Recorded != nil {
		if c, err = c.speaking(wire.API(call.Recorded.API)); err != nil {
			return model.Reply{}, err
		}
	}
	buffer := c.buffers.Get().(*[]byte)
	if *buffer, err = c.encode(c.encoder, (*buffer)[:0], call); err != nil {
		return model.Reply{}, err
	}
	x := new(exchange)
	// Once a response has come it is read from its own bytes, whatever go-openai made of it.
	events, err := c.post(x.context(ctx), x, *buffer, call.Recorded)
	if !x.answered {
		if fault, dropped := errors.AsType[*model.Fault](err); dropped {
			c.explain(fault).MayBeBilled = x.sent.Load() || x.status != 0
		}
		return model.Reply{}, err
	}
	if x.readers.Load() <= 0 {
		c.buffers.Put(buffer)
	}
	if x.status == http.StatusOK {
		if x.reply, err = c.assemble(x, events); err != nil {
			return model.Reply{}, err
		}
	}
	return c.decode(call, x.status, x.header, x.reply)
}

// assemble returns a stream as a whole reply, and any other body as it is.
func (c *Client) assemble(x *exchange, events [][]byte) (body []byte, err error) {
	switch kind := x.header.Get("Content-Type"); {
	case strings.HasPrefix(kind, "application/vnd.amazon.eventstream"):
		body, err = wire.AssembleEvents(c.api, bedrockEvents(x.reply))
	case !strings.HasPrefix(kind, "text/event-stream") || bytes.HasPrefix(x.reply, []byte("{")):
		return x.reply, nil
	default:
		// go-openai loses an event that is an error, that spans lines, or that lacks its line break.
		if body, err = wire.AssembleEvents(c.api, slices.Values(events)); err != nil || !bytes.HasSuffix(x.reply, []byte("\n")) {
			body, err = wire.Assemble(c.api, x.reply)
		}
	}
	if err != nil {
		return nil, answer.Broken(err.Error())
	}
	return c.endpoint.secrets().scrub(body), nil // A key may have come in pieces.
}

func (c *Client) encode(e *wire.Encoder, dst []byte, call *model.Call) (_ []byte, err error) {
	switch batched := e == c.unstreamed; {
	case call.Recorded == nil:
		dst, err = e.Append(dst, request(call))
	case batched && !c.fitsBatch(call.Recorded):
		err = errors.New("a batch job cannot hold the agent's own request, with its format and headers: run without batches")
	default:
		dst, err = c.config.appendRecorded(dst, call, batched)
	}
	if err != nil {
		return dst, &model.Fault{Kind: model.Rejected, Message: err.Error()}
	}
	return dst, nil
}

// post returns the events of a stream, if go-openai has read one.
func (c *Client) post(ctx context.Context, x *exchange, body []byte, recorded *traces.Request) (events [][]byte, err error) {
	if recorded != nil {
		x.request = body
		return nil, c.postRecorded(ctx, x, recorded)
	}
	if c.api == wire.Responses {
		return c.respond(ctx, body)
	}
	if x.request = body; c.api == wire.Chat {
		return c.chat(ctx, c.config.Model)
	}
	request, err := c.endpoint.request(ctx, http.MethodPost, c.config.route(), http.NoBody)
	if err == nil {
		_, err = exchanger{c.endpoint}.Do(request) //nolint:bodyclose // Do has closed it.
	}
	return nil, err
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

func request(call *model.Call) wire.Request {
	return wire.Request{Tools: call.Tools, Messages: call.Messages, SharedPrefixes: call.SharedPrefixes}
}
