package provider

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
)

// exchange is one request and its response. It keeps the response as it came, since go-openai's structs drop
// signatures, charges, and errors inside a 200. It travels in the context.
type exchange struct {
	// request, if set, is sent in place of the body that go-openai built.
	request []byte
	// features are the headers of a recorded request. They win over the entry's.
	features map[string]string
	// readers counts the transport's unfinished readings of request, which may outlast the response.
	readers atomic.Int32
	// sent means that the whole request has left.
	sent atomic.Bool

	// answered means that all of reply has come.
	answered bool
	status   int
	header   http.Header
	reply    []byte
}

type exchangeKey struct{}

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

// exchanger is the HTTP client for calls, go-openai's included.
type exchanger struct{ *endpoint }

func (e exchanger) Do(request *http.Request) (*http.Response, error) {
	x := request.Context().Value(exchangeKey{}).(*exchange)
	if x.request != nil {
		request.Body, _ = x.open()
		request.GetBody, request.ContentLength = x.open, int64(len(x.request))
	}
	response, err := e.send(request, x.request)
	if err != nil {
		return nil, err
	}
	x.status, x.header = response.StatusCode, response.Header
	if x.reply, err = e.read(response); err != nil {
		return nil, err
	}
	x.answered, response.Body = true, io.NopCloser(bytes.NewReader(x.reply))
	return response, nil
}
