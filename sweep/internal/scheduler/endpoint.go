package scheduler

import (
	"cmp"
	"container/heap"
	"sync"
	"time"
)

// Endpoint is a base URL with its limits. A zero rate limit is none. It serves one Scheduler.
type Endpoint struct {
	Name              string
	Concurrency       int
	RequestsPerMinute float64
	TokensPerMinute   float64

	work, room sync.Cond
	ready      queue
	sleeping   map[*flight]*time.Timer
	alarm      *time.Timer
	inFlight   int
	openTraces int
	openTrials int
	stopped    error

	// window is the concurrency in use: it halves on throttling and creeps back up.
	window      float64
	narrowedAt  time.Time
	pausedUntil time.Time
	nextRequest time.Time
	nextTokens  time.Time

	seenAlive bool
	// streak counts the faults since the last answer, the first of which came at streakBegan.
	streak      int
	streakBegan time.Time
}

func (e *Endpoint) start(lock sync.Locker) {
	e.work.L, e.room.L = lock, lock
	e.window = float64(e.Concurrency)
	e.sleeping = map[*flight]*time.Timer{}
}

func (e *Endpoint) push(f *flight) {
	heap.Push(&e.ready, f)
	e.work.Signal()
}

// mayStart reports whether a call may start now. If only the clock forbids it, a worker is woken in time.
func (e *Endpoint) mayStart() bool {
	if e.ready.Len() == 0 || e.inFlight >= int(e.window) {
		return false
	}
	wait := max(time.Until(e.pausedUntil), time.Until(e.nextRequest), time.Until(e.nextTokens))
	if wait > 0 && e.alarm != nil {
		e.alarm.Reset(wait)
	} else if wait > 0 {
		e.alarm = time.AfterFunc(wait, func() {
			e.work.L.Lock()
			defer e.work.L.Unlock()
			e.work.Signal()
		})
	}
	return wait <= 0
}

// pace spaces calls evenly. Providers enforce a per-minute limit over shorter spans too, so a burst would be refused.
func (e *Endpoint) pace(now time.Time, tokens int) {
	e.nextRequest = now.Add(e.RequestGap())
	e.nextTokens = now.Add(e.TokenGap(tokens))
}

func shareOfMinute(amount int, perMinute float64) time.Duration {
	if perMinute == 0 {
		return 0
	}
	return time.Duration(float64(amount) / perMinute * float64(time.Minute))
}

func (e *Endpoint) noteAnswer() {
	if e.isDown() {
		e.window, e.pausedUntil = float64(e.Concurrency+1)/2, time.Time{}
	}
	e.seenAlive, e.streak = true, 0
	e.window = min(e.window+1/e.window, float64(e.Concurrency))
}

// narrow halves the window once for all the calls that were in flight together.
func (e *Endpoint) narrow(sent time.Time) {
	if sent.After(e.narrowedAt) {
		e.window, e.narrowedAt = max(e.window/2, 1), time.Now()
	}
}

func (e *Endpoint) pause(wait time.Duration) {
	if until := time.Now().Add(wait); until.After(e.pausedUntil) {
		e.pausedUntil = until
	}
}

// isDown means that more calls have failed in a row than one bad moment explains.
func (e *Endpoint) isDown() bool { return e.streak > 2*e.Concurrency+4 }

func (s *Scheduler) stop(e *Endpoint, cause error) {
	if e.stopped != nil {
		return
	}
	e.stopped = cause
	for f, timer := range e.sleeping {
		timer.Stop()
		delete(e.sleeping, f)
		s.drop(f)
	}
	for e.ready.Len() > 0 {
		s.drop(heap.Pop(&e.ready).(*flight))
	}
	e.room.Broadcast()
}

// queue orders flights by trace, and within a trace by trial, which runs from short prefixes to long.
// A rollout's next step thus follows at once, while a server with one slot still holds its prompt.
type queue []*flight

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(f any)   { *q = append(*q, f.(*flight)) }

func (q queue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].batch, q[j].batch), cmp.Compare(q[i].task, q[j].task), cmp.Compare(q[i].serial, q[j].serial)) < 0
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	f := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return f
}
