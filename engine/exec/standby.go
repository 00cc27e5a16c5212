package exec

import (
	"sync/atomic"
	"time"
)

// standbyFor is how long a goroutine that has helped one loop stays awake for the next. A query is several loops in
// quick succession, and each would otherwise pay for waking a thread.
const standbyFor = 100 * time.Microsecond

var (
	// standing counts the goroutines on standby that nobody has claimed. A claim is followed by one offer.
	standing atomic.Int64
	offers   = make(chan func(), 1024)
)

// enlist runs job on another goroutine.
func enlist(job func()) {
	if claim() {
		offers <- job
		return
	}
	go func() {
		for ; job != nil; job = standBy() {
			job()
		}
	}()
}

func claim() bool {
	for n := standing.Load(); n > 0; n = standing.Load() {
		if standing.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// standBy returns the next job, or nil if none comes soon.
func standBy() func() {
	standing.Add(1)
	for start := time.Now(); time.Since(start) < standbyFor; {
		select {
		case job := <-offers:
			return job
		default:
		}
	}
	if claim() {
		return nil
	}
	return <-offers
}
