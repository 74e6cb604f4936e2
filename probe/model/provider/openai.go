package provider

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"
)

func (e *endpoint) openAI(doer openai.HTTPDoer) *openai.Client {
	config := openai.DefaultConfig(e.bearer)
	// A gateway sends any number of comments while a model thinks.
	config.BaseURL, config.HTTPClient, config.EmptyMessagesLimit = e.base, doer, math.MaxUint32
	return openai.NewClientWithConfig(config)
}

// chat sends the exchange's own bytes, since go-openai's structs lose a temperature of 0, empty content and signatures.
func (c *Client) chat(ctx context.Context, name string) (events [][]byte, err error) {
	if request := (openai.ChatCompletionRequest{Model: name}); !isSet(c.config.Stream) {
		_, err = c.openAI.CreateChatCompletion(ctx, request)
	} else if stream, opening := c.openAI.CreateChatCompletionStream(ctx, request); opening == nil {
		return drain(stream)
	} else {
		err = opening
	}
	if errors.Is(err, openai.ErrChatCompletionInvalidModel) {
		return c.chat(ctx, "") // A model of one's own may have the name of one of OpenAI's oldest, such as "ada".
	}
	return nil, err
}

func (c *Client) respond(ctx context.Context, body []byte) (events [][]byte, err error) {
	request, err := responsesRequest(body)
	if err != nil {
		return nil, err
	}
	if !isSet(c.config.Stream) {
		_, err = c.openAI.CreateResponse(ctx, request)
		return nil, err
	}
	stream, err := c.openAI.CreateResponseStream(ctx, request)
	if err != nil {
		return nil, err
	}
	return drain(stream)
}

// responsesRequest keeps each value raw: the typed fields would round a temperature, and sort a schema's keys.
func responsesRequest(body []byte) (request openai.CreateResponseRequest, err error) {
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(body, &fields, lenient); err != nil {
		return request, err
	}
	request.ExtraBody = make(map[string]any, len(fields))
	for name, value := range fields {
		request.ExtraBody[name] = value
	}
	return request, nil
}

// drain gives no events if one of them is an error, of which go-openai keeps too little to classify it.
func drain(stream interface {
	RecvRaw() ([]byte, error)
	io.Closer
}) (events [][]byte, err error) {
	for {
		event, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			return events, stream.Close()
		} else if err != nil {
			return nil, errors.Join(err, stream.Close())
		}
		events = append(events, event)
	}
}
