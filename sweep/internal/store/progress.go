package store

import (
	"time"

	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

const ProgressInterval = 200 * time.Millisecond

// Progress counts the calls of one run, without those that it reuses.
type Progress struct {
	// Calls is the most that the run may need.
	Calls    int
	Answered int
	// Retried counts the tries that failed and were repeated, and Failed the calls that were given up.
	Retried int
	Failed  int
	// LastFault is the latest failure's message.
	LastFault string
	// Done marks the last report.
	Done bool
}

func ProgressOf(c scheduler.Counts, total int, done bool) Progress {
	return Progress{Calls: max(total, c.Answered), Answered: c.Answered, Retried: c.Retried, Failed: c.Failed, LastFault: c.LastFault, Done: done}
}

// ReportProgress calls progress until the function that it returns is called.
func ReportProgress(s *scheduler.Scheduler, total int, progress func(Progress)) (stop func()) {
	if progress == nil {
		return func() {}
	}
	ticker, done, stopped := time.NewTicker(ProgressInterval), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for running := true; running; {
			select {
			case <-ticker.C:
			case <-done:
				running = false
			}
			progress(ProgressOf(s.Counts(), total, !running))
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
		<-stopped
	}
}
