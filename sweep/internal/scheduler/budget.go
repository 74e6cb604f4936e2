package scheduler

import (
	"errors"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// ErrCapped is why a run stops when its next call could pass a cap.
var ErrCapped = errors.New("the cap was reached")

// Budget caps a run's calls and cost. A zero cap is none. Calls and Cost count what is spent or in flight.
type Budget struct {
	MaxCalls int
	MaxCost  float64
	Calls    int
	Cost     float64
	// Lost is the part of Cost that tries without a reply may have been billed.
	Lost float64
}

// Fits reports whether further calls and their cost would stay within the caps.
func (b *Budget) Fits(calls int, cost float64) bool {
	return (b.MaxCalls == 0 || b.Calls+calls <= b.MaxCalls) && (b.MaxCost == 0 || b.Cost+cost <= b.MaxCost)
}

// Reserve counts calls and their cost, unless that would pass a cap.
func (b *Budget) Reserve(calls int, cost float64) bool {
	if !b.Fits(calls, cost) {
		return false
	}
	b.Spend(calls, cost)
	return true
}

// CheckRoom refuses a cost cap under which nothing has been bought, and a model's next call never can be.
func (b *Budget) CheckRoom(model string, cost float64) error {
	if b.Calls > 0 || b.MaxCost == 0 || cost <= b.MaxCost {
		return nil
	}
	return mistake.New("one call to %q can cost up to %.4g, which is above --max-cost %g: raise that, or set a lower `max_tokens` in the model's `params`",
		model, cost, b.MaxCost)
}

// Spend counts calls and their cost, whatever the caps.
func (b *Budget) Spend(calls int, cost float64) {
	b.Calls += calls
	b.Cost += cost
}

// Release gives back what was reserved and not spent.
func (b *Budget) Release(calls int, cost float64) { b.Spend(-calls, -cost) }
