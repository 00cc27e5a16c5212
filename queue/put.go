package queue

import (
	"context"
	"unsafe"
)

// Put adds an event, and waits while the queue or the key is full. A durable queue returns when the event is on disk.
// Handlers use Tx.Put instead.
func (q *Queue[K, E, S]) Put(ctx context.Context, key K, event E) error {
	if q.closed.Load() {
		return ErrClosed
	}
	if isUnequal(key) {
		return errUnequal
	}
	if q.journal != nil {
		return q.journal.put(ctx, []Item[K, E]{{key, event}})
	}
	hash := q.hash(key)
	if s := q.shardOf(0, hash); !s.offer(hash, key, &event) {
		return s.insist(ctx, hash, key, event)
	}
	return nil
}

// TryPut adds an event if that takes no waiting, which is never so in a durable queue.
func (q *Queue[K, E, S]) TryPut(key K, event E) bool {
	if q.closed.Load() || q.journal != nil || isUnequal(key) {
		return false
	}
	hash := q.hash(key)
	s := q.shardOf(0, hash)
	return s.offer(hash, key, &event) || q.reclaim() && s.offer(hash, key, &event)
}

// PutAll is PutBatch for events of one key.
func (q *Queue[K, E, S]) PutAll(ctx context.Context, key K, events []E) error {
	if q.closed.Load() {
		return ErrClosed
	}
	if isUnequal(key) {
		return errUnequal
	}
	if q.journal != nil {
		items := make([]Item[K, E], len(events))
		for i := range items {
			items[i] = Item[K, E]{key, events[i]}
		}
		return q.journal.put(ctx, items)
	}
	hash := q.hash(key)
	s := q.shardOf(0, hash)
	for {
		if events = events[s.appendRun(hash, key, events):]; len(events) == 0 {
			return nil
		}
		if err := s.insist(ctx, hash, key, events[0]); err != nil {
			return err
		}
		events = events[1:]
	}
}

// appendRun copies as many events as there is room for straight to the key's segment, and returns how many.
func (s *shard[K, E, S]) appendRun(hash uint64, key K, events []E) int {
	s.enter()
	defer s.leave()
	g := s.index.find(hash, key)
	if g == nil {
		g = s.create(hash, key)
	}
	// The inbox's room may yet go to this key, and so may what has arrived since enter.
	s.inbox.mu.Lock()
	promised := int(g.count) + s.inbox.room + len(s.inbox.arrivals)
	n := int(s.queue.reserve(1, int64(max(0, min(len(events), s.queue.options.KeyCapacity-promised)))))
	s.held.Add(int64(n))
	s.inbox.mu.Unlock()
	if int(g.count)+n > len(g.ring) {
		g.grow(int(g.count)+n, s.spares)
	}
	if n > 0 {
		copy(g.ring, events[copy(g.ring[int(g.head+g.count)&(len(g.ring)-1):], events[:n]):n])
	}
	if g.count += int32(n); g.phase == resting {
		s.settle(g)
	}
	return n
}

// extend uses up room for n arrivals, which the caller fills.
func (in *inbox[K, E]) extend(n int) []arrival[K, E] {
	in.room -= n
	from := len(in.arrivals)
	if from+n > cap(in.arrivals) {
		in.arrivals = append(make([]arrival[K, E], 0, 2*(from+n)), in.arrivals...)
	}
	in.arrivals = in.arrivals[:from+n]
	return in.arrivals[from:]
}

// add needs the inbox's lock, and room.
func (s *shard[K, E, S]) add(hash uint64, key K, event *E) {
	added := &s.inbox.extend(1)[0]
	added.hash, added.Key = hash, key
	added.Event = *event
	// Unlocking waits for these writes, and the worker read the lines last.
	prefetchForWrite(uintptr(unsafe.Pointer(added))+3*unsafe.Sizeof(*added), unsafe.Sizeof(*added))
	s.flag(true)
}

// offer adds an event unless the queue or the key is full.
func (s *shard[K, E, S]) offer(hash uint64, key K, event *E) bool {
	s.inbox.mu.Lock()
	if s.inbox.room > 0 || s.refill() {
		s.add(hash, key, event)
		s.inbox.mu.Unlock()
		return true
	}
	s.inbox.mu.Unlock()
	return s.queue.free.Load() > 0 && s.offerExactly(hash, key, event)
}

// offerExactly is for a shard that holds so much that one of its keys may be full.
func (s *shard[K, E, S]) offerExactly(hash uint64, key K, event *E) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inbox.mu.Lock()
	defer s.inbox.mu.Unlock()
	s.route(s.takeArrivals())
	if s.isFull(hash, key) || s.inbox.room == 0 && !s.acquire(1) {
		return false
	}
	s.add(hash, key, event)
	return true
}

func (s *shard[K, E, S]) isFull(hash uint64, key K) bool {
	g := s.index.find(hash, key)
	return g != nil && int(g.count) >= s.queue.options.KeyCapacity
}

// insist offers an event until it is taken.
func (s *shard[K, E, S]) insist(ctx context.Context, hash uint64, key K, event E) error {
	q, tries := s.queue, 0
	return q.awaitRoom(ctx, func() bool {
		// Reclaiming stops every worker, so it waits until they have failed to make room.
		tries++
		return s.offer(hash, key, &event) || (tries > 1 || q.pool.isQuiet()) && q.reclaim() && s.offer(hash, key, &event)
	})
}

// force adds an event whether or not there is room.
func (q *Queue[K, E, S]) force(stage int, item *Item[K, E]) {
	hash := q.hash(item.Key)
	s := q.shardOf(stage, hash)
	s.inbox.mu.Lock()
	if s.inbox.room == 0 && !s.refill() {
		q.free.Add(-1)
		s.held.Add(1)
		s.inbox.room++
	}
	s.add(hash, item.Key, &item.Event)
	s.inbox.mu.Unlock()
}
