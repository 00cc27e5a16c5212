package queue

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// arrival is an event in an inbox.
type arrival[K comparable, E any] struct {
	hash uint64
	Item[K, E]
}

// inbox is the producers' side of a shard. They write it in sequence and touch no segment, so segments stay in the
// workers' caches.
type inbox[K comparable, E any] struct {
	mu       sync.Mutex
	arrivals []arrival[K, E]
	room     int  // events that may be added with no further check
	flagged  bool // the shard's bit of pool.ready is set
}

// lockAwake is how the holder of a shard's lock takes the inbox's. If it slept, a producer would wake it onto the
// producer's own processor, where it and the shard could wait 10 ms for a preemption.
func (in *inbox[K, E]) lockAwake() {
	const tries = 200
	for range tries {
		if in.mu.TryLock() {
			return
		}
		runtime.Gosched()
	}
	in.mu.Lock()
}

// shard holds the segments of some keys in one stage.
type shard[K comparable, E, S any] struct {
	queue *Queue[K, E, S]
	stage int
	bit   uint64
	inbox inbox[K, E]
	_     cacheLine
	held  atomic.Int64 // capacity taken from the queue: the inbox's room, the events, and freed
	_     cacheLine

	mu       sync.Mutex
	visitors atomic.Int32
	pulse    atomic.Uint32 // counts visits, and every pulseTurns turns
	index    index[K, E, S]
	lines    [3]line[K, E, S] // by priority
	active   int              // segments that are not resting
	freed    int              // capacity not yet returned
	handled  int64
	emptied  []arrival[K, E] // the inbox's other buffer
	// spares are those of the worker that has the lock, or else own.
	spares *spares[K, E, S]
	own    spares[K, E, S]
	_      cacheLine
}

func (s *shard[K, E, S]) line(p Priority) *line[K, E, S] { return &s.lines[p-Low] }

// enter locks the shard and brings its segments up to date.
func (s *shard[K, E, S]) enter() {
	s.mu.Lock()
	s.update()
}

func (s *shard[K, E, S]) update() {
	s.inbox.lockAwake()
	arrivals := s.takeArrivals()
	s.inbox.mu.Unlock()
	s.route(arrivals)
}

// leave tells workers whether the shard has work, and unlocks it.
func (s *shard[K, E, S]) leave() {
	s.returnFreed()
	s.inbox.lockAwake()
	s.flag(len(s.inbox.arrivals)+s.lines[0].length+s.lines[1].length+s.lines[2].length > 0)
	s.inbox.mu.Unlock()
	s.unlock()
}

func (s *shard[K, E, S]) unlock() {
	s.spares = &s.own
	s.mu.Unlock()
}

// flag needs the inbox's lock.
func (s *shard[K, E, S]) flag(ready bool) {
	if ready != s.inbox.flagged {
		s.inbox.flagged = ready
		s.queue.pool.mark(s.bit, ready)
	}
}

// takeArrivals needs both locks. The result is valid until the shard is unlocked.
func (s *shard[K, E, S]) takeArrivals() []arrival[K, E] {
	if len(s.inbox.arrivals) == 0 {
		return nil
	}
	s.emptied, s.inbox.arrivals = s.inbox.arrivals, s.emptied[:0]
	return s.emptied
}

// route moves arrivals to their segments. It counts them first, so that no ring grows twice.
func (s *shard[K, E, S]) route(arrivals []arrival[K, E]) {
	targets := slices.Grow(s.spares.targets[:0], len(arrivals))[:len(arrivals)]
	touched := s.spares.touched[:0]
	for i := range arrivals {
		a := &arrivals[i]
		g := s.index.find(a.hash, a.Key)
		if g == nil {
			g = s.create(a.hash, a.Key)
			touched = append(touched, g)
		} else if g.incoming == 0 {
			touched = append(touched, g)
		}
		g.incoming++
		targets[i] = g
	}
	for _, g := range touched {
		if size := int(g.count + g.incoming); size > len(g.ring) {
			g.grow(size, s.spares)
		}
		g.incoming = 0
	}
	for i, g := range targets {
		*g.at(int(g.count)) = arrivals[i].Event
		g.count++
	}
	for _, g := range touched {
		if g.phase == resting {
			s.settle(g)
		}
	}
	if s.spares.targets, s.spares.touched = targets, touched; s.queue.clearsArrivals {
		clear(arrivals)
	}
}

func (s *shard[K, E, S]) create(hash uint64, key K) *segment[K, E, S] {
	g := s.spares.segment()
	g.hash, g.key = hash, key
	s.index.add(g)
	return g
}

// settle lines up a resting segment if it can run, and frees it if it holds nothing.
func (s *shard[K, E, S]) settle(g *segment[K, E, S]) {
	switch {
	case g.paused || g.parked:
	case g.count > 0:
		g.phase = listed
		s.active++
		s.line(g.priority).push(g)
	case g.priority == Normal && isZero(&g.state):
		s.index.remove(g)
		var none K
		g.key, g.trouble = none, nil
		s.spares.keepSegment(g)
	}
}

// rest takes a segment that is not running out of its line or its back-off.
func (s *shard[K, E, S]) rest(g *segment[K, E, S]) {
	switch g.phase {
	case resting, running:
		return
	case listed:
		s.line(g.priority).remove(g)
	case backingOff:
		g.trouble.timer.Stop()
		g.trouble.timer = nil
	}
	g.phase = resting
	s.active--
}

// consume removes a segment's first n events.
func (s *shard[K, E, S]) consume(g *segment[K, E, S], n int) {
	g.discard(n, s.spares)
	if s.freed += n; s.freed >= s.queue.grant {
		s.returnFreed()
	}
}

func (s *shard[K, E, S]) returnFreed() {
	if s.freed == 0 {
		return
	}
	q, n := s.queue, int64(s.freed)
	s.freed = 0
	s.held.Add(-n)
	if q.free.Add(n); q.hasRoom() {
		q.progress.notify()
	}
}
