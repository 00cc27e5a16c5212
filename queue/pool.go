package queue

import (
	"sync/atomic"
	"time"
)

// lingerTime is how long a worker that has caught up lets events gather. Taking each as it comes would move the
// inboxes' cache lines between cores for every event, and sleeping costs the producer a system call.
const lingerTime = 25 * time.Microsecond

// pool is how workers find work and sleep. While a shard is ready, some worker is awake or all are in handlers.
type pool struct {
	ready     atomic.Uint64 // a bit for each shard that has arrivals or segments in line
	_         cacheLine
	stopped   atomic.Uint64 // the shards behind an open breaker
	workers   atomic.Int32
	sleepers  atomic.Int32
	lingering atomic.Bool
	bell      chan struct{}
}

func (p *pool) work() uint64 { return p.ready.Load() &^ p.stopped.Load() }

func (p *pool) isQuiet() bool { return p.work() == 0 || p.workers.Load() == 0 }

func (p *pool) mark(shard uint64, ready bool) {
	if !ready {
		p.ready.And(^shard)
		return
	}
	p.ready.Or(shard)
	p.wake()
}

// wake rouses one worker, which rouses the next if there is work. One that lingers does so when it ends.
func (p *pool) wake() {
	if p.sleepers.Load() > 0 && !p.lingering.Load() {
		select {
		case p.bell <- struct{}{}:
		default:
		}
	}
}

// linger spins for a moment unless another worker does, and reports whether there is work then.
func (p *pool) linger() bool {
	if !p.lingering.CompareAndSwap(false, true) {
		return false
	}
	for start := time.Now(); time.Since(start) < lingerTime; {
	}
	p.lingering.Store(false)
	return p.work() != 0
}

// sleep waits for work or for the end, and returns false if the timeout comes first.
func (p *pool) sleep(closing <-chan struct{}, timeout <-chan time.Time) bool {
	p.sleepers.Add(1)
	defer p.sleepers.Add(-1)
	if p.lingering.Load() || p.work() == 0 {
		select {
		case <-p.bell:
		case <-closing:
		case <-timeout:
			return false
		}
	}
	return true
}
