// Package record is the proxy of `ruleprobe record`. It passes an agent's calls on unchanged, and saves a copy of each.
// Nothing that goes wrong with the copy reaches the agent.
package record

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ruleprobe/ruleprobe/internal/loopback"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/recorded"
)

// Options set a Proxy up.
type Options struct {
	Out, Task, Scaffold string
	// Port is on 127.0.0.1. With 0, a free one is taken.
	Port int
	// Upstream, if set, is the base URL that all calls go to.
	Upstream string
	// Warn is told of the first call that could not be saved.
	Warn func(error)
}

// Proxy listens until it is closed.
type Proxy struct {
	options Options
	address string
	file    *recorded.Writer
	stop    func() error
	// only is Options.Upstream, which is served at the root.
	only *route
	// token begins the path of each of the other routes, so that only the agent can use a login in their addresses.
	token     string
	routes    sync.Map
	numRoutes atomic.Int64
	transport *http.Transport

	arrived, failed, unsaved atomic.Int64
	// busy is held for reading while a call is being saved.
	busy sync.RWMutex
}

// route leads to one upstream.
type route struct {
	upstream *url.URL
	// noSockets turns a WebSocket down, for an agent that then makes calls which can be recorded.
	noSockets bool
	// subscription is the upstream of calls that come with a ChatGPT login.
	subscription *url.URL
}

// Start makes the file, and listens.
func Start(o Options) (*Proxy, error) {
	p := &Proxy{options: o, token: strings.ToLower(rand.Text()[:12]), transport: http.DefaultTransport.(*http.Transport).Clone()}
	p.transport.DisableCompression, p.transport.MaxIdleConnsPerHost = true, 100
	p.transport.WriteBufferSize = 64 << 10
	if o.Upstream != "" {
		upstream, err := parseUpstream("--upstream", o.Upstream)
		if err != nil {
			return nil, err
		}
		p.only = &route{upstream: upstream}
	}
	server, err := loopback.Listen(o.Port)
	if err != nil {
		return nil, err
	}
	p.address = strings.TrimSuffix(server.URL(), "/")
	if p.only != nil && strings.Replace(p.only.upstream.Host, "localhost", "127.0.0.1", 1) == strings.TrimPrefix(p.address, "http://") {
		return nil, errors.Join(mistake.New("--upstream is the proxy's own address; give the model's"), server.Close())
	}
	if p.file, err = recorded.Create(o.Out, o.Task, o.Scaffold); err != nil {
		return nil, errors.Join(mistake.New("nothing can be recorded in %s: %w", o.Out, err), server.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, http.HandlerFunc(p.serve)) }()
	p.stop = sync.OnceValue(func() error { cancel(); return <-served })
	return p, nil
}

// parseUpstream never quotes the address, since it may hold a password.
func parseUpstream(name, address string) (*url.URL, error) {
	upstream, err := url.Parse(strings.TrimSpace(address))
	if err != nil || upstream.Scheme != "http" && upstream.Scheme != "https" || upstream.Hostname() == "" {
		return nil, mistake.New("%s must be an http or https address, such as https://api.openai.com/v1", name)
	}
	upstream.Path, upstream.RawPath = strings.TrimRight(upstream.Path, "/"), strings.TrimRight(upstream.RawPath, "/")
	return upstream, nil
}

// URL is the base URL that stands for Options.Upstream.
func (p *Proxy) URL() string { return p.address + p.only.upstream.EscapedPath() }

// add returns the base URL that stands for the route's.
func (p *Proxy) add(r *route) string {
	name := p.token + strconv.FormatInt(p.numRoutes.Add(1), 10)
	p.routes.Store(name, r)
	return p.address + "/" + name + r.upstream.EscapedPath()
}

// target returns nil for a request that no route takes. Its host is never the request's choice.
func (p *Proxy) target(r *http.Request) (*route, *url.URL) {
	path, found := r.URL.EscapedPath(), p.only
	name, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if named, ok := p.routes.Load(name); ok {
		path, found = "/"+rest, named.(*route)
	}
	if found == nil || !strings.HasPrefix(path, "/") {
		return nil, nil
	}
	target, base := *found.upstream, found.upstream.EscapedPath()
	// A client may have been given the address with or without the upstream's path, and may add the version itself.
	for _, said := range []string{base, base[max(strings.LastIndex(base, "/"), 0):]} {
		if rest, ok := strings.CutPrefix(path+"/", said+"/"); ok {
			path = strings.TrimSuffix("/"+rest, "/")
			break
		}
	}
	if found.subscription != nil && r.Header.Get("Chatgpt-Account-Id") != "" {
		target, base = *found.subscription, found.subscription.EscapedPath()
	}
	target.RawPath = base + path
	target.Path, _ = url.PathUnescape(target.RawPath) // Both parts were escaped.
	target.RawQuery = strings.Trim(target.RawQuery+"&"+r.URL.RawQuery, "&")
	return found, &target
}

var silent = log.New(io.Discard, "", 0)

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	clear(w.Header()) // What the guard has set is for pages.
	route, target := p.target(r)
	switch {
	case route == nil:
		refuse(w, http.StatusNotFound, "this address leads to no provider")
		return
	case route.noSockets && r.Header.Get("Upgrade") != "":
		refuse(w, http.StatusUpgradeRequired, "calls over a WebSocket cannot be recorded")
		return
	}
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 always can.
	x := p.begin(r, target)
	(&httputil.ReverseProxy{
		Transport: p.transport, FlushInterval: -1, ErrorLog: silent, ModifyResponse: x.answered,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL, request.Out.Host = target, ""
			if password, _ := target.User.Password(); target.User != nil {
				request.Out.SetBasicAuth(target.User.Username(), password)
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			p.failed.Add(1)
			refuse(w, http.StatusBadGateway, fmt.Sprintf("no reply from %s: %s", target.Host, secret.Mask(err.Error())))
		},
	}).ServeHTTP(w, r)
}

// refuse words an error so that every provider's client shows it.
func refuse(w http.ResponseWriter, status int, why string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, loose.Encode(map[string]any{"error": map[string]string{"type": "proxy_error", "message": "ruleprobe record: " + why}}))
}

func (p *Proxy) noteFault(err error) {
	if err != nil && p.unsaved.Add(1) == 1 && p.options.Warn != nil {
		p.options.Warn(err)
	}
}

// Stop ends the listening, and waits for the calls that are being saved.
func (p *Proxy) Stop() error {
	err := p.stop()
	p.transport.CloseIdleConnections()
	p.busy.Lock()
	defer p.busy.Unlock()
	return err
}

// Close stops the proxy, saves the task's success if that is known, and says what was recorded.
func (p *Proxy) Close(success *bool) (Summary, error) {
	err := p.Stop()
	if success != nil && !p.file.Empty() {
		err = cmp.Or(err, p.file.Success(*success))
	}
	err = cmp.Or(err, p.file.Close())
	s := Summary{Failed: int(p.failed.Load()), Unsaved: int(p.unsaved.Load())}
	if !p.file.Empty() {
		err = cmp.Or(err, s.read(p.file.Path()))
	}
	return s, err
}
