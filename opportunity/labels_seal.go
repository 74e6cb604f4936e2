package opportunity

import (
	"crypto/sha256"
	"fmt"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Seals gives the digests that tie a label to a trace as it was. Label files hold them, so they must never
// change. They leave the tool list out, since a suite may supply that later. Seals is not safe for concurrent use.
type Seals struct {
	trace *traces.Trace
	// chain[n] covers the first n messages.
	chain []traces.Digest
}

// SealsOf hashes nothing until it is asked to, and then each message once.
func SealsOf(t *traces.Trace) *Seals { return &Seals{trace: t, chain: []traces.Digest{{}}} }

// Context covers all that happened before a step.
func (s *Seals) Context(step int) string {
	history := s.trace.History(step)
	for n := len(s.chain) - 1; n < len(history); n++ {
		next := history[n].Digest()
		s.chain = append(s.chain, sha256.Sum256(append(next[:], s.chain[n][:]...)))
	}
	return fmt.Sprintf("t%x", s.chain[len(history)][:6])
}

// Action covers the action at a step. It is empty if the step has not happened.
func (s *Seals) Action(step int) string {
	action := s.trace.Action(step)
	if action == nil {
		return ""
	}
	digest := action.Digest()
	return fmt.Sprintf("a%x", digest[:6])
}
