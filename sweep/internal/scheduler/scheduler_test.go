package scheduler

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/traces"
)

// These tests run on synctest's clock, so their durations are exact and take no time.

type memory struct {
	sync.Mutex
	records map[journal.ID]*journal.Record
	broken  error
}

func (m *memory) Has(id journal.ID) (answered, failed bool) {
	m.Lock()
	defer m.Unlock()
	r := m.records[id]
	return r != nil && r.Fault == "", r != nil && r.Fault != ""
}

func (m *memory) Append(r *journal.Record) error {
	m.Lock()
	defer m.Unlock()
	if m.broken == nil {
		m.records[r.ID] = r
	}
	return m.broken
}

// server answers after a second, unless fault says otherwise.
type server struct {
	sync.Mutex
	fault          func(call, try, inFlight int) error
	began          time.Time
	starts         map[int][]time.Duration
	inFlight, peak int
	tries          int
}

func (s *server) Complete(ctx context.Context, call *model.Call) (model.Reply, error) {
	n := call.Trial.Sample
	s.Lock()
	s.starts[n] = append(s.starts[n], time.Since(s.began))
	s.tries++
	err := s.fault(n, len(s.starts[n]), s.inFlight)
	if err == nil {
		s.inFlight++
		s.peak = max(s.peak, s.inFlight)
	}
	s.Unlock()
	if err != nil {
		return model.Reply{}, err
	}
	defer func() { s.Lock(); s.inFlight--; s.Unlock() }()
	select {
	case <-time.After(time.Second):
		return model.Reply{Usage: &model.Usage{Input: 100, Output: 100}}, nil
	case <-ctx.Done():
		return model.Reply{}, ctx.Err()
	}
}

func target(concurrency int, fault func(call, try, inFlight int) error) (*Target, *server) {
	if fault == nil {
		fault = func(_, _, _ int) error { return nil }
	}
	s := &server{fault: fault, began: time.Now(), starts: map[int][]time.Duration{}}
	return &Target{
		Name: "m", Model: s, Endpoint: &Endpoint{Name: "e", Concurrency: concurrency},
		Ceiling: func(*model.Call) model.Usage { return model.Usage{Input: 200, Output: 200} },
		Cost:    func(u model.Usage) float64 { return float64(u.Input + u.Output) },
	}, s
}

func start(ctx context.Context, change func(*Options), targets ...*Target) (*Scheduler, *memory) {
	saved := &memory{records: map[journal.ID]*journal.Record{}}
	options := Options{Journal: saved, Tries: 3, Backoff: 250 * time.Millisecond, Timeout: time.Minute}
	if change != nil {
		change(&options)
	}
	var endpoints []*Endpoint
	for _, t := range targets {
		endpoints = append(endpoints, t.Endpoint)
	}
	return New(ctx, endpoints, options), saved
}

var hundredTokens = []*traces.Message{{Text: strings.Repeat("word", 96)}}

func trial(s *Scheduler, t *Target, n int, prefix *Prefix) Trial {
	return func() ([]Request, error) {
		id := journal.ID{byte(n), byte(n >> 8)}
		if answered, _ := s.options.Journal.Has(id); answered {
			return nil, nil
		}
		return []Request{{ID: id, Call: &model.Call{Messages: hundredTokens, Trial: model.Trial{Sample: n}}, Target: t, Prefix: prefix}}, nil
	}
}

func submit(s *Scheduler, t *Target, from, to int) {
	for n := from; n < to && s.Submit(t.Endpoint, slices.Values([]Trial{trial(s, t, n, nil)})); n++ {
	}
}

func closed(t *testing.T, s *Scheduler) []error {
	stops, err := s.Close()
	require.NoError(t, err)
	return stops
}

func TestSlotsStayFullAndSharedCallsGoOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := target(4, nil)
		s, _ := start(t.Context(), nil, m)
		for n := range 40 {
			s.Submit(m.Endpoint, slices.Values([]Trial{trial(s, m, n, nil), trial(s, m, n, nil)}))
		}
		assert.Empty(t, closed(t, s))
		assert.Equal(t, []any{40, 4, 10 * time.Second}, []any{server.tries, server.peak, time.Since(server.began)})
	})
}

