package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// exchange is the copy of one request and its response.
type exchange struct {
	proxy   *Proxy
	number  int64
	start   time.Time
	target  *url.URL
	method  string
	header  http.Header
	api     wire.API
	request copied

	replyHeader http.Header
	reply       copied
}

// copied is a body so far. The transport may still be writing to a request's when the response has ended.
type copied struct {
	mutex   sync.Mutex
	content []byte
	tooLong bool
}

func (c *copied) Write(p []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.tooLong = c.tooLong || len(c.content)+len(p) > textfile.MaxRecord/2; !c.tooLong {
		c.content = append(c.content, p...)
	}
	return len(p), nil
}

func (p *Proxy) begin(r *http.Request, target *url.URL) *exchange {
	x := &exchange{proxy: p, number: p.arrived.Add(1), start: time.Now(), target: target, method: r.Method, header: r.Header}
	if api, _, _ := wire.Route(target.Path); api != "" && r.Method == http.MethodPost {
		const likelyMost = 8 << 20
		x.api, x.request.content = api, make([]byte, 0, min(max(r.ContentLength, 0), likelyMost))
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(r.Body, &x.request), r.Body}
	}
	return x
}

// noTurn matches the paths of requests that are known not to be a model's turn.
var noTurn = regexp.MustCompile(`(?i)(count_?tokens|input_tokens|embed\w*|/compact|/moderations|/files|/conversations|/traces/ingest)/?$`)

func (x *exchange) answered(response *http.Response) error {
	switch ok := response.StatusCode/100 == 2; {
	case x.api != "" && ok:
		x.replyHeader = response.Header.Clone()
		response.Body = &tap{ReadCloser: response.Body, exchange: x, length: response.ContentLength}
	case x.api != "":
		x.proxy.failed.Add(1)
	case response.StatusCode == http.StatusSwitchingProtocols:
		x.proxy.inTime(func() error { return x.proxy.file.Unread("it went over a WebSocket") })
	case ok && x.method == http.MethodPost && !noTurn.MatchString(x.target.Path):
		x.proxy.inTime(func() error { return x.proxy.file.Unread("its path is of no known format") })
	}
	return nil
}

// inTime saves something, but keeps the agent waiting no longer than a healthy disk would.
func (p *Proxy) inTime(save func() error) {
	const patience = 500 * time.Millisecond
	done := make(chan struct{})
	p.busy.RLock()
	go func() {
		defer close(done)
		defer p.busy.RUnlock()
		defer func() {
			if cause := recover(); cause != nil {
				p.noteFault(fmt.Errorf("a fault in ruleprobe: %v", cause))
			}
		}()
		p.noteFault(save())
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// tap copies a reply as it passes. Its last few bytes wait until the call is saved, so that
// a kill cannot lose a reply that the agent has acted on.
type tap struct {
	io.ReadCloser
	exchange *exchange
	length   int64
	held     []byte
	err      error
	ended    bool
}

// heldBytes reaches past the line ends after a stream's last event.
const heldBytes = len("]\r\n\r\n")

func (t *tap) Read(p []byte) (n int, err error) {
	if t.held != nil {
		t.end(true)
		n = copy(p, t.held)
		if t.held = t.held[n:]; len(t.held) > 0 {
			return n, nil
		}
		t.held = nil
		return n, t.err
	}
	if n, err = t.ReadCloser.Read(p); t.ended {
		return n, err
	}
	reply := &t.exchange.reply
	_, _ = reply.Write(p[:n])
	if !errors.Is(err, io.EOF) && int64(len(reply.content)) != t.length && !endsStream(reply.content) {
		return n, err
	}
	if n <= heldBytes {
		t.end(true)
		return n, err
	}
	t.held, t.err = bytes.Clone(p[n-heldBytes:n]), err
	return n - heldBytes, nil
}

// Close may come before the end: an agent that has all it needs of a stream can hang up.
func (t *tap) Close() error {
	t.end(t.held != nil)
	return t.ReadCloser.Close()
}

func (t *tap) end(whole bool) {
	if !t.ended {
		t.ended = true
		t.exchange.proxy.inTime(func() error { return t.exchange.save(whole) })
	}
}

var lastEvent = regexp.MustCompile(`^data: ?(\[DONE\]|\{\s*"type": ?"(message_stop|response\.completed|response\.incomplete)")`)

func endsStream(stream []byte) bool {
	if !bytes.HasSuffix(stream, []byte("\n\n")) && !bytes.HasSuffix(stream, []byte("\r\n\r\n")) {
		return false
	}
	stream = bytes.TrimRight(stream, "\r\n")
	return lastEvent.Match(stream[bytes.LastIndexByte(stream, '\n')+1:])
}
