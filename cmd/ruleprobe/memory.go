package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// spareMemory collects garbage sooner once the heap is large. A large heap is mostly the journal's
// index or a table's columns, which hold few pointers and so cost little to mark, and which the
// default setting would double.
func spareMemory() {
	const largeHeap, growthPercent = 48 << 20, 40
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(250 * time.Millisecond) {
		if metrics.Read(live); live[0].Value.Uint64() > largeHeap {
			debug.SetGCPercent(growthPercent)
			return
		}
	}
}