func TestPrefixesWarmShortToLongWithoutHoldingSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := target(3, nil)
		s, _ := start(t.Context(), nil, m)
		short := &Prefix{}
		long := &Prefix{Shorter: short}
		s.Submit(m.Endpoint, slices.Values([]Trial{trial(s, m, 0, short), trial(s, m, 1, short), trial(s, m, 2, long), trial(s, m, 3, long)}))
		submit(s, m, 4, 6)
		closed(t, s)
		assert.Equal(t, map[int][]time.Duration{0: {0}, 4: {0}, 5: {0}, 1: {time.Second}, 2: {time.Second}, 3: {2 * time.Second}}, server.starts)
	})
}

func TestTrialIsFinishedBeforeTheNextBegins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := target(1, nil)
		s, _ := start(t.Context(), nil, m)
		twoSteps := func() ([]Request, error) {
			if first, err := trial(s, m, 0, nil)(); first != nil {
				return first, err
			}
			return trial(s, m, 1, nil)()
		}
		s.Submit(m.Endpoint, slices.Values([]Trial{twoSteps, trial(s, m, 2, nil)}))
		closed(t, s)
		assert.Less(t, server.starts[1][0], server.starts[2][0])
	})
}

func TestFaultsAreRetriedOrGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := target(4, func(call, try, _ int) error {
			switch {
			case call == 0 && try == 1:
				return &model.Fault{Kind: model.Passing, RetryAfter: 7 * time.Second}
			case call == 1:
				return errors.New("reset")
			case call == 2:
				return &model.Fault{Kind: model.Rejected, Message: "bad schema"}
			}
			return nil
		})
		s, saved := start(t.Context(), nil, m)
		submit(s, m, 0, 4)
		assert.Empty(t, closed(t, s))
		assert.GreaterOrEqual(t, server.starts[0][1], 7*time.Second)
		assert.Equal(t, []int{2, 3, 1}, []int{len(server.starts[0]), len(server.starts[1]), len(server.starts[2])})
		assert.Equal(t, "rejected: bad schema", saved.records[journal.ID{2}].Fault)
		assert.Equal(t, []int{2, 2}, []int{s.Counts().Answered, s.Counts().Failed})
	})
}

func TestEveryTryHasADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, _ := target(1, nil)
		s, saved := start(t.Context(), func(o *Options) { o.Timeout = time.Millisecond }, m)
		submit(s, m, 0, 1)
		closed(t, s)
		assert.Contains(t, saved.records[journal.ID{}].Fault, "no reply within the timeout of 1ms")
	})
}

func TestConcurrencyAdaptsToThrottling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := target(64, func(_, _, inFlight int) error {
			if inFlight >= 8 {
				return &model.Fault{Kind: model.Throttled}
			}
			return nil
		})
		s, _ := start(t.Context(), nil, m)
		submit(s, m, 0, 1000)
		assert.Empty(t, closed(t, s))
		assert.Equal(t, 1000, s.Counts().Answered)
		assert.Less(t, server.tries, 1300)
		assert.Less(t, time.Since(server.began), 2*1000/8*time.Second)
	})
}

func TestRateLimitsHoldInEveryMinute(t *testing.T) {
	for name, limit := range map[string]func(*Endpoint){
		"requests": func(e *Endpoint) { e.RequestsPerMinute = 30 },
		"tokens":   func(e *Endpoint) { e.TokensPerMinute = 30 * 200 },
	} {
		synctest.Test(t, func(t *testing.T) {
			m, server := target(16, nil)
			limit(m.Endpoint)
			s, _ := start(t.Context(), nil, m)
			submit(s, m, 0, 91)
			closed(t, s)
			for n := 30; n < 91; n++ {
				assert.InDelta(t, time.Minute, server.starts[n][0]-server.starts[n-30][0], float64(time.Millisecond), name)
			}
		})
	}
}

