package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Columns live outside Go's heap, which is therefore so small that by default it is collected every few queries.
// That cost a tenth of the time of queries on 100,000 rows. The engine is the heap's only user here, so it may choose.
const (
	leastGarbage = 24 << 20
	// smallestHeap is the size that the runtime assumes for a smaller one.
	smallestHeap   = 4 << 20
	defaultPercent = 100
)

func init() {
	if os.Getenv("GOGC") == "" {
		paceCollector(defaultPercent)
	}
}

// paceCollector lets about leastGarbage gather before the next collection, and runs again after it.
func paceCollector(current int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := defaultPercent * max(1, int(leastGarbage/max(live[0].Value.Uint64(), smallestHeap)))
	if percent != current { // the call stops the world
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*byte), paceCollector, percent)
}
