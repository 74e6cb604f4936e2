package scheduler

import (
	"crypto/rand"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// Unanswered is the purpose of a record that is no call. Its Cost is the most that some tries without a
// reply may have been billed. It is filed as a fault, so a later record with its id replaces it.
const Unanswered model.Purpose = "unanswered"

// UnansweredRecord has an id of its own.
func UnansweredRecord(cost float64) *journal.Record {
	r := &journal.Record{Time: time.Now(), Purpose: Unanswered, Cost: cost, Fault: "tries without a reply, which may have been billed"}
	_, _ = rand.Read(r.ID[:]) // It never fails.
	return r
}

// unanswered keeps the journal's record at or above what a kill would leave unaccounted for.
type unanswered struct {
	inFlight, lost float64
	noted          journal.Record
}

// noteInFlight runs before a try is sent. It lets the record stand a little high, which spares most calls a write.
func (s *Scheduler) noteInFlight() error {
	u := &s.unanswered
	if s.budget.MaxCost == 0 || u.noted.Cost >= u.lost+u.inFlight && u.noted.Cost <= u.lost+1.25*u.inFlight {
		return nil
	}
	return s.noteUnanswered(u.lost + u.inFlight)
}

// noteUnanswered leaves a fleet's tries to its database.
func (s *Scheduler) noteUnanswered(cost float64) error {
	u := &s.unanswered
	if cost == u.noted.Cost || !s.worksAlone() {
		return nil
	}
	record := UnansweredRecord(cost)
	if u.noted.Purpose != "" {
		record.ID = u.noted.ID
	}
	err := s.options.Journal.Append(record)
	if err == nil {
		u.noted = *record
	}
	return err
}
