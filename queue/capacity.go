package queue

import (
	"context"
	"sync/atomic"
	"time"
)

// refill gives the inbox more room, but only while no key could pass its capacity even if it got all that the shard holds.
func (s *shard[K, E, S]) refill() bool {
	q := s.queue
	return int(s.held.Load())+q.grant <= q.options.KeyCapacity && s.acquire(q.grant)
}

// acquire moves up to n of the queue's capacity to the inbox, whose lock it needs.
func (s *shard[K, E, S]) acquire(n int) bool {
	taken := s.queue.reserve(1, int64(n))
	s.held.Add(taken)
	s.inbox.room += int(taken)
	return taken > 0
}

// reserve takes between least and most of the free capacity, or nothing.
func (q *Queue[K, E, S]) reserve(least, most int64) int64 {
	for {
		free := q.free.Load()
		if free < least {
			return 0
		}
		if taken := min(free, most); q.free.CompareAndSwap(free, free-taken) {
			return taken
		}
	}
}

// hasRoom says that producers are worth waking. If they woke for every little room, they would do nothing else.
func (q *Queue[K, E, S]) hasRoom() bool { return q.free.Load() >= int64(q.options.Capacity/2) }

// reclaim takes back the capacity that shards hold unused, and reports whether any is free.
func (q *Queue[K, E, S]) reclaim() bool {
	for i := range q.shards {
		s := &q.shards[i]
		s.mu.Lock()
		s.inbox.mu.Lock()
		unused := int64(s.freed + s.inbox.room)
		s.freed, s.inbox.room = 0, 0
		s.held.Add(-unused)
		q.free.Add(unused)
		s.inbox.mu.Unlock()
		s.mu.Unlock()
	}
	return q.free.Load() > 0
}

// signal wakes all who wait, and costs one load when nobody does.
type signal struct{ next atomic.Pointer[chan struct{}] }

func (s *signal) listen() <-chan struct{} {
	for {
		if next := s.next.Load(); next != nil {
			return *next
		}
		next := make(chan struct{})
		if s.next.CompareAndSwap(nil, &next) {
			return next
		}
	}
}

func (s *signal) notify() {
	if s.next.Load() != nil {
		if next := s.next.Swap(nil); next != nil {
			close(*next)
		}
	}
}

func (q *Queue[K, E, S]) awaitRoom(ctx context.Context, admitted func() bool) error {
	q.blocked.Add(1)
	defer q.blocked.Add(-1)
	return q.await(ctx, admitted)
}

// BlockedPuts is the number of puts that are waiting for room.
func (q *Queue[K, E, S]) BlockedPuts() int { return int(q.blocked.Load()) }

// await waits for a condition. Workers signal only notable progress, so it also looks now and then.
func (q *Queue[K, E, S]) await(ctx context.Context, met func() bool) error {
	for patience := time.Millisecond; ; patience = min(2*patience, 32*time.Millisecond) {
		progress := q.progress.listen()
		if q.closed.Load() {
			return ErrClosed
		}
		if met() {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		timer := time.NewTimer(patience)
		select {
		case <-progress:
		case <-timer.C:
		case <-q.closing:
		case <-ctx.Done():
		}
		timer.Stop()
	}
}
