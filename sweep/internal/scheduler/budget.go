package scheduler

import "errors"

// ErrCapped is why a run stops when its next call could pass a cap.
var ErrCapped = errors.New("the cap was reached")

// Budget caps a run's calls and cost. A zero cap is none. Calls and Cost count what is spent or in flight.
type Budget struct {
	MaxCalls int
	MaxCost  float64
	Calls    int
	Cost     float64
}

// Reserve counts calls and their cost, unless that would pass a cap.
func (b *Budget) Reserve(calls int, cost float64) bool {
	if b.MaxCalls > 0 && b.Calls+calls > b.MaxCalls || b.MaxCost > 0 && b.Cost+cost > b.MaxCost {
		return false
	}
	b.Spend(calls, cost)
	return true
}

// Spend counts calls and their cost, whatever the caps.
func (b *Budget) Spend(calls int, cost float64) {
	b.Calls += calls
	b.Cost += cost
}

// Release gives back what was reserved and not spent.
func (b *Budget) Release(calls int, cost float64) { b.Spend(-calls, -cost) }
