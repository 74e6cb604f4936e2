package provider

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider/internal/cloud"
)

const (
	// writeBuffer lets a typical request leave in one system call.
	writeBuffer = 64 << 10
	// maxReply bounds what a broken server can make us hold.
	maxReply = 256 << 20
)

// endpoint sends requests to one base URL with its credentials. It follows no redirect.
type endpoint struct {
	// base has no query.
	base   string
	query  url.Values
	header http.Header
	bearer string
	// signIn is nil unless a cloud authorises each request.
	signIn cloud.SignIn
	// signedIn tells a passing failure to renew a token from a lack of credentials.
	signedIn  atomic.Bool
	known     atomic.Pointer[secrets]
	learning  sync.Mutex
	transport *http.Transport
}

func openEndpoint(c Config, concurrency int) (*endpoint, error) {
	base, shownQuery, _ := strings.Cut(c.BaseURL, "?")
	e := &endpoint{base: base, header: http.Header{"User-Agent": {"ruleprobe"}}, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 30 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: time.Minute},
		MaxIdleConnsPerHost: max(concurrency, 2),
		IdleConnTimeout:     time.Minute,
		WriteBufferSize:     writeBuffer,
		// llama-server hangs up after a stream without saying so, which would lose the next call.
		DisableKeepAlives: c.Provider == "llama-server" && isSet(c.Stream),
	}}
	if e.known.Store(&secrets{}); c.Auth != "" {
		e.signIn = signIns[c.Auth].open()
	}
	e.query, _ = url.ParseQuery(shownQuery) // Resolve encoded it.
	for name, value := range c.Headers {
		e.header.Set(name, value)
	}
	if hidden := c.urlSecrets; hidden != nil {
		e.addURLSecrets(hidden)
	}
	key, err := readKey(c)
	if err != nil {
		return nil, err
	}
	e.keepSecret(key)
	if header := cmp.Or(c.APIKeyHeader, c.profile().keyHeader); header == "" || strings.EqualFold(header, "Authorization") {
		e.bearer = key
	} else if key != "" {
		e.header.Set(header, key)
	}
	return e, nil
}

func (e *endpoint) addURLSecrets(hidden *urlSecrets) {
	maps.Copy(e.query, hidden.query)
	for _, values := range hidden.query {
		for _, value := range values {
			e.keepSecret(value)
		}
	}
	if hidden.user != nil {
		password, _ := hidden.user.Password()
		login := base64.StdEncoding.EncodeToString([]byte(hidden.user.Username() + ":" + password))
		e.header.Set("Authorization", "Basic "+login)
		e.keepSecret(login)
		e.keepSecret(cmp.Or(password, hidden.user.Username()))
	}
}

func (e *endpoint) request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, e.base+path, body)
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if e.bearer != "" {
		request.Header.Set("Authorization", "Bearer "+e.bearer)
	}
	return request, nil
}

// send fails with the context's error, or with a fault. It needs the body only to sign it.
func (e *endpoint) send(request *http.Request, body []byte) (*http.Response, error) {
	maps.Copy(request.Header, e.header)
	if x, ok := request.Context().Value(exchangeKey{}).(*exchange); ok {
		for name, value := range x.features {
			request.Header.Set(name, value)
		}
	}
	if len(e.query) > 0 {
		query := request.URL.Query()
		maps.Copy(query, e.query)
		request.URL.RawQuery = query.Encode()
	}
	if e.signIn != nil {
		if err := e.authorise(request, body); err != nil {
			return nil, err
		}
	}
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return nil, e.dropped(request.Context(), err)
	}
	return response, nil
}

func (e *endpoint) authorise(request *http.Request, body []byte) error {
	// The sign-in's own requests must not count as the call's.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(request.Context(), cancel)()
	signed := request.WithContext(ctx)
	token, err := e.signIn(signed, body)
	if err == nil {
		e.signedIn.Store(true)
		e.keepSecret(token)
		return nil
	}
	fault := &model.Fault{Kind: model.KeyRefused, Message: "could not sign in: " + strings.Join(strings.Fields(err.Error()), " ")}
	if e.signedIn.Load() {
		fault.Kind = model.Passing
	}
	return cmp.Or(request.Context().Err(), error(fault))
}

func (e *endpoint) dropped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	cause := e.secrets().scrubMessage(err.Error())
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the connection was dropped"
	}
	return &model.Fault{Kind: model.Passing, Message: "no reply from " + e.base + ": " + cause}
}

// read reads and closes a response's body, and leaves no secret in it.
func (e *endpoint) read(response *http.Response) (body []byte, err error) {
	defer func() { _ = response.Body.Close() }()
	if size := response.ContentLength; size > 0 && size <= writeBuffer {
		body = make([]byte, size)
		_, err = io.ReadFull(response.Body, body)
	} else if body, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); len(body) == maxReply {
		err = errors.New("the reply does not end")
	}
	if err != nil {
		return nil, e.dropped(response.Request.Context(), err)
	}
	return e.secrets().scrub(body), nil
}
