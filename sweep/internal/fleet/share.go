package fleet

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// rememberedReplies bounds a worker's memory. A reply that it has forgotten comes back with the next claim.
const rememberedReplies = 20_000

// errClosed stops a worker's calls. The coordinator knows why.
var errClosed = errors.New("the sweep takes no more calls")

// Share is one worker's view of one round of a sweep: its scheduler's journal, and its gate.
type Share struct {
	db     *Database
	ctx    context.Context
	worker string
	sweep  openSweep

	mu           sync.Mutex
	newer, older map[journal.ID]*journal.Record
}

func (s *Share) remember(r *journal.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newer == nil || len(s.newer) >= rememberedReplies {
		s.older, s.newer = s.newer, map[journal.ID]*journal.Record{}
	}
	s.newer[r.ID] = r
}

func (s *Share) rememberLine(line []byte) error {
	record, err := journal.Decode(bytes.TrimSuffix(line, []byte("\n")))
	if err == nil {
		s.remember(record)
	}
	return err
}

// Get returns a reply that this worker has lately seen, or nil.
func (s *Share) Get(id journal.ID) (*journal.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.newer[id]; r != nil {
		return r, nil
	}
	return s.older[id], nil
}

// Has reports whether Get would give a reply.
func (s *Share) Has(id journal.ID) (answered, failed bool) {
	r, _ := s.Get(id)
	return r != nil, false
}

// Admit claims a call for this worker, and waits until the endpoint's limits let it start.
func (s *Share) Admit(try scheduler.Try) (scheduler.Admission, error) {
	var verdict string
	var standing []byte
	var wait float64
	err := s.db.claims.scan(s.db, []any{&verdict, &standing, &wait}, `SELECT * FROM ruleprobe.claim($1, $2, $3, $4, $5, $6, $7, $8)`,
		s.sweep.ID, s.sweep.Round, try.ID[:], s.worker, try.Cost, try.Endpoint.Name,
		try.Endpoint.RequestGap().Seconds(), try.Endpoint.TokenGap(try.Tokens).Seconds())
	switch {
	case err != nil:
		return 0, err
	case verdict == "answered":
		return scheduler.AnsweredElsewhere, s.rememberLine(standing)
	case verdict == "later":
		return scheduler.Later, nil
	case verdict == "closed" || s.ctx.Err() != nil || wait > 0 && !scheduler.Sleep(s.ctx, time.Duration(wait*float64(time.Second))):
		// A claim that is left here is released when the worker leaves the round.
		return 0, errClosed
	}
	return scheduler.Admitted, nil
}

// lasting is for what follows a try, which must reach the database even if the worker is leaving.
func (s *Share) lasting() context.Context { return context.WithoutCancel(s.ctx) }

// Failed gives a claim up. A provider's call for a pause holds for the whole fleet.
func (s *Share) Failed(try scheduler.Try, fault *model.Fault) error {
	err := errors.Join(
		s.db.exec(s.lasting(), `SELECT ruleprobe.release($1, $2, $3)`, s.worker, s.sweep.ID, try.ID[:]),
		s.db.exec(s.lasting(), `UPDATE ruleprobe.sweeps SET failed_tries = failed_tries + 1, last_fault = $2 WHERE id = $1`, s.sweep.ID, storable(fault.Error())))
	if err != nil || fault.Kind != model.Throttled || fault.RetryAfter == 0 || fault.RetryAfter > scheduler.LongestRetryAfter {
		return err
	}
	return s.db.exec(s.lasting(), `
		INSERT INTO ruleprobe.limits AS l (endpoint, next_request) VALUES ($1, now() + $2::interval)
		ON CONFLICT (endpoint) DO UPDATE SET next_request = greatest(l.next_request, excluded.next_request)`, try.Endpoint.Name, fault.RetryAfter)
}

// Forfeit counts a try against the caps for the rest of the round.
func (s *Share) Forfeit(try scheduler.Try) error {
	return s.db.exec(s.lasting(), `UPDATE ruleprobe.sweeps SET calls = calls + 1, cost = cost + $3 WHERE id = $1 AND round = $2`, s.sweep.ID, s.sweep.Round, try.Cost)
}

// Answered corrects what a call was claimed at.
func (s *Share) Answered(try scheduler.Try, r *journal.Record) error {
	var gap time.Duration
	if u := r.Reply.Usage; u != nil {
		gap = try.Endpoint.TokenGap(u.Input + u.Output - try.Tokens)
	}
	if gap == 0 && !s.sweep.CapsCost {
		return nil
	}
	return s.db.claims.scan(s.db, []any{nil}, `SELECT ruleprobe.charge($1, $2, $3, $4, $5)`, s.sweep.ID, try.ID[:], r.Cost, try.Endpoint.Name, gap.Seconds())
}

// Append returns once the record is on the database's disk, however long that is away.
func (s *Share) Append(r *journal.Record) error {
	line, err := r.Encode()
	if err != nil {
		return err
	}
	if r.Fault != "" {
		return s.db.exec(s.lasting(), `INSERT INTO ruleprobe.arrivals (sweep, line) SELECT id, $2 FROM ruleprobe.sweeps WHERE id = $1`, s.sweep.ID, line)
	}
	short := *r
	if !journal.RawMatters(line) {
		short.Reply.Raw = nil
	}
	reply, err := short.Encode()
	var standing []byte
	if err == nil {
		err = s.db.saves.scan(s.db, []any{&standing}, `SELECT ruleprobe.save($1, $2, $3, $4)`, s.sweep.ID, r.ID[:], reply, line)
	}
	if err != nil {
		return err
	}
	if standing == nil {
		standing = reply
	}
	// The trial goes on from the reply as the journal will hold it.
	return s.rememberLine(standing)
}

// The kinds of note.
const (
	// unable is a lane that this worker may not or cannot serve, and left is one whose endpoint stopped.
	unable = "unable"
	left   = "left"
	// stopped is a fault that ended some calls.
	stopped = "stop"

	everyLane = -1
)

func (s *Share) note(lane int, kind, cause string) error {
	return s.db.exec(s.ctx, `INSERT INTO ruleprobe.notes SELECT id, round, $3, $4, $5, $6 FROM ruleprobe.sweeps WHERE id = $1 AND round = $2`,
		s.sweep.ID, s.sweep.Round, s.worker, lane, kind, storable(cause))
}
