package model

import "time"

// FaultKind says what the scheduler should do about a failed call.
type FaultKind string

// The kinds of fault.
const (
	// Passing is worth another try: a 5xx, a dropped connection, a broken reply.
	Passing FaultKind = "passing"
	// Throttled is worth another try, with fewer calls in flight.
	Throttled FaultKind = "throttled"
	// Rejected is a request that the provider will not take as it stands. Other calls go on.
	Rejected FaultKind = "rejected"
	// QuotaExhausted stops the endpoint.
	QuotaExhausted FaultKind = "quota exhausted"
	// KeyRefused stops the endpoint.
	KeyRefused FaultKind = "key refused"
	// UnknownModel stops the calls to that model.
	UnknownModel FaultKind = "unknown model"
	// Misconfigured stops them too: the provider refuses the entry's API or one of its settings.
	Misconfigured FaultKind = "wrong settings"
)

// Fault is a classified failure. Its Message is journalled, so it must hold no secret.
type Fault struct {
	Kind    FaultKind
	Message string
	// RetryAfter is the wait that the provider asked for, if any.
	RetryAfter time.Duration
	// MayBeBilled means that the model may have run, although its reply was lost. The try then counts against a cap.
	MayBeBilled bool
}

// Error gives the kind and the message.
func (f *Fault) Error() string { return string(f.Kind) + ": " + f.Message }
