package scheduler

import "time"

// holdsPerTimeout bounds the wait behind a call that hangs. A provider has cached the prompt long before.
const holdsPerTimeout = 10

// Prefix is the start of a prompt that several calls share. A provider can serve it from its cache only
// once one call has been through, so that call goes alone, and the others wait without holding a slot.
type Prefix struct {
	// Shorter is the next shorter shared prefix, or nil.
	Shorter *Prefix

	warming, warm bool
	held          []*flight
}

// route gives a flight the cold prefixes that no other has, and holds it behind the call that warms the next shorter.
// Taking them at once means that a flight is held once, and not again at each step of a long trace.
func (s *Scheduler) route(f *flight) {
	if f.Target.hasStopped() {
		s.drop(f)
		return
	}
	p := f.Prefix
	if n := len(f.warming); n > 0 {
		p = f.warming[n-1].Shorter
	}
	for ; p != nil && !p.warm && !p.warming; p = p.Shorter {
		p.warming = true
		f.warming = append(f.warming, p)
	}
	if p != nil && !p.warm {
		p.held = append(p.held, f)
		return
	}
	f.Target.Endpoint.push(f)
}

func (s *Scheduler) boundHold(f *flight) {
	if len(f.warming) > 0 && f.hold == nil {
		f.hold = time.AfterFunc(s.options.Timeout/holdsPerTimeout, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.releasePrefixes(f)
		})
	}
}

// releasePrefixes counts a prefix as warm even if its call failed: trying the others one by one would be far slower.
func (s *Scheduler) releasePrefixes(f *flight) {
	if f.hold != nil {
		f.hold.Stop()
	}
	for _, p := range f.warming {
		p.warm = true
	}
	for _, p := range f.warming {
		held := p.held
		p.held = nil
		for _, other := range held {
			s.route(other)
		}
	}
	f.warming = nil
}