func TestStoppedEndpointHoldsUpNoOther(t *testing.T) {
	for _, fault := range []error{&model.Fault{Kind: model.QuotaExhausted}, &model.Fault{Kind: model.KeyRefused}, &model.Fault{Kind: model.UnknownModel}, errors.New("refused")} {
		synctest.Test(t, func(t *testing.T) {
			dead, deadServer := target(4, func(_, _, _ int) error { return fault })
			live, liveServer := target(4, nil)
			s, _ := start(t.Context(), nil, dead, live)
			var lanes sync.WaitGroup
			lanes.Go(func() { submit(s, dead, 1000, 5000) })
			submit(s, live, 0, 8)
			lanes.Wait()
			stops := closed(t, s)
			require.Len(t, stops, 1)
			assert.ErrorContains(t, stops[0], fault.Error())
			assert.Equal(t, time.Second, liveServer.starts[7][0])
			assert.Less(t, deadServer.tries, 30)
		})
	}
}

func TestOutageOfAMinuteIsRiddenOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		m, _ := target(8, func(_, _, _ int) error {
			if since := time.Since(began); since > 3*time.Second && since < time.Minute {
				return errors.New("refused")
			}
			return nil
		})
		s, _ := start(t.Context(), func(o *Options) { o.Tries = 6 }, m)
		submit(s, m, 0, 200)
		assert.Empty(t, closed(t, s))
		assert.Equal(t, 200, s.Counts().Answered)
	})
}

func TestCancellingKeepsCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
		defer cancel()
		m, server := target(4, nil)
		s, saved := start(ctx, nil, m)
		submit(s, m, 0, 100)
		closed(t, s)
		assert.Equal(t, []int{8, 8}, []int{server.tries, len(saved.records)})
	})
}

// justEnded is a context in the moment after its end, when nobody who waits for it has woken yet.
type justEnded struct{ context.Context }

func (justEnded) Err() error { return context.Canceled }

func TestNoCallStartsOnceTheContextHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := target(4, nil)
		s, _ := start(justEnded{context.Background()}, nil, m)
		submit(s, m, 0, 100)
		assert.Empty(t, closed(t, s))
		assert.Zero(t, server.tries)
	})
}

func TestCapsCountCallsInFlight(t *testing.T) {
	for budget, want := range map[Budget]int{{MaxCalls: 10, Calls: 4}: 6, {MaxCost: 1000}: 4} {
		synctest.Test(t, func(t *testing.T) {
			m, server := target(16, nil)
			s, _ := start(t.Context(), func(o *Options) { o.Budget = budget }, m)
			submit(s, m, 0, 100)
			assert.Equal(t, []error{ErrCapped}, closed(t, s))
			assert.Equal(t, want, server.tries)
		})
	}
}

func TestCallsThatMayBeBilledKeepTheirReservation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, slowServer := target(2, nil)
		s, _ := start(t.Context(), func(o *Options) { o.Budget, o.Timeout = Budget{MaxCalls: 4}, time.Millisecond }, slow)
		submit(s, slow, 0, 100)
		assert.Equal(t, []error{ErrCapped}, closed(t, s))
		assert.Equal(t, 4, slowServer.tries)

		broken, _ := target(2, func(_, _, _ int) error { return errors.New("reset") })
		s, _ = start(t.Context(), nil, broken)
		submit(s, broken, 0, 2)
		closed(t, s)
		assert.Equal(t, Budget{Calls: 2, Cost: 800}, s.Budget())
	})
}

func TestCallThatFailsOrHangsHoldsUpItsPrefixOnlyBriefly(t *testing.T) {
	for want, fault := range map[time.Duration]error{0: errors.New("reset"), 200 * time.Millisecond: nil} {
		synctest.Test(t, func(t *testing.T) {
			m, server := target(4, func(call, _, _ int) error { return []error{fault, nil}[call] })
			s, _ := start(t.Context(), func(o *Options) { o.Timeout = 2 * time.Second }, m)
			shared := &Prefix{}
			s.Submit(m.Endpoint, slices.Values([]Trial{trial(s, m, 0, shared), trial(s, m, 1, shared)}))
			closed(t, s)
			assert.Equal(t, []time.Duration{want}, server.starts[1])
		})
	}
}

func TestJournalFailureStopsSpending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := target(2, nil)
		s, saved := start(t.Context(), nil, m)
		saved.broken = errors.New("disk full")
		submit(s, m, 0, 100)
		_, err := s.Close()
		assert.ErrorIs(t, err, saved.broken)
		assert.Equal(t, 2, server.tries)
	})
}
