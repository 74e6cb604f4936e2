package sweep

import (
	"context"

	"github.com/ruleprobe/ruleprobe/internal/secret"
)

// Connection is what one tiny call showed of a model.
type Connection struct {
	Model string
	Judge bool
	// Address is where the call went, and Served is the model that answered, as the provider names it.
	Address, Served string
	// Problem is what would spoil a run. It is empty if the model answered as it was asked.
	Problem string
	// Metered means that the reply counted its tokens, without which costs and silent truncation cannot be seen.
	Metered bool
}

// CheckConnections makes one tiny call to each model but the simulators. No trace is sent.
func CheckConnections(ctx context.Context, suite *Suite) ([]Connection, error) {
	p, err := prepare(suite)
	if err != nil {
		return nil, err
	}
	var all []Connection
	for _, e := range p.design.Callers() {
		if e.Simulated() {
			continue
		}
		reply, err := e.TryCall(ctx, p.suite.Timeout)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		c := Connection{Model: e.Name, Judge: e.Judge, Address: e.Address(), Served: reply.Served, Metered: reply.Usage != nil}
		if err != nil {
			c.Problem = secret.Mask(err.Error())
		}
		all = append(all, c)
	}
	return all, nil
}
