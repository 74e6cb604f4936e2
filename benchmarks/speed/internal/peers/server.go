//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
)

// server is the one mock that all the tools call. It tells their runs apart by their keys.
type server struct {
	mock *strictserver.Server
	// proxy refuses everything. Tools are told to use it for any host but the mock's, so that nothing leaves the machine.
	proxy *httptest.Server

	mu       sync.Mutex
	ledgers  map[string]*ledger
	outbound map[string]bool
}

func newServer() *server {
	s := &server{ledgers: map[string]*ledger{}, outbound: map[string]bool{}}
	s.mock = strictserver.New(strictserver.Options{Forget: true, Answer: func(r *strictserver.Request) strictserver.Answer {
		s.mu.Lock()
		l := s.ledgers[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		s.mu.Unlock()
		if l == nil {
			return strictserver.Answer{Status: http.StatusUnauthorized, Body: `{"error":{"message":"Unknown key."}}`}
		}
		return l.answer(r)
	}})
	s.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.outbound[r.Host] = true
		w.WriteHeader(http.StatusForbidden)
	}))
	return s
}

func (s *server) close() {
	s.mock.Close()
	s.proxy.Close()
}

// refusedHosts lists the other hosts that a tool tried to reach.
func (s *server) refusedHosts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.outbound))
}

// behaviour is how the server treats one run.
type behaviour struct {
	latency    time.Duration
	faultShare float64
	// record keeps each call's messages, for the script.
	record bool
	// alarm is called when the request numbered alarmAt arrives.
	alarm   func()
	alarmAt int
}

// ledger is the server's record of one run.
type ledger struct {
	behaviour
	key string

	mu       sync.Mutex
	requests int
	first    time.Time
	tries    map[call]int
	cutOffs  map[string]bool
	script   []line
	problem  error
}

// line is a call as the peers are given it.
type line struct {
	call
	messages json.RawMessage
}

func (s *server) open(b behaviour) *ledger {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := &ledger{behaviour: b, key: fmt.Sprint("run-", len(s.ledgers)), tries: map[call]int{}, cutOffs: map[string]bool{}}
	s.ledgers[l.key] = l
	return l
}

func (l *ledger) answer(r *strictserver.Request) strictserver.Answer {
	f, c := l.enter(r)
	time.Sleep(l.latency)
	return answer(c, f)
}

func (l *ledger) enter(r *strictserver.Request) (fault, call) {
	arrived := time.Now()
	c, err := identify(r)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.problem = err
	}
	l.requests++
	l.tries[c]++
	if l.requests == 1 {
		l.first = arrived
	}
	if l.requests == l.alarmAt {
		l.alarm()
	}
	if l.record && l.tries[c] == 1 {
		l.script = append(l.script, line{c, r.Fields["messages"]})
	}
	f := faultOn(c, l.tries[c], l.faultShare)
	if f == cutOff {
		l.cutOffs[c.trial] = true
	}
	return f, c
}

// recorded returns the calls trace by trace, in an order that is the same in every run.
func (l *ledger) recorded() []line {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(slices.Values(l.script), func(a, b line) int {
		return cmp.Or(cmp.Compare(a.trace, b.trace), cmp.Compare(a.trial, b.trial), cmp.Compare(a.question, b.question))
	})
}

// traffic sums a ledger up.
type traffic struct {
	first time.Time
	// repeated counts the requests beyond the first for each call.
	repeated int
	// cutOff counts the trials in which a reply was cut off.
	cutOff int
}

// verify fails unless the run sent every call of the script, and no other.
func (l *ledger) verify(script []line) (traffic, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	sent := 0
	for _, wanted := range script {
		sent += min(1, l.tries[wanted.call])
	}
	err := l.problem
	if sent < len(script) || sent < len(l.tries) {
		err = errors.Join(err, fmt.Errorf("it sent %d of the script's %d calls, and %d others", sent, len(script), len(l.tries)-sent))
	}
	return traffic{first: l.first, repeated: l.requests - len(l.tries), cutOff: len(l.cutOffs)}, err
}
