package trace

import "sync/atomic"

// memo is a lock-free list of derived values. It holds a handful at most, so a scan beats a map.
type memo struct{ head atomic.Pointer[memoEntry] }

type memoEntry struct {
	key, value any
	next       *memoEntry
}

func (e *memoEntry) find(key any) *memoEntry {
	for e != nil && e.key != key {
		e = e.next
	}
	return e
}

// get may run derive twice in a race, but all callers receive the same value.
func (m *memo) get(key any, derive func() any) any {
	var fresh *memoEntry
	for {
		head := m.head.Load()
		if entry := head.find(key); entry != nil {
			return entry.value
		}
		if fresh == nil {
			fresh = &memoEntry{key: key, value: derive()}
		}
		fresh.next = head
		if m.head.CompareAndSwap(head, fresh) {
			return fresh.value
		}
	}
}
