package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// OpenProvider is a variable so that tests can serve a suite whose base URL is fixed.
var OpenProvider = provider.Open

// FirstBackoff is a variable so that tests of faults need not wait.
var FirstBackoff = 250 * time.Millisecond

// Limits hold for every call: how many may be in flight at each endpoint, how often one may meet a passing fault, and each try's deadline.
type Limits struct {
	Concurrency, Tries int
	Timeout            time.Duration
}

// Connections are models, ready to be called.
type Connections struct {
	Endpoints []*scheduler.Endpoint
	Targets   map[*Model]*scheduler.Target
	Limits    Limits
	clients   []*provider.Client
}

// Connect reads the keys, and contacts nothing.
func (all Models) Connect(limits Limits) (*Connections, error) {
	c := &Connections{Limits: limits, Targets: map[*Model]*scheduler.Target{}}
	var found []error
	for _, e := range all {
		endpoint := c.endpointOf(e, limits.Concurrency)
		target := &scheduler.Target{Name: e.Name, Model: e.Client, Endpoint: endpoint, Ceiling: e.Ceiling, Cost: e.ChargeFor}
		if e.Client == nil {
			client, err := OpenProvider(e.Config, provider.Options{Concurrency: endpoint.Concurrency})
			if target.Model = client; err != nil {
				found = append(found, e.Mistake("model %q: %w", e.Name, err))
			} else {
				c.clients = append(c.clients, client)
			}
		}
		c.Targets[e] = target
	}
	return c, errors.Join(found...)
}

// Start returns the connections' one scheduler.
func (c *Connections) Start(ctx context.Context, o scheduler.Options) *scheduler.Scheduler {
	o.Tries, o.Backoff, o.Timeout = c.Limits.Tries, FirstBackoff, c.Limits.Timeout
	return scheduler.New(ctx, c.Endpoints, o)
}

// Anew shares the clients. An endpoint serves only one scheduler, so a further one needs its own.
func (c *Connections) Anew() *Connections {
	fresh := &Connections{Limits: c.Limits, Targets: map[*Model]*scheduler.Target{}}
	for e, t := range c.Targets {
		fresh.Targets[e] = &scheduler.Target{Name: t.Name, Model: t.Model, Endpoint: fresh.endpointOf(e, t.Endpoint.Concurrency), Ceiling: t.Ceiling, Cost: t.Cost}
	}
	return fresh
}

func (c *Connections) Close() {
	for _, client := range c.clients {
		client.Close()
	}
}

func (c *Connections) endpointOf(e *Model, concurrency int) *scheduler.Endpoint {
	i := slices.IndexFunc(c.Endpoints, func(known *scheduler.Endpoint) bool { return known.Name == e.Endpoint() })
	if i < 0 {
		i, c.Endpoints = len(c.Endpoints), append(c.Endpoints, &scheduler.Endpoint{Name: e.Endpoint(), Concurrency: concurrency})
	}
	endpoint := c.Endpoints[i]
	endpoint.Concurrency = lowerLimit(endpoint.Concurrency, e.Concurrency)
	endpoint.RequestsPerMinute = lowerLimit(endpoint.RequestsPerMinute, e.RequestsPerMinute)
	endpoint.TokensPerMinute = lowerLimit(endpoint.TokensPerMinute, e.TokensPerMinute)
	return endpoint
}

// lowerLimit takes zero for no limit.
func lowerLimit[T int | float64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }
