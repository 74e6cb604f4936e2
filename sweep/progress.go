package sweep

import (
	"sync"
	"time"

	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

const progressInterval = 200 * time.Millisecond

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

func progressOf(c scheduler.Counts, total int, done bool) Progress {
	return Progress{Calls: max(total, c.Answered), Answered: c.Answered, Retried: c.Retried, Failed: c.Failed, LastFault: c.LastFault, Done: done}
}

// reportProgress calls progress until the function that it returns is called.
func reportProgress(s *scheduler.Scheduler, total int, progress func(Progress)) (stop func()) {
	if progress == nil {
		return func() {}
	}
	ticker, done, stopped := time.NewTicker(progressInterval), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for running := true; running; {
			select {
			case <-ticker.C:
			case <-done:
				running = false
			}
			progress(progressOf(s.Counts(), total, !running))
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
		<-stopped
	}
}

// inTurn spares a caller's function, which may be nil, from being called by two goroutines at once.
func inTurn[T any](turn *sync.Mutex, hear func(T)) func(T) {
	return func(event T) {
		if hear != nil {
			turn.Lock()
			defer turn.Unlock()
			hear(event)
		}
	}
}
