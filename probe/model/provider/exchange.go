package provider

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"
)

// exchange is one request body and its response. go-openai routes and authorises the call, but its structs
// lose data both ways (a temperature of 0, empty content, signatures, errors inside a 200), so the bytes
// pass beside it, in the context.
type exchange struct {
	request []byte
	// readers counts the transport's unfinished readings of request, which may outlast the response.
	readers atomic.Int32
	// sent means that the whole request has left.
	sent atomic.Bool

	status int
	header http.Header
	reply  []byte
}

type exchangeKey struct{}

// standIn is the model that go-openai is told of. It refuses some real names, and their settings, unasked.
const standIn = "stand-in"

func (x *exchange) context(ctx context.Context) context.Context {
	trace := &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) {
		if info.Err == nil {
			x.readers.Add(-1)
			x.sent.Store(true)
		}
	}}
	return context.WithValue(httptrace.WithClientTrace(ctx, trace), exchangeKey{}, x)
}

func (x *exchange) open() (io.ReadCloser, error) {
	x.readers.Add(1)
	return io.NopCloser(bytes.NewReader(x.request)), nil
}

// run sends the exchange's bytes in place of the request's own.
func (x *exchange) run(e *endpoint, request *http.Request) error {
	request.Body, _ = x.open()
	request.GetBody, request.ContentLength = x.open, int64(len(x.request))
	response, err := e.send(request) //nolint:bodyclose // read closes it.
	if err != nil {
		return err
	}
	x.status, x.header = response.StatusCode, response.Header
	x.reply, err = e.read(response)
	return err
}

func (x *exchange) streamed() bool {
	return strings.HasPrefix(x.header.Get("Content-Type"), "text/event-stream") && !bytes.HasPrefix(x.reply, []byte("{"))
}

// exchanger is go-openai's HTTP client for calls.
type exchanger struct{ *endpoint }

func (e exchanger) Do(request *http.Request) (*http.Response, error) {
	if err := request.Context().Value(exchangeKey{}).(*exchange).run(e.endpoint, request); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

func (e *endpoint) openAI(doer openai.HTTPDoer) *openai.Client {
	config := openai.DefaultConfig(e.bearer)
	config.BaseURL, config.HTTPClient = e.base, doer
	return openai.NewClientWithConfig(config)
}
