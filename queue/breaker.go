package queue

import (
	"sync"
	"sync/atomic"
	"time"
)

// breaker is one stage's circuit breaker. It counts keys and not failures, so that one bad event cannot stop the stage.
type breaker[K comparable] struct {
	Breaker
	pool   *pool
	shards uint64

	worried atomic.Bool // something has failed since the last success
	open    atomic.Bool

	mu      sync.Mutex
	failing map[K]struct{}
	cooling *time.Timer
	trial   bool // the cooldown is over, and one turn may start
}

func (b *breaker[K]) admits() bool { return !b.open.Load() || b.takeTrial() }

func (b *breaker[K]) takeTrial() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.trial {
		return !b.open.Load()
	}
	b.stop() // cools down again, in case the trial never ends
	return true
}

func (b *breaker[K]) failed(key K) {
	if b.Keys == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open.Load() {
		return
	}
	if b.failing == nil {
		b.failing = map[K]struct{}{}
	}
	b.failing[key] = struct{}{}
	b.worried.Store(true)
	if len(b.failing) >= b.Keys {
		b.open.Store(true)
		b.stop()
	}
}

func (b *breaker[K]) stop() {
	b.trial = false
	b.pool.stopped.Or(b.shards)
	var timer *time.Timer
	timer = time.AfterFunc(b.Cooldown, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.cooling == timer {
			b.trial = true
			b.start()
		}
	})
	b.cooling = timer
}

func (b *breaker[K]) start() {
	b.pool.stopped.And(^b.shards)
	b.pool.wake()
}

func (b *breaker[K]) succeeded() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.worried.Store(false)
	b.failing, b.cooling, b.trial = nil, nil, false
	if b.open.Swap(false) {
		b.start()
	}
}
