package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// spareTime collects garbage less often while the heap is small, for work that makes much of it. spareMemory still holds.
func spareTime() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// spareMemory collects garbage sooner once the heap is large. A large heap is mostly the journal's
// index, a table's columns or one trace's text, which hold few pointers and so cost little to mark,
// and which the default setting would double.
func spareMemory() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live, tick := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, time.Tick(100*time.Millisecond)
	for _, tier := range []struct {
		heap          uint64
		growthPercent int
	}{{32 << 20, 100}, {48 << 20, 40}, {256 << 20, 15}} {
		for metrics.Read(live); live[0].Value.Uint64() <= tier.heap; metrics.Read(live) {
			<-tick
		}
		debug.SetGCPercent(tier.growthPercent)
	}
}

// spareCPU collects garbage later while the heap is small. A run makes much of it for each call, and keeps little.
func spareCPU() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
